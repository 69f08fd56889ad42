-- The latency and bandwidth of six collectives: between the GPUs of this node, and between two MPI processes.
local cases = {}
for name in ("AllReduce AllGather AllToAll Broadcast ReduceScatter PointToPoint"):gmatch("%a+") do
  local testcase = "comm.nccltest." .. name
  cases[#cases + 1] = {
    testcase = testcase,
    config = { repeats = 3 },
    rows = { { transport = "nccl" } },
    exclude = { { platform = "cpu" } },
  }
  cases[#cases + 1] = {
    testcase = testcase,
    config = { device_involved = 2, max_size = "16M", measured_iterations = 20, repeats = 3 },
    rows = { { transport = "mpi" } },
  }
end
return { name = "bandwidth", cases = cases }
