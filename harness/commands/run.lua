local build = require("harness.build")
local emit = require("generators.emit")
local fields = require("generators.fields")
local host = require("host")
local paths = require("harness.paths")
local problem = require("generators.problem")
local progress = require("ctest.progress")
local request = require("harness.request")
local results = require("harness.entry.results")
local runs = require("harness.entry.runs")
local store = require("harness.entry.store")
local tables = require("generators.tables")
local tally = require("ctest.tally")
local terminal = require("ctest.terminal")

local CTEST_GRACE = 20 -- on Ctrl-C, entries have this long to end their programs and write their results

---@param entries Entry[]
---@param option? string
---@return integer
local function parallelism(entries, option)
  if option then
    return fields.check({ type = "integer", min = 1, max = 65536 }, tonumber(option) or option, "-j")
  end
  local least
  for _, entry in ipairs(entries) do
    least = entry.jobs and math.min(entry.jobs, least or entry.jobs) or least
  end
  return least or host.system().processors
end

---Makes this run's folder, and removes those of runs that have ended.
---@param output string
---@param id string
---@return string
local function claim_folder(output, id)
  local plans = output .. "/.work/plans/"
  problem.check(host.lock(plans .. id))
  for _, name in ipairs(problem.check(host.list(plans))) do
    if host.kind(plans .. name .. "/plan.json") and host.lock(plans .. name) then
      host.remove(plans .. name)
    end
  end
  return plans .. id
end

---@class Job
---@field folder string the plan's
---@field run Run
---@field ctest string
---@field jobs integer
---@field verbose? boolean

---@param entries StoredEntry[]
---@param job Job
---@return boolean clean whether every CTest exited with status 0
local function run_shards(entries, job)
  local watcher, clean = progress.watcher(#entries, job.verbose), true
  for number, shard in ipairs(emit.shards(entries)) do
    local folder = ("%s/shards/%d"):format(job.folder, number)
    paths.write(
      folder .. "/CTestTestfile.cmake",
      emit.tests(shard, { executable = build.executable, plan = job.folder })
    )
    local resources = job.run.folder .. "/resources.json"
    local outcome = host.run({
      arguments = {
        job.ctest,
        "-j",
        tostring(job.jobs),
        "--no-tests=error",
        "--resource-spec-file",
        resources,
        job.verbose and "-V" or nil,
      },
      directory = folder,
      environment = { [runs.VARIABLE] = job.run.id, CTEST_OUTPUT_ON_FAILURE = false, CLICOLOR_FORCE = false },
      grace = CTEST_GRACE,
    }, watcher(shard))
    clean = clean and outcome.status == 0
    if host.interrupted() then
      break
    elseif outcome.status ~= 0 and not outcome.output:find("The following tests FAILED", 1, true) then
      io.stderr:write(("ctest %s\n%s\n"):format(outcome.description, outcome.output:sub(-2000)))
    end
  end
  return clean
end

---@param entries StoredEntry[]
---@param run Run
---@return Result[]
local function collect(entries, run)
  local list, started = {}, tables.set(runs.started(run))
  for index, entry in ipairs(entries) do
    local result = results.read(entry.path)
    if not result or result.run ~= run.id then
      result = results.new(entry, run)
      result.error_msg = "its result was removed, or replaced by another run's"
    elseif result.unfinished and result.status == "not_run" and started[entry.path] then
      result = results.killed(entry, run)
      results.write(entry.path, result)
    end
    list[index] = result
  end
  return list
end

---@param files string[]
---@param options table<string, any>
---@return integer
local function main(files, options)
  local selected = request.plan(files, options)
  local jobs = parallelism(selected, options.jobs)
  local strict = options.strict or not files[1] and build.settings().strict == "ON"
  if not selected[1] then
    io.stderr:write("no entries were selected\n")
    return 1
  end
  local ctest = build.tool("ctest") or problem.raise("ctest", "not found; install CMake 3.25 or newer")

  local chosen, default = options.output and paths.absolute(options.output), paths.absolute("output")
  local entries, outputs = {}, {}
  for index, entry in ipairs(selected) do
    entries[index] = store.complete(entry, function(some)
      return chosen or some.output or default
    end)
    outputs[entries[index].output] = true
  end

  local id = runs.new_id()
  local folder = claim_folder(entries[1].output, id)
  local plan_files, header = store.files(entries, entries[1].output, strict)
  for file, content in pairs(plan_files) do
    paths.write(folder .. "/" .. file, content)
  end
  local run = runs.begin(folder, header, id, true)
  host.catch_interrupts()
  for _, entry in ipairs(entries) do -- however this run ends, no earlier result stands in for its own
    results.write(entry.path, results.new(entry, run))
  end

  local clean =
    run_shards(entries, { folder = folder, run = run, ctest = ctest, jobs = jobs, verbose = options.verbose })
  local outcome = tally.of(collect(entries, run), { strict = strict })
  if not clean and not outcome.objections[1] and outcome.counts.failed == 0 then
    outcome.objections[1] = "CTest did not end well"
  end
  return terminal.print(outcome, table.concat(tables.keys(outputs), ", "), options.verbose)
end

---@type Subcommand
return {
  usage = "[FILE|DIR…]",
  help = "Generate the entries, run them with CTest, and print the summary.",
  options = tables.join(request.options, {
    { name = "output", value = "DIR", help = "where results go; by default the input's output_dir, else ./output" },
    {
      name = "jobs",
      letter = "j",
      value = "N",
      help = "entries at a time; by default the input's jobs, else the CPU count",
    },
    { name = "strict", help = "count not_run entries and stale waivers as failures" },
    { name = "verbose", help = "show every entry's output, and every reason" },
  }),
  main = main,
}
