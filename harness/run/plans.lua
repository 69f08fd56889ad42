-- The plans that `shakedown run` keeps in an output folder. Each is locked for as long as its command lives.
local host = require("host")
local paths = require("harness.paths")
local problem = require("generators.problem")
local results = require("harness.entry.results")
local store = require("harness.entry.store")

local plans = {}

---@param output string
---@return string
local function home(output)
  return output .. "/.work/plans/"
end

---Removes the plans of commands that have ended, and any Slurm jobs that outlived them.
---@param output string
---@return boolean alone whether no other command is using the folder
function plans.clear(output)
  local alone = true
  for _, name in ipairs(host.list(home(output)) or {}) do
    local folder = home(output) .. name
    if host.kind(folder .. "/claimed") or host.kind(folder .. "/plan.json") then
      if host.lock(folder) then
        if host.kind(folder .. "/job.sh") then
          require("ctest.slurm.queue").cancel_abandoned(folder)
        end
        host.remove(folder)
      else
        alone = false
      end
    end
  end
  return alone
end

---@param output string
---@param id string
---@return string folder
function plans.claim(output, id)
  problem.check(host.lock(home(output) .. id))
  paths.write(home(output) .. id .. "/claimed", "") -- until now, another command could have taken the lock
  return home(output) .. id
end

---@param folder string
---@param entries StoredEntry[]
---@param strict boolean
---@return Header
function plans.write(folder, entries, strict)
  local files, header = store.files(entries, entries[1].output, strict)
  for file, content in pairs(files) do
    paths.write(folder .. "/" .. file, content)
  end
  return header
end

---However the run ends from here on, no earlier result stands in for its own.
---@param entries StoredEntry[]
---@param run Run
function plans.prefill(entries, run)
  host.catch_interrupts()
  for _, entry in ipairs(entries) do
    results.write(entry.path, results.new(entry, run))
  end
end

return plans
