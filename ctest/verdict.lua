-- A node's verdict, from the results of its checks. What was asked for and did not run rejects it.
local escape = require("ctest.report.escape")
local gpu_models = require("generators.gpu_models")
local tables = require("generators.tables")
local terminal = require("ctest.terminal")

---@class Verdict
---@field verdict "ACCEPTED"|"REJECTED"
---@field reasons string[]
---@field warnings string[]
---@field not_asked string[]
---@field gpus Gpu[]
---@field checks (LimitCheck|{ entry: string })[]

local verdict = {}

local MOST_LINES = 40

---Why a result that did not run is no fault of the node.
---@param result Result
---@param config table<string, any>
---@return boolean
local function is_excused(result, config)
  if result.testcase == "hardware.nvbandwidth.Copy" then -- it is run only where it is installed
    return result.status == "not_run" and tostring(result.error_msg):match("^nvbandwidth is not in") ~= nil
  elseif result.status ~= "waived" then
    return false
  elseif result.testcase == "hardware.compute.Gemm" then
    local model = gpu_models.of(result)
    return model and model.tflops[result.config.dtype] == false or not model and config.unknown_gpu == "warn"
  end
  return result.testcase == "comm.rdma.Ping" -- on Ethernet, with no target given
end

---@param self Verdict
---@param result Result
---@param config table<string, any>
local function add_result(self, result, config)
  local function note(list, text)
    list[#list + 1] = ("%s: %s"):format(result.entry, tostring(text):match("[^\n]*"))
  end
  local excused = is_excused(result, config)
  if excused then
    note(self.warnings, "left out: " .. tostring(result.error_msg))
  elseif result.status == "not_run" or result.status == "waived" then
    note(self.reasons, "did not run: " .. tostring(result.error_msg))
  end
  for _, failure in ipairs(result.failures or {}) do
    note(self.reasons, result.status == "xfail" and "under a waiver: " .. failure or failure)
  end
  for _, warning in ipairs(result.warnings or {}) do
    note(self.warnings, warning)
  end

  local outcome = result.status == "passed" and "held" or excused and "warning" or "missed"
  table.insert(
    self.checks,
    { entry = result.entry, metric = "status", value = result.status, limit = "passed", outcome = outcome }
  )
  for _, check in ipairs(result.checks or {}) do
    table.insert(self.checks, tables.merge(check, { entry = result.entry }))
  end
end

---Every entry has to have seen the same GPUs, apart from one that was given only some.
---@param self Verdict
---@param list Result[]
---@param config table<string, any>
local function review_gpus(self, list, config)
  for _, result in ipairs(list) do
    self.gpus = #(result.devices or {}) > #self.gpus and result.devices or self.gpus
  end
  local has_health = false
  for _, result in ipairs(list) do
    local own = result.config
    local chosen = own.device_id or own.device_ids or own.multi_node or tostring(own.gpus or "all"):lower() ~= "all"
    if result.devices and #result.devices < math.min(#self.gpus, own.device_involved or math.huge) and not chosen then
      table.insert(
        self.reasons,
        ("%s: it saw %d of the node's %d GPUs"):format(result.entry, #result.devices, #self.gpus)
      )
    end
    has_health = has_health or result.devices ~= nil and own.gpu_type == config.gpu_type
  end
  if not self.gpus[1] and config.gpu_type ~= "auto" then
    table.insert(self.reasons, ("gpu_type is %s, and no check has seen a GPU"):format(config.gpu_type))
  elseif not has_health then
    self.reasons = tables.join(self.reasons, gpu_models.mismatches(self.gpus, config.gpu_type))
  end
  if self.gpus[1] and not gpu_models.find(self.gpus[1]) and config.unknown_gpu == "warn" then
    table.insert(
      self.warnings,
      ("%s is not a known model, so no floor came from its data sheet"):format(self.gpus[1].name)
    )
  end
end

---@param list Result[]
---@param config table<string, any>
---@return Verdict
function verdict.of(list, config)
  local self =
    { verdict = "REJECTED", reasons = {}, warnings = {}, not_asked = config.not_asked, gpus = {}, checks = {} }
  local passed = false
  for _, result in ipairs(list) do
    add_result(self, result, config)
    passed = passed or result.status == "passed"
  end
  review_gpus(self, list, config)
  if not passed and not self.reasons[1] then
    self.reasons[1] = list[1] and "no check has run" or "the file asks for no check"
  end
  self.verdict = self.reasons[1] and "REJECTED" or "ACCEPTED"
  return self
end

---@param self Verdict
---@return string[][] rows with their headings first
local function check_rows(self)
  local rows = { { "Check", "Part", "Measured", "Limit", "Outcome" } }
  for _, check in ipairs(self.checks) do
    local value = type(check.value) == "number" and ("%.5g %s"):format(check.value, check.unit or "")
      or type(check.value) == "string" and check.value
      or "none"
    local whole = check.metric == "status"
    rows[#rows + 1] = {
      whole and check.entry or "  " .. check.metric,
      check.part or "",
      value,
      whole and "" or check.limit,
      check.outcome,
    }
  end
  return rows
end

---@param self Verdict
---@return { [1]: string, [2]: string[] }[] sections each a heading and its items
local function sections(self)
  return {
    { "Not asked for", self.not_asked[1] and { table.concat(self.not_asked, ", ") } or {} },
    { "Warnings", self.warnings },
    { "Reasons", self.reasons },
  }
end

---@param self Verdict
---@return string[]
function verdict.digest(self)
  local lines = self.checks[1] and terminal.columns(check_rows(self)) or {}
  for _, section in ipairs(sections(self)) do
    for index, item in ipairs(section[2]) do
      lines[#lines + 1] = index == 1 and "\n" .. section[1] .. ":" or nil
      lines[#lines + 1] = index <= MOST_LINES and "  " .. item
        or index == #section[2] and ("  and %d more"):format(index - MOST_LINES)
        or nil
    end
  end
  lines[#lines + 1] = "\n" .. self.verdict
  return lines
end

---@param self Verdict
---@param hostname string
---@return string
function verdict.markdown(self, hostname)
  local lines, parts = { ("# %s: %s"):format(escape.markdown(hostname), self.verdict) }, sections(self)
  for index = #parts, 1, -1 do
    for number, item in ipairs(parts[index][2]) do
      lines[#lines + 1] = (number == 1 and ("\n## %s\n\n- "):format(parts[index][1]) or "- ") .. escape.markdown(item)
    end
  end
  lines[#lines + 1] = "\n## Checks\n\n" .. escape.markdown_table(check_rows(self))
  return table.concat(lines, "\n") .. "\n"
end

return verdict
