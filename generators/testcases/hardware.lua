---@type Testcase[]
return {
  {
    name = "hardware.cudaUnified.Stream",
    help = "Memory bandwidth by STREAM's four kernels. Every element of every result is checked.",
    driver = "stream",
    needs = { device = true, machine = true },
    timeout = 600,
    config = {
      array_size = { type = "size", min = 1, default = 67108864, help = "elements in each of the three arrays" },
      iterations = { type = "integer", min = 1, default = 10, help = "runs of each kernel; the best one counts" },
      dtype = { type = "choice", choices = { "fp32", "fp64" }, default = "fp64", help = "the elements' type" },
    },
    metrics = {
      { name = "hardware.stream_copy", unit = "GB/s", help = "`out = x`, counting two arrays" },
      { name = "hardware.stream_scale", unit = "GB/s", help = "`out = 3x`, counting two arrays" },
      { name = "hardware.stream_add", unit = "GB/s", help = "`out = x + y`, counting three arrays" },
      { name = "hardware.stream_triad", unit = "GB/s", help = "`out = x + 3y`, counting three arrays" },
    },
  },
}
