-- Memory bandwidth, from sizes that fit a cache to sizes that no cache holds.
return {
  name = "memory",
  cases = {
    {
      testcase = "hardware.cudaUnified.Stream",
      sweep = { array_size = { 65537, 1048576, 67108864 }, dtype = { "fp32", "fp64" } },
    },
  },
}
