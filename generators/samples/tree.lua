-- Finds the samples in a tree, and reads its test_args.json.
local build = require("harness.build")
local fields = require("generators.fields")
local host = require("host")
local paths = require("harness.paths")
local problem = require("generators.problem")
local spelling = require("generators.spelling")
local tables = require("generators.tables")

---@class Sample
---@field path string under Samples/
---@field name string
---@field cmake boolean it has a CMake project
---@field make boolean
---@field runs string[][] the arguments of each run; none if test_args.json skips it
---@field min_gpus integer

local tree = {}

---@return string? folder of the submodule, once it is initialised
function tree.bundled()
  local folder = build.settings().source .. "/submodules/cuda-samples"
  return host.kind(folder .. "/Samples") and folder or nil
end

---@return string
function tree.how_to_get()
  if build.settings().installed then
    return "this installation has no CUDA samples; set cuda_samples_dir to a checkout of NVIDIA/cuda-samples"
  end
  return "the CUDA samples are not checked out; run `git submodule update --init submodules/cuda-samples` "
    .. "and build again, or set cuda_samples_dir"
end

---@param manifest string
---@param command string in lower case
---@return boolean
local function calls(manifest, command)
  return manifest:find("%f[%w_]" .. command .. "[ \t]*%(") ~= nil
end

---@param file string
---@return string text without comments, in lower case
local function read_manifest(file)
  return ((paths.read(file) or ""):gsub("#%[(=*)%[.-%]%1%]", ""):gsub("#[^\n]*", ""):lower())
end

local sources = tables.set({ "cu", "cpp", "cc", "cxx", "c" })

---A folder with a manifest but no code of its own only groups the samples below it, if there are any.
---@param root string
---@param path string
---@param found Sample[]
---@param above table<string, true> the real paths of its parents, in case a link leads back
local function discover(root, path, found, above)
  local folder = root .. "/Samples" .. path
  local real, manifest = problem.check(host.real_path(folder)), read_manifest(folder .. "/CMakeLists.txt")
  if above[real] then
    return
  end
  local cmake, make = calls(manifest, "project"), host.kind(folder .. "/Makefile") == "file"
  local candidate = (cmake or make) and path:find("/.*/") ~= nil
  local names, has_code = problem.check(host.list(folder)), calls(manifest, "add_executable")
  for _, name in ipairs(names) do
    has_code = has_code or sources[name:match("%.(%w+)$")] == true
  end

  local before = #found
  for _, name in ipairs(candidate and has_code and {} or names) do
    if name:sub(1, 1) ~= "." and host.kind(folder .. "/" .. name) == "folder" then
      discover(root, path .. "/" .. name, found, tables.merge(above, { [real] = true }))
    end
  end
  if candidate and #found == before then
    found[#found + 1] =
      { path = path:sub(2), name = paths.name(path), cmake = cmake, make = make, runs = { {} }, min_gpus = 1 }
  end
end

local arguments = { type = "list", of = { type = "string" } }
local skip = { type = "boolean" }
local run_fields = { args = arguments, skip = skip, description = { type = "any" } }
local test_args = {
  type = "map",
  of = {
    type = "record",
    fields = tables.merge(run_fields, {
      runs = { type = "list", item = "run", of = { type = "record", fields = run_fields } },
      min_gpus = { type = "integer", min = 0 },
    }),
  },
}

---@param samples Sample[]
---@param file string
local function apply_test_args(samples, file)
  local by_executable = fields.check(test_args, require("generators.inputs").read_json(file), file)
  for _, sample in ipairs(samples) do
    local own = by_executable[sample.name] or by_executable[sample.name:gsub("_", "")] or {}
    sample.runs, sample.min_gpus = {}, own.min_gpus or 1
    for _, run in ipairs(not own.args and own.runs and own.runs[1] and own.runs or { own }) do
      sample.runs[#sample.runs + 1] = not (own.skip or run.skip) and (run.args or {}) or nil
    end
  end
end

---@type table<string, Sample[]>
local known = {}

---@param root string
---@param place string
---@return Sample[]
function tree.samples(root, place)
  if known[root] then
    return known[root]
  elseif host.kind(root .. "/Samples") ~= "folder" then
    problem.raise(place, "expected a folder named Samples in %s, found none", root)
  end
  local found = {}
  discover(root, "", found, {})
  if not found[1] then
    problem.raise(place, "%s/Samples holds no sample: no <category>/<name> has a Makefile or a CMake project", root)
  elseif host.kind(root .. "/test_args.json") then
    apply_test_args(found, root .. "/test_args.json")
  end
  known[root] = found
  return found
end

---A name selects every sample that has it, and a path under Samples/ just one.
---@param samples Sample[]
---@param wanted string[]
---@param place string
---@return Sample[]
function tree.select(samples, wanted, place)
  local asked, names, selected = tables.set(wanted), {}, {}
  for _, sample in ipairs(samples) do
    names[sample.name], names[sample.path] = true, true
    selected[#selected + 1] = (asked[sample.name] or asked[sample.path]) and sample or nil
  end
  for _, name in ipairs(wanted) do
    if not names[name] then
      problem.raise(place, "%s", spelling.unknown("sample", name, tables.keys(names)))
    end
  end
  return selected
end

return tree
