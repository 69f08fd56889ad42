-- A few seconds of real work on any machine.
return {
  name = "quick",
  cases = {
    {
      testcase = "hardware.cudaUnified.Stream",
      config = { platform = "cpu" },
      sweep = { array_size = { 1000003, 16777216 } },
    },
  },
}
