-- Counts results and gives the verdict on them.
local results = require("harness.entry.results")

---@class Rules
---@field strict? boolean not_run and stale waivers fail, and no summary speaks for its entries
---@field bare? boolean CTest was started by hand, and fails on any failed entry whatever a summary says

---@class Tally
---@field results Result[]
---@field counts table<Status, integer>
---@field stale WaiverUse[]
---@field expired WaiverUse[]
---@field runs integer
---@field objections string[] why the whole did not pass

local tally = {}

---@param list Result[]
---@return WaiverUse[] stale, WaiverUse[] expired
local function review_waivers(list)
  local order, seen, passes = {}, {}, {}
  for _, result in ipairs(list) do
    for _, use in ipairs(result.waivers or {}) do
      local id = use.source .. "\0" .. use.entry
      order[#order + 1], seen[id] = not seen[id] and id or nil, seen[id] or use
      passes[id] = (passes[id] or 0) + (result.status == "passed" and 1 or 0)
    end
  end
  local stale, expired = {}, {}
  for _, id in ipairs(order) do
    local use = seen[id]
    if use.expired then
      expired[#expired + 1] = use
    elseif passes[id] >= use.covers then
      stale[#stale + 1] = use
    end
  end
  return stale, expired
end

---@param count integer
---@param one string
---@param many string
---@return string?
local function some(count, one, many)
  return count > 0 and ("%d %s"):format(count, count == 1 and one or many) or nil
end

---@param self Tally
---@param rules Rules
---@return string[]
local function objections(self, rules)
  local summaries = {}
  for _, result in ipairs(self.results) do
    if result.summary then
      summaries[tostring(result.run) .. result.entry] = true
    end
  end

  local list, failed, unfinished = {}, 0, 0
  for _, result in ipairs(self.results) do
    local spoken_for = result.feeds and summaries[tostring(result.run) .. result.feeds]
    if result.unfinished then
      unfinished = unfinished + 1
    elseif result.summary then
      -- Picking a few entries with `ctest -R` is no fault of theirs.
      if result.status ~= "passed" and not (rules.bare and result.partial) then
        list[#list + 1] = result.entry .. " did not pass"
      end
    elseif result.status == "failed" and (rules.strict or rules.bare or not spoken_for) then
      failed = failed + 1
    end
  end
  list[#list + 1] = some(failed, "entry failed", "entries failed")
  list[#list + 1] = some(unfinished, "entry did not finish", "entries did not finish")
  if rules.strict then
    list[#list + 1] = some(self.counts.not_run, "entry was not run (strict)", "entries were not run (strict)")
    list[#list + 1] = some(#self.stale, "waiver is stale (strict)", "waivers are stale (strict)")
  end
  list[#list + 1] = self.counts.passed == 0 and "nothing passed" or nil
  return list
end

---@param list Result[]
---@param rules Rules
---@return Tally
function tally.of(list, rules)
  local counts, seen, runs = {}, {}, 0
  for _, status in ipairs(results.statuses) do
    counts[status] = 0
  end
  for _, result in ipairs(list) do
    counts[result.status] = counts[result.status] + 1
    runs, seen[tostring(result.run)] = runs + (seen[tostring(result.run)] and 0 or 1), true
  end
  local stale, expired = review_waivers(list)
  local self = { results = list, counts = counts, stale = stale, expired = expired, runs = runs, objections = {} }
  self.objections = objections(self, rules)
  return self
end

return tally
