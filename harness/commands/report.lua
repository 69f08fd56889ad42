local host = require("host")
local paths = require("harness.paths")
local problem = require("generators.problem")
local results = require("harness.entry.results")
local tally = require("ctest.tally")
local terminal = require("ctest.terminal")

---@type Subcommand
return {
  usage = "DIR…",
  help = "Sum up the results in these folders.",
  least = 1,
  options = {
    { name = "strict", help = "count not_run entries and stale waivers as failures" },
    { name = "verbose", help = "list every reason, entry and metric" },
  },
  main = function(folders, options)
    local list, unreadable, seen = {}, 0, {}
    for _, folder in ipairs(folders) do
      for _, file in ipairs(paths.files(problem.check(host.real_path(folder)))) do
        if file:match("%.json$") and not seen[file] then
          local result, cause = results.read(file)
          list[#list + 1], seen[file] = result, true
          if cause then
            io.stderr:write(terminal.safe(cause), "\n")
            unreadable = unreadable + 1
          end
        end
      end
    end

    local outcome = tally.of(list, { strict = options.strict })
    if unreadable > 0 then
      table.insert(outcome.objections, ("%d of the files could not be read"):format(unreadable))
    end
    return terminal.print(outcome, table.concat(folders, ", "), options.verbose)
  end,
}
