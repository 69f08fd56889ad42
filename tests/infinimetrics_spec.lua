local support = require("tests.support.init")
local host = require("host")
local tables = require("generators.tables")

local STREAM = "hardware.cudaUnified.Stream"

local function input(run_id, config, more)
  return tables.merge(
    { run_id = run_id, testcase = STREAM, config = tables.merge({ array_size = 1000 }, config) },
    more
  )
end

describe("an InfiniMetrics input", function()
  it("stores its result where the dashboard looks, relative to where the user stands", function()
    local folder = support.folder({
      ["in/a.json"] = input("a.1", { output_dir = "./mine" }, { metrics = { { name = "hardware.stream_triad" } } }),
      ["in/b.json"] = { input("b.1"), input("b.2") },
    })
    folder:shakedown(0, "run", "in")
    local result = folder:results("mine")[STREAM .. "/run_id=a.1"]
    assert.same(
      { folder.path .. "/mine/hardware/a.1_results.json", "a.1", 0 },
      { result.file, result.run_id, result.result_code }
    )
    assert.same({ "b.1_results.json", "b.2_results.json" }, host.list(folder.path .. "/output/hardware"))

    folder:shakedown(0, "run", "in", "--output", "chosen")
    assert.equal(3, #host.list(folder.path .. "/chosen/hardware"))
  end)

  it("may be in the older forms", function()
    local older = {
      config = {
        run_id = "r",
        testcase = "HARDWARE.cudaunified.stream.Performance",
        iterations = host.null,
        device = { gpu_platform = "NVIDIA", device_ids = { 0 } },
      },
    }
    local folder = support.folder({
      ["a.json"] = older,
      ["b.json"] = input("s", { device = { accelerator = "nvidia", cpu_only = true } }),
    })
    local entries = folder:list(".")
    assert.same(
      { STREAM .. "/run_id=r", "cuda", 10 },
      { entries[1].entry, entries[1].platform, entries[1].config.iterations }
    )
    assert.equal("cpu", entries[2].platform)
  end)

  it("gets a warning for a foreign key, and an error for a misspelt one", function()
    local folder = support.folder({
      ["foreign.json"] = input("r", { train_dataset = "x" }, { comment = "y" }),
      ["slip.json"] = input("r", { iteratoins = 3 }),
      ["top.json"] = { run_id = "r", testcase = STREAM, confg = {} },
      ["metric.json"] = input("r", {}, { metrics = { { name = "hardware.other" } } }),
      ["twice.json"] = { input("r"), input("r", { iterations = 1 }) },
    })
    support.contains(
      folder:shakedown(0, "list", "foreign.json"),
      'warning: foreign.json: config: ignoring the unknown key "train_dataset"',
      '"comment"'
    )
    support.contains(
      folder:shakedown(2, "list", "slip.json"),
      'slip.json: config: unknown key "iteratoins"; did you mean "iterations"?'
    )
    support.contains(folder:shakedown(2, "list", "top.json"), 'did you mean "config"?')
    support.contains(
      folder:shakedown(2, "list", "metric.json"),
      "does not report hardware.other; it reports hardware.stream_copy"
    )
    support.contains(
      folder:shakedown(2, "list", "twice.json"),
      "twice.json: item 2: the entry",
      "differs in its config"
    )
  end)

  it("never writes outside the output folder, whatever its run_id", function()
    local ids, inputs = { "../../escape", "/absolute", "..", ".hidden", "a\nb", ("é"):rep(300), "$(x); 'y'" }, {}
    for index, id in ipairs(ids) do
      inputs[index] = input(id)
    end
    local folder = support.folder({ ["in.json"] = inputs })
    folder:shakedown(0, "run", "in.json")
    assert.same({ ".keep", "in.json", "output" }, host.list(folder.path))
    local found = {}
    for _, result in pairs(folder:results()) do
      assert.equal(folder.path .. "/output/hardware", result.file:match("(.*)/"))
      found[result.run_id] = true
    end
    assert.same(tables.set(ids), found)
  end)
end)
