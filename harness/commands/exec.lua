local host = require("host")
local paths = require("harness.paths")
local runs = require("harness.entry.runs")
local store = require("harness.entry.store")
local supervise = require("harness.entry.supervise")

local exit_statuses = { passed = 0, failed = 1, waived = 77, not_run = 77, xfail = 77 }

---@param result Result
---@param output string
local function show(result, output)
  io.stdout:write(output, output:find("[^\n]", -1) and "\n" or "", result.status, ": ", result.entry, "\n")
  for _, metric in ipairs(result.metrics) do
    if type(metric.value) ~= "table" then
      io.stdout:write(("  %s = %s %s\n"):format(metric.name, metric.value, metric.unit))
    end
  end
  if result.status ~= "passed" then
    io.stdout:write(table.concat(result.status == "failed" and result.failures or { result.error_msg }, "\n"), "\n")
  end
  if
    result.status == "failed"
    and result.reproduce
    and not tostring(result.error_msg):find(result.reproduce, 1, true)
  then
    io.stdout:write("To reproduce: ", result.reproduce, "\n")
  end
end

---@type Subcommand
return {
  usage = "PLAN ENTRY",
  help = "Run one entry of a plan, such as build/entries, and write its result. CTest calls this.",
  least = 2,
  most = 2,
  brief = true,
  main = function(operands)
    local folder = paths.absolute(operands[1])
    local header, run = store.header(folder), runs.current(folder)
    host.catch_interrupts(run ~= nil) -- a CTest that is terminated does not stop its tests
    local entry = store.find(folder, header, operands[2])
    run = run or { id = runs.new_id(), machine = require("harness.entry.machine").survey(header.platforms) }

    local result, output = supervise.entry(entry, run)
    show(result, output)
    return header.strict and result.status == "not_run" and 1 or exit_statuses[result.status]
  end,
}
