-- Holds a result's figures to their limits, each GPU, link and port on its own, and records every check.
local results = require("harness.entry.results")
local tables = require("generators.tables")

---A limit with no bounds only asks for its metric.
---@class Limit
---@field min? number
---@field max? number
---@field warn_min? number
---@field warn_max? number
---@field outlier_pct? number how far a part may be below the median of the others
---@field optional? boolean the metric, or a part's figure, may be missing
---@field note? string follows a miss
---@field unknown? "reject"|"warn" there should be a bound, and none is known for this hardware

---@class LimitCheck
---@field metric string
---@field part? string
---@field value? any
---@field unit? string
---@field limit string
---@field outcome "held"|"warning"|"missed"

local limits = {}

---@param figure Figure
---@return string?
local function part_of(figure)
  if type(figure.device) ~= "number" then
    return figure.device and (figure.device == "CPU" and "CPU" or "port " .. figure.device)
  end
  local link = figure.peer and (" to GPU %d"):format(figure.peer) or figure.link and (" link %d"):format(figure.link)
  return ("GPU %d%s"):format(figure.device, link or "")
end

---@param limit Limit
---@return string
local function describe(limit)
  local words = {}
  for _, bound in ipairs({
    { "min", "≥ %.6g" },
    { "max", "≤ %.6g" },
    { "outlier_pct", "within %.6g%% of the others" },
  }) do
    words[#words + 1] = limit[bound[1]] and bound[2]:format(limit[bound[1]])
  end
  words[#words + 1] = limit.warn_min and ("warns below %.6g"):format(limit.warn_min)
  words[#words + 1] = limit.warn_max and ("warns above %.6g"):format(limit.warn_max)
  return words[1] and table.concat(words, ", ") or limit.unknown and "unknown" or "reported"
end

---@param figures Figure[]
---@return fun(value: number): number? median of all but one figure of that value
local function median_of_others(figures)
  local values = {}
  for _, figure in ipairs(figures) do
    values[#values + 1] = type(figure.value) == "number" and figure.value or nil
  end
  table.sort(values)
  local middle = (#values + 1) // 2
  return function(value)
    return values[2] and (value <= values[middle] and values[middle + 1] or values[middle]) or nil
  end
end

---@param figure Figure
---@param limit Limit
---@param median number?
---@return "warning"|"missed"|nil outcome, string? words
local function judge(figure, limit, median)
  local value, hard = figure.value, figure.advisory and "warning" or "missed"
  if type(value) ~= "number" then
    local words = figure.device and "could not be read" or "has a limit but is not a number"
    local bounded = limit.min or limit.max or limit.outlier_pct or limit.unknown
    return next(limit) and (bounded and not limit.optional and "missed" or "warning") or nil, words
  elseif value < (limit.min or -math.huge) then
    return hard, ("is %.15g, below the minimum of %.15g"):format(value, limit.min)
  elseif value > (limit.max or math.huge) then
    return hard, ("is %.15g, above the maximum of %.15g"):format(value, limit.max)
  elseif median and value < median * (1 - limit.outlier_pct / 100) then
    return hard,
      ("is an outlier: %.6g, which is %.0f%% below the others' %.6g"):format(
        value,
        100 - 100 * value / median,
        median
      )
  elseif limit.unknown then
    return limit.unknown == "warn" and "warning" or "missed", "has no limit, since this model of GPU is not known"
  elseif value < (limit.warn_min or -math.huge) then
    return "warning", ("is %.6g, below %.6g"):format(value, limit.warn_min)
  elseif value > (limit.warn_max or math.huge) then
    return "warning", ("is %.6g, above %.6g"):format(value, limit.warn_max)
  end
  return nil
end

---@param result Result
---@param check LimitCheck
---@param words string
---@param code? integer
local function record(result, check, words, code)
  table.insert(result.checks, check)
  local message = ("%s%s %s"):format(check.part and check.part .. ": " or "", check.metric, words)
  if check.outcome == "missed" then
    results.fail(result, code or results.codes.generic, message)
  elseif check.outcome == "warning" then
    result.warnings = result.warnings or {}
    table.insert(result.warnings, message)
  end
end

---Records each part that is not in order, or else the metric as a whole.
---@param result Result
---@param metric Measurement
---@param limit Limit
local function hold(result, metric, limit)
  local figures, before = metric.devices or { metric }, #result.checks
  local median = limit.outlier_pct and median_of_others(figures)
  for _, figure in ipairs(figures) do
    local outcome, words =
      judge(figure, limit, median and type(figure.value) == "number" and median(figure.value) or nil)
    if outcome then
      local notes = table.concat(tables.join({ figure.note }, { limit.note }), "; ")
      local check = {
        metric = metric.name,
        part = part_of(figure),
        value = figure.value,
        unit = metric.unit,
        limit = describe(limit),
        outcome = outcome,
      }
      record(result, check, words .. (notes ~= "" and " (" .. notes .. ")" or ""))
    end
  end
  if #result.checks == before then
    record(
      result,
      { metric = metric.name, value = metric.value, unit = metric.unit, limit = describe(limit), outcome = "held" },
      ""
    )
  end
end

---A failed result is held to the testcase's own limits too, so that it names every part at fault.
---@param result Result
---@param own Limits the testcase's
---@param given Limits the case's, which go first
function limits.apply(result, own, given)
  local passed, by_name = result.status == "passed", {}
  if not passed and not (result.status == "failed" and next(own) and not result.unfinished) then
    return
  end
  for _, metric in ipairs(result.metrics) do
    by_name[metric.name] = metric
  end
  local all = tables.merge(own)
  for name, limit in pairs(given) do
    all[name] = tables.merge(own[name], limit)
    all[name].unknown = not (limit.min or limit.max) and all[name].unknown or nil
  end

  result.checks = {}
  for name, limit in tables.sorted(all) do
    local metric = by_name[name]
    if metric and metric.judged ~= false then
      hold(result, metric, limit)
    elseif not metric and passed and not limit.optional then
      local reported = table.concat(tables.keys(by_name), ", ")
      local words = (next(limit) and "has a limit" or "was asked for") .. " but was not reported"
      local more = limit.note and " (" .. limit.note .. ")" or reported ~= "" and "; these were: " .. reported or ""
      record(
        result,
        { metric = name, limit = describe(limit), outcome = "missed" },
        words .. more,
        not next(limit) and results.codes.config or nil
      )
    end
  end
end

return limits
