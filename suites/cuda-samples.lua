-- Every sample of submodules/cuda-samples. The largest take over a minute to compile on a busy machine.
return {
  name = "cuda-samples",
  cases = { { testcase = "compatibility.CudaSamples.PassRate", config = { timeout_per_sample = 300 } } },
}
