-- Memory bandwidth, from sizes that fit a cache to sizes that no cache holds.
return {
  name = "memory",
  cases = {
    {
      testcase = "hardware.cudaUnified.Stream",
      sweep = { array_size = { 1, 255, 65537, 1048576, 67108864 }, dtype = { "fp32", "fp64" } },
    },
    {
      testcase = "hardware.cudaUnified.Stream",
      rows = { { memory = "managed" } },
      exclude = { { platform = "cpu" } },
    },
    {
      testcase = "hardware.cudaUnified.MemSweep",
      sweep = { memory = { "pinned", "pageable", "managed" } },
      exclude = { { platform = "cpu", memory = "pageable" }, { platform = "cpu", memory = "managed" } },
    },
    { testcase = "hardware.cudaUnified.MemSweep", rows = { { min_size = 8, max_size = 100008 } } },
    { testcase = "hardware.cudaUnified.Cache" },
  },
}
