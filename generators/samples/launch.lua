-- The samples driver's input, worked out on the machine that runs the entry.
local build = require("harness.build")
local host = require("host")
local names = require("generators.names")
local paths = require("harness.paths")
local split = require("generators.samples.split")
local tables = require("generators.tables")
local toolchain = require("generators.samples.toolchain")
local watch = require("generators.samples.watch")

local launch = {}

-- An outer make or a user's defaults would change the job count, or bring in -DNDEBUG and end the samples' asserts.
local neutral = {
  MAKEFLAGS = false,
  MFLAGS = false,
  MAKELEVEL = false,
  CMAKE_BUILD_PARALLEL_LEVEL = false,
  CMAKE_BUILD_TYPE = false,
  LC_ALL = "C",
}

---@param entry Entry
---@param tools Toolchain
---@param context Context
---@param work string
---@return table<string, any>
local function step_input(entry, tools, context, work)
  local input, config = assert(entry.input), entry.config
  local cmake = tools.cmake_wrapper or build.tool("cmake")
  local setup = {
    tree = input.tree,
    layout = input.layout,
    sms = config.sms,
    compiler = tools.compiler,
    architecture_flags = tools.architecture_flags,
    rewrite = tools.rewrite,
    make_args = tools.make_args,
    cmake = cmake,
    cmake_args = tools.cmake_args,
    cmake_picks_compiler = tools.cmake_wrapper ~= nil,
    compiler_environment = tables.merge(neutral, tools.environment),
    watch = watch.list(tools, cmake, entry.env),
  }
  return tables.merge(setup, {
    step = input.step,
    run_stamp = context.run.attempt or context.run.id,
    work_dir = work,
    toolchain_dir = ("%s/toolchains/%s"):format(context.work, host.hash(host.encode(setup))),
    toolchain_timeout = math.max(config.timeout_per_sample, split.TOOLCHAIN_TIMEOUT),
    wrapper_dir = build.share .. "/sample-wrapper",
    shim = build.bin .. "/shakedown-compiler",
    cmake_environment = tables.merge(neutral, tools.cmake_environment),
    run_environment = tools.run_environment,
    runs = input.runs,
  })
end

---@param entry Entry
---@param context Context
---@return string? reason why the sample declines to run here
local function waiver(entry, context)
  local wanted, present = entry.input.min_gpus, #context.devices.names
  if not entry.input.runs[1] then
    return "test_args.json says to skip it"
  elseif wanted > math.max(present, 1) then
    return ("test_args.json asks for %d GPUs, and there are %d"):format(wanted, present)
  end
  return nil
end

---@param entry Entry
---@param context Context
---@return Launch
function launch.prepare(entry, context)
  local input, config = assert(entry.input), entry.config
  local work = input.build
    and ("%s/samples/%s-%s"):format(context.work, names.slug(paths.name(config.sample)), host.hash(input.build))
  local tools, reason = toolchain.resolve(entry.platform, config, entry.env, (work or context.work) .. "/scratch")
  if not tools then
    return { unavailable = reason }
  end
  local resolved = {
    compiler = tools.compiler[2] and tools.compiler or tools.compiler[1],
    make_args = tools.make_args,
    toolkit = tools.root,
  }
  local no_device = config.run == "auto" and context.no_device or nil

  if input.step == "summary" then
    return {
      resolved = resolved,
      input = tables.merge(input, { results_file = context.results_file, no_device = no_device }),
    }
  elseif input.step == "run" and no_device then
    return { resolved = resolved, unavailable = no_device }
  end
  local driver_input = step_input(entry, tools, context, work)
  driver_input.waiver = input.step == "run" and waiver(entry, context) or nil
  if not paths.which("make", entry.env.PATH) or input.layout == "cmake" and not driver_input.cmake then
    return { resolved = resolved, unavailable = "building a sample needs make and cmake" }
  end
  return { resolved = resolved, input = driver_input }
end

return launch
