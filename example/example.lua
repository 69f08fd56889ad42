return {
  cases = {
    {
      testcase = "site.example.Sum",
      driver = "sum-driver",
      sweep = { count = { 10, 1000000 } },
      limits = { ["site.sum_seconds"] = { max = 30 } },
    },
    { testcase = "hardware.cudaUnified.Stream", rows = { { array_size = 65536 } } },
  },
}
