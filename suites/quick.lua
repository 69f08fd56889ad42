-- A few seconds of real work on any machine.

-- Their own run_id keeps these apart from the full set of probes, whose summary would otherwise come along.
local probes = {
  { run_id = "quick", sample = "execution/launch" },
  { run_id = "quick", sample = "memory/shared_memory" },
  { run_id = "quick", sample = "device/atomics" },
}

return {
  name = "quick",
  cases = {
    {
      testcase = "hardware.cudaUnified.Stream",
      config = { platform = "cpu" },
      sweep = { array_size = { 1000003, 16777216 } },
    },
    { testcase = "compatibility.CudaFeatures.Compile", rows = probes },
    { testcase = "compatibility.CudaFeatures.Run", rows = probes },
  },
}
