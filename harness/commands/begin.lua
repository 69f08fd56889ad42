local runs = require("harness.entry.runs")
local store = require("harness.entry.store")

---@type Subcommand
return {
  usage = "PLAN",
  help = "Start a run of a build's entries, and print its stamp. CTest calls this.",
  least = 1,
  most = 1,
  main = function(operands)
    print(runs.begin(operands[1], store.header(operands[1]), runs.new_id()).id)
    return 0
  end,
}
