-- Attaches each waiver to the entries that it names. What depends on a result is left to the judge.
local glob = require("generators.glob")

---@class Waiver
---@field source string file and place
---@field entry string
---@field reason string
---@field platform? string
---@field error? string
---@field environment? table<string, string>
---@field expires? string
---@field covers integer how many entries of the whole plan it names

local waivers = {}

---@param name string
---@return string name with its testcase in lower case
local function fold(name)
  return (name:gsub("^[^/]*", string.lower))
end

---@param list Waiver[]
---@param entries Entry[]
function waivers.attach(list, entries)
  local folded = {}
  for index, entry in ipairs(list[1] and entries or {}) do
    folded[index] = fold(entry.entry)
  end
  for _, waiver in ipairs(list) do
    local exactly, in_any_case = glob.compile(waiver.entry), glob.compile(fold(waiver.entry))
    waiver.covers = 0
    for index, entry in ipairs(entries) do
      if (waiver.platform or entry.platform.name) == entry.platform.name then
        if exactly(entry.entry) or in_any_case(folded[index]) then
          entry.waivers = entry.waivers or {}
          table.insert(entry.waivers, waiver)
          waiver.covers = waiver.covers + 1
        end
      end
    end
  end
end

return waivers
