-- A few seconds of real work on any machine.

-- Their own run_id keeps these apart from the full set of probes, whose summary would otherwise come along.
local probes = {
  { run_id = "quick", sample = "execution/launch" },
  { run_id = "quick", sample = "memory/shared_memory" },
  { run_id = "quick", sample = "device/atomics" },
}

-- As in the suite `operator`, whose entries these merge with.
local function operator(name, dtype, shape)
  return {
    testcase = "operator.native." .. name,
    config = { measured_iterations = 20 },
    rows = { { dtype = dtype, shape = shape } },
  }
end

return {
  name = "quick",
  cases = {
    { testcase = "hardware.cudaUnified.Stream", sweep = { array_size = { 1000003, 16777216 } } },
    { testcase = "hardware.cudaUnified.MemSweep", rows = { { max_size = "16M" } } },
    { testcase = "hardware.cudaUnified.Cache" },
    { testcase = "hardware.compute.Gemm", rows = { { dtype = "fp32", matrix_size = 1024 } } },
    operator("Matmul", "fp16", "12x128x64x128"),
    operator("SwiGLU", "bf16", "3x1021"),
    operator("Softmax", "fp32", "5x4099"),
    operator("RmsNorm", "bf16", "1024x4096"),
    { testcase = "comm.shmem.put", rows = { { ranks = 2, workgroups = 1, threads = 1, max_bytes = 1048576 } } },
    { testcase = "comm.shmem.amo_fadd", rows = { { ranks = 2, workgroups = 8, threads = 1 } } },
    { testcase = "comm.shmem.signalfetch", rows = { { ranks = 2, workgroups = 1, threads = 1 } } },
    { testcase = "compatibility.CudaFeatures.Compile", rows = probes },
    { testcase = "compatibility.CudaFeatures.Run", rows = probes },
  },
}
