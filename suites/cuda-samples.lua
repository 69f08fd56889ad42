-- Every sample of submodules/cuda-samples.
return {
  name = "cuda-samples",
  cases = { { testcase = "compatibility.CudaSamples.PassRate" } },
}
