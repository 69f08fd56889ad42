-- Usage: lua5.4 tests/benchmarks/overhead.lua
-- What `shakedown run` costs an entry beside bare CTest running `true`, one at a time and side by side.
local common = require("tests.benchmarks.common")
local host = require("host")

local lines = {}
for index = 1, 2000 do
  lines[index] = ("add_test(t%d /bin/true)\n"):format(index)
end
common.write("bare/CTestTestfile.cmake", table.concat(lines))

for _, jobs in ipairs({ "1", tostring(host.system().processors) }) do
  local function per_entry(name, entries, arguments, leftovers)
    local seconds = common.median(function()
      host.remove(common.folder .. "/" .. leftovers)
      return (common.time(arguments))
    end)
    print(("-j%s, %s, %d entries: %.2f ms an entry"):format(jobs, name, entries, 1000 * seconds / entries))
    return seconds / entries
  end
  local function ours(entries)
    return per_entry(
      "shakedown run",
      entries,
      { common.shakedown, "run", common.suite(entries), "-j", jobs },
      "output"
    )
  end

  local bare = per_entry("ctest", 2000, { "ctest", "--test-dir", "bare", "-j", jobs }, "bare/Testing")
  local small = ours(2000)
  common.judge("shakedown run / bare CTest", small / bare, "at most", 3)
  common.judge("an entry of 20,000 / an entry of 2,000", ours(20000) / small, "at most", 1.5)
end
os.exit(not common.missed)
