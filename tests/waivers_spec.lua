local support = require("tests.support.init")
local script = support.script

local function verdict(waivers, case)
  local folder = support.folder({
    ["s.json"] = { cases = { case or script("Known", "echo out of registers; exit 1", { rows = { { n = 512 } } }) } },
    ["waivers.json"] = { waivers = waivers },
  })
  local text = folder:call(support.shakedown, "run", ".").text
  local _, result = next(folder:results())
  return result.status, result, text
end

describe("a waiver", function()
  local narrowings = {
    { "xfail", {} },
    { "xfail", { entry = "SITE.TEST.known/n=5??" } },
    { "failed", { entry = "site.test.Known" } },
    { "xfail", { platform = "CPU" } },
    { "failed", { platform = "nvidia" } },
    { "xfail", { error = "*out of registers" } },
    { "failed", { error = "*out of memory*" } },
    { "xfail", { environment = { os = "Linux *" } } },
    { "failed", { environment = { os = "Plan 9*" } } },
    { "failed", { environment = { mpi = "*" } } },
    { "xfail", { expires = os.date("%Y-%m-%d", os.time() + 600) } },
    { "failed", { expires = "2020-01-01" } },
  }
  for _, narrowing in ipairs(narrowings) do
    it(("with %s gives %s"):format(require("host").encode(narrowing[2]), narrowing[1]), function()
      local waiver = require("generators.tables").merge({ entry = "*", reason = "a known bug" }, narrowing[2])
      local status, result, text = verdict({ waiver })
      assert.equal(narrowing[1], status)
      assert.equal(status == "xfail", result.error_msg:find("a known bug") ~= nil)
      assert.equal(waiver.expires == "2020-01-01", text:find("Waiver expired on 2020%-01%-01") ~= nil)
    end)
  end

  it("has to match each of several failures", function()
    local case =
      script("Two", "echo 1", { extract = { a = "(1)", b = "(1)" }, limits = { a = { min = 2 }, b = { min = 2 } } })
    local first, second =
      { entry = "*", reason = "one", error = "a is *" }, { entry = "*", reason = "two", error = "b is *" }
    local status, result = verdict({ first }, case)
    assert.same({ "failed", "b is 1, below the minimum of 2" }, { status, result.error_msg })
    assert.equal("xfail", (verdict({ first, second }, case)))
  end)

  it("is stale when all of its entries passed, which fails only a strict run", function()
    local suite = {
      cases = { { testcase = "a.b.c", command = { "test", "{n}", "=", "1" }, sweep = { n = { 1, 2 } } } },
      waivers = { { entry = "*/n=1", reason = "mended" }, { entry = "a.b.c/*", reason = "partly mended" } },
    }
    local _, text, folder = support.run(0, suite)
    support.contains(text, "Stale waiver, all of its entries passed: suite.json: waiver 1", "1 xfail")
    support.lacks(text, "waiver 2")
    support.contains(folder:shakedown(1, "report", "--strict", "output"), "1 waiver is stale")
    support.lacks(folder:shakedown(1, "run", "suite.json", "--strict", "-R", "n=1"), "waiver 2")
  end)
end)
