local support = require("tests.support.init")

describe("help", function()
  local folder = support.folder()

  it("lists the commands and the catalogue, and shows one of either in full", function()
    support.contains(folder:shakedown(0, "help"), "run [FILE|DIR…]", "hardware.cudaUnified.Stream")
    support.contains(
      folder:shakedown(0, "help", "hardware.cudaunified.stream"),
      "array_size",
      "67108864",
      "hardware.stream_triad"
    )
    support.contains(folder:shakedown(0, "run", "--help"), "--strict", "-j, --jobs N")
    support.contains(folder:shakedown(2), "Usage:")
  end)

  it("writes the reference page, which is up to date", function()
    local page = require("harness.paths").read(support.source .. "/docs/testcases.md")
    assert(page == folder:shakedown(0, "help", "--markdown"), "run: shakedown help --markdown > docs/testcases.md")
  end)
end)

describe("doctor", function()
  it("says which devices are there, and why the others are not", function()
    local folder = support.folder()
    assert.matches("cuda device +none: cuInit returned error 100", (folder:shakedown(0, "doctor")))
    folder.environment = support.fake_gpus(2)
    assert.matches("cuda device +2 × Fake GPU 0", (folder:shakedown(0, "doctor")))
  end)
end)

describe("the manual's example suite", function()
  it("expands as the manual says", function()
    local page = require("harness.paths").read(support.source .. "/docs/suites.md")
    local folder = support.folder({ ["example.lua"] = page:match("```lua\n(.-)```") })
    assert.equal(page:match("%$ shakedown list example.lua\n(.-)```"), (folder:shakedown(0, "list", "example.lua")))
  end)
end)
