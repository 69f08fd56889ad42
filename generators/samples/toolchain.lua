-- Applies a platform file's `toolchain` to this machine. docs/platforms.md describes the keys.
local host = require("host")
local paths = require("harness.paths")
local problem = require("generators.problem")
local spelling = require("generators.spelling")
local tables = require("generators.tables")
local template = require("generators.template")

---@alias Templates string[]
---@alias EnvironmentData table<string, Templates>

---@class ToolchainData
---@field compilers Templates
---@field sms string
---@field roots { variable: string?, suffix: string?, path: string? }[]
---@field root_marker? string
---@field architecture_flags Templates
---@field detects_architecture? boolean without those flags, it compiles for the devices that are present
---@field environment EnvironmentData
---@field run_environment EnvironmentData
---@field make_args Templates
---@field cmake_args Templates
---@field rewrite? table<"drop_flags"|"drop_options"|"compile_flags"|"link_flags", Templates>
---@field cmake_wrapper? { program: string, environment: EnvironmentData }

---@class Toolchain
---@field compiler string[]
---@field root? string the SDK's folder
---@field architecture_flags string[]
---@field environment table<string, string|false>
---@field run_environment table<string, string|false>
---@field make_args string[]
---@field cmake_args string[]
---@field rewrite? table<string, string[]>
---@field cmake_wrapper? string
---@field cmake_environment table<string, string|false>

local toolchain = {}

local text = { type = "string", filled = true }
local texts = { type = "list", of = text, default = {} }
local variables = { type = "map", of = texts, default = {} }

---@type Field
toolchain.schema = {
  type = "record",
  fields = {
    compilers = { type = "list", of = text, filled = true, required = true },
    sms = { type = "architectures", required = true },
    roots = {
      type = "list",
      of = { type = "record", filled = true, fields = { variable = text, suffix = text, path = text } },
      default = {},
    },
    root_marker = text,
    architecture_flags = texts,
    detects_architecture = { type = "boolean" },
    environment = variables,
    run_environment = variables,
    make_args = texts,
    cmake_args = texts,
    rewrite = {
      type = "record",
      fields = { drop_flags = texts, drop_options = texts, compile_flags = texts, link_flags = texts },
    },
    cmake_wrapper = {
      type = "record",
      fields = { program = { type = "string", required = true }, environment = variables },
    },
  },
}

local placeholders = { "compiler", "root", "scratch", "sm", "sms" }

---A misspelt placeholder would silently drop its flag.
---@param data table|string
---@param place string
function toolchain.check_placeholders(data, place)
  if type(data) == "table" then
    for key, member in tables.sorted(data) do
      toolchain.check_placeholders(member, type(key) == "string" and place .. ": " .. key or place)
    end
    return
  end
  template.replace(tostring(data), function(key)
    if not key or not (tables.set(placeholders)[key] or key:match("^env%.[%w_]+$")) then
      problem.raise(
        place,
        "%s",
        spelling.unknown("placeholder", key or "{", tables.join(placeholders, { "env.NAME" }))
      )
    end
    return ""
  end)
end

---@param env table<string, string> the entry's own
---@param name string
---@return string?
local function getenv(env, name)
  local value = env[name] or os.getenv(name)
  return value ~= "" and value or nil
end

---A template that names something this machine lacks is left out.
---@param templates Templates
---@param values table<string, string>
---@param env table<string, string>
---@return string[]
local function fill(templates, values, env)
  local filled = {}
  for _, source in ipairs(templates) do
    local complete = true
    local result = template.replace(source, function(key)
      local value = key and (values[key] or key:match("^env%.") and getenv(env, key:sub(5))) or nil
      complete = complete and value ~= nil
      return value or ""
    end)
    filled[#filled + 1] = complete and result or nil
  end
  return filled
end

---A variable's templates are joined with colons, and one with none is unset.
---@param data EnvironmentData
---@param values table<string, string>
---@param env table<string, string>
---@return table<string, string|false>
local function fill_environment(data, values, env)
  local environment = tables.merge(env)
  for name, templates in pairs(data) do
    local parts = fill(templates, values, env)
    if parts[1] or not templates[1] then
      environment[name] = parts[1] ~= nil and table.concat(parts, ":")
    end
  end
  return environment
end

---@param platform Platform
---@param config { compiler: string|string[]|nil, toolkit: string? }
---@param env table<string, string>
---@return string[]? compiler its path and arguments
---@return string? reason why there is none
function toolchain.find_compiler(platform, config, env)
  if not platform.toolchain then
    return nil, ("the platform %s has no CUDA toolchain"):format(platform.name)
  end
  local chosen = config.compiler
  local words = type(chosen) == "string" and { chosen } or chosen --[[@as string[]?]]
  local candidates = words and { words[1] } or fill(platform.toolchain.compilers, { root = config.toolkit }, env)
  for _, candidate in ipairs(candidates) do
    local path = paths.which(candidate, env.PATH)
    if path then
      return { path, table.unpack(words or {}, 2) }
    end
  end
  local tried = table.concat(candidates, ", ")
  return nil, ("no %s compiler was found; tried %s; install the SDK, or set compiler"):format(platform.name, tried)
end

---@param data ToolchainData
---@param compiler string
---@param env table<string, string>
---@return string?
local function find_root(data, compiler, env)
  for _, source in ipairs(data.roots) do
    if source.variable and getenv(env, source.variable) then
      return getenv(env, source.variable)
    end
    local candidates = { source.path }
    for _, path in ipairs(source.suffix and { assert(host.real_path(compiler)), compiler } or {}) do
      candidates[#candidates + 1] = path:sub(-#source.suffix - 1) == "/" .. source.suffix
          and path:sub(1, -#source.suffix - 2)
        or nil
    end
    for _, folder in ipairs(candidates) do
      if host.kind(folder .. "/" .. (data.root_marker or "")) then
        return folder
      end
    end
  end
  return nil
end

---@param platform Platform
---@param config table<string, any>
---@param env table<string, string>
---@param scratch string a folder that belongs to this sample alone
---@return Toolchain? toolchain, string? reason why there is none
function toolchain.resolve(platform, config, env, scratch)
  local compiler, reason = toolchain.find_compiler(platform, config, env)
  if not compiler then
    return nil, reason
  end
  local data = assert(platform.toolchain)
  local root = config.toolkit or find_root(data, compiler[1], env)
  local values = { compiler = compiler[1], root = root, scratch = scratch, sms = config.sms }

  local architecture_flags = {}
  for sm in config.sms:gmatch("%S+") do
    architecture_flags =
      tables.join(architecture_flags, fill(data.architecture_flags, tables.merge(values, { sm = sm }), env))
  end
  local rewrite = (data.rewrite or compiler[2]) and tables.merge()
  for key, templates in pairs(data.rewrite or {}) do
    rewrite[key] = fill(templates, values, env)
  end
  local wrapper = data.cmake_wrapper and fill({ data.cmake_wrapper.program }, values, env)[1]
  wrapper = wrapper and paths.which(wrapper, env.PATH)
  local environment = fill_environment(data.environment, values, env)

  return {
    compiler = compiler,
    root = root,
    architecture_flags = architecture_flags,
    environment = environment,
    run_environment = fill_environment(data.run_environment, values, env),
    make_args = config.make_args or fill(data.make_args, values, env),
    cmake_args = fill(data.cmake_args, values, env),
    rewrite = rewrite,
    cmake_wrapper = wrapper,
    cmake_environment = wrapper
        and fill_environment(tables.merge(data.environment, data.cmake_wrapper.environment), values, env)
      or environment,
  }
end

return toolchain
