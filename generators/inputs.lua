-- Finds input files and turns each, whatever its format, into suites.
local host = require("host")
local paths = require("harness.paths")
local problem = require("generators.problem")
local sandbox = require("generators.sandbox")

local inputs = {}

local SIZE_LIMIT = 16 << 20

---A file's text, without a byte order mark.
---@param file string
---@return string
function inputs.read(file)
  local text = problem.check(paths.read(file, SIZE_LIMIT + 1))
  if #text > SIZE_LIMIT then
    problem.raise(file, "larger than the limit of 16 MiB")
  end
  return (text:gsub("^\u{feff}", ""))
end

---@param file string
---@return any
function inputs.read_json(file)
  local value, cause = host.decode(inputs.read(file))
  return cause and problem.raise(file, "%s", cause) or value
end

---@alias Warn fun(message: string)
---@alias Reader fun(file: string, warn: Warn): Suite[]

---@param language "lua"|"yaml"
---@return Reader
local function sandboxed(language)
  return function(file, warn)
    local value, printed, lines = sandbox.load(language, file)
    for line in printed:gmatch("[^\n]+") do
      warn(file .. ": " .. line)
    end
    local acceptance = lines and require("generators.importers.acceptance")
    if acceptance and acceptance.recognizes(value) then
      return acceptance.import(value, file, assert(lines))
    end
    return { require("generators.suite").check(value, file) }
  end
end

---@type table<string, Reader>
local readers = {
  lua = sandboxed("lua"),
  yaml = sandboxed("yaml"),
  yml = sandboxed("yaml"),
  json = function(file, warn)
    local value = inputs.read_json(file)
    if type(value) == "table" and (value.cases or value.waivers) and not value.testcase then
      return { require("generators.suite").check(value, file) }
    end
    return require("generators.importers.infinimetrics").import(value, file, warn)
  end,
  txt = function(file)
    return require("generators.importers.coll_cvars").import(inputs.read(file), file)
  end,
}

local ENDINGS = ".lua, .json, .yaml or .yml"

---@param file string
---@return Reader?
local function reader_for(file)
  return readers[file:lower():match("%.(%w+)$")]
end

---@param path string a file, or a folder whose subfolders are left alone
---@return string[] files
function inputs.find(path)
  if problem.check(host.kind(path)) ~= "folder" then
    return reader_for(path) and { path }
      or problem.raise(path, "expected a name that ends in %s, or MPICH's coll_cvars.txt", ENDINGS)
  end
  local files = {}
  for _, name in ipairs(problem.check(host.list(path))) do
    local file = path:gsub("/+$", "") .. "/" .. name
    local is_note = name:lower():match("%.txt$") and not name:lower():match("coll.cvars")
    if name:sub(1, 1) ~= "." and reader_for(name) and not is_note and host.kind(file) ~= "folder" then
      files[#files + 1] = file
    end
  end
  return files[1] and files or problem.raise(path, "the folder holds no file that ends in %s", ENDINGS)
end

---@param file string
---@param warn Warn
---@return Suite[]
function inputs.load(file, warn)
  if problem.check(host.kind(file)) ~= "file" or not utf8.len(file) then
    problem.raise(file, "expected a regular file with a UTF-8 name")
  end
  return assert(reader_for(file))(file, warn)
end

return inputs
