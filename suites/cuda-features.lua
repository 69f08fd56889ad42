-- Every probe of features/. A cpu build only compiles them.
return {
  name = "cuda-features",
  cases = { { testcase = "compatibility.CudaFeatures.PassRate", config = { timeout_per_sample = 300 } } },
}
