local support = require("tests.support.init")
local host = require("host")

local STREAM = "hardware.cudaUnified.Stream"
local suite = { cases = { { testcase = STREAM, config = { array_size = 1001 } } } }

describe("STREAM", function()
  it("measures and checks all four kernels, in both types and at odd sizes", function()
    local results = support.run(
      0,
      { cases = { { testcase = STREAM, sweep = { array_size = { 1, 100003 }, dtype = { "fp32", "fp64" } } } } }
    )
    for _, dtype in ipairs({ "fp32", "fp64" }) do
      local result = results[STREAM .. "/array_size=100003,dtype=" .. dtype]
      assert.equal(4 * 100003, result.checked)
      for _, kernel in ipairs({ "copy", "scale", "add", "triad" }) do
        assert.is_true(support.metrics(result)["stream_" .. kernel] > 0)
      end
    end
  end)

  for index, kernel in ipairs({ "copy", "scale", "add", "triad" }) do
    it("catches one flipped bit after " .. kernel, function()
      for dtype, size in pairs({ fp32 = 4, fp64 = 8 }) do
        local folder = support.folder()
        folder.environment = { FAULT_READING = tostring(2 * index), FAULT_BYTE = tostring(1000 * size) }
        local config = host.encode({ array_size = 1001, iterations = 1, dtype = dtype })
        local result = host.decode((folder:expect(1, support.build .. "/tests/faulty-stream", config)))
        support.contains(result.error_msg, ("stream_%s: 1 of 1001 elements are wrong; element 1000"):format(kernel))
        assert.is_nil(support.metrics(result)["stream_" .. kernel])
        assert.equal(3, #result.metrics)
      end
    end)
  end

  it("refuses a size beyond the memory, and a config that is not complete", function()
    local result = support.run(1, suite, "--set", "array_size=1000T")[STREAM]
    assert.equal(1, result.result_code)
    support.contains(result.error_msg, "this machine has")
    support.contains(
      support.folder():expect(1, support.build .. "/bin/shakedown-stream-cpu", "{}"),
      "config.iterations: expected"
    )
  end)

  it("is not_run on a platform that lacks its device or its driver", function()
    local results, _, folder = support.run(1, suite, "--platform", "cuda")
    assert.same(
      { "not_run", "no cuda device: cuInit returned error 100" },
      { results[STREAM].status, results[STREAM].error_msg }
    )
    folder.environment = support.fake_gpus(1)
    support.contains(
      folder:shakedown(1, "run", "suite.json", "--platform", "cuda"),
      "has no stream driver for the platform cuda"
    )
  end)
end)

describe("a driver has failed if it", function()
  local pass = [[echo '{"status": "passed", "result_code": 0, "error_msg": null, "metrics": []}']]
  local drivers = {
    ["exits with 0 and no result"] = { "true", "without a result" },
    ["prints half a result"] = { [[echo '{"status": "passed"']], "without a result" },
    ["prints an unknown status"] = { pass:gsub("passed", "fine"), "without a result" },
    ["says passed and exits with 1"] = { pass .. "; exit 1", "reported passed but exited with status 1" },
    ["says passed and crashes"] = { pass .. "; kill -ABRT $$", "signal 6" },
    ["exits with 77 and no result"] = { "exit 77", "exited with status 77" },
    ["checks nothing"] = { ('exec "%s/tests/idle-driver" "$@"'):format(support.build), "without checking anything" },
  }
  for name, driver in require("generators.tables").sorted(drivers) do
    it(name, function()
      local folder = support.folder({ ["s.json"] = suite })
      folder:install()
      folder:shakedown(0, "run", "s.json")
      folder:write({ ["installed/bin/shakedown-stream-cpu"] = "#!/bin/sh\n" .. driver[1] })
      folder:shakedown(1, "run", "s.json")
      local result = folder:results()[STREAM]
      assert.equal("failed", result.status)
      support.contains(result.error_msg, driver[2])
    end)
  end
end)
