local host = require("host")
local results = require("harness.entry.results")
local runs = require("harness.entry.runs")
local store = require("harness.entry.store")
local tally = require("ctest.tally")
local terminal = require("ctest.terminal")

---@type Subcommand
return {
  usage = "PLAN",
  help = "Print the summary of the run that has just ended. CTest calls this.",
  least = 1,
  most = 1,
  main = function(operands)
    local run = runs.current(operands[1])
    if not run then -- CTest only listed the entries
      return 0
    end
    local header, list, started = store.header(operands[1]), {}, runs.started(run)
    for _, path in ipairs(started) do
      local result = results.read(path)
      list[#list + 1] = result and result.run == run.id and result or nil
    end
    host.remove(run.folder)

    local outcome = tally.of(list, { strict = header.strict, bare = true })
    if #list < #started then
      table.insert(outcome.objections, ("%d of the results were removed or replaced"):format(#started - #list))
    end
    return terminal.print(outcome, header.output)
  end,
}
