-- The modules of a GPU platform, and how each is built.

---@class Recipe
---@field sources string[] in kernels/
---@field flags? string[]
---@field libraries? string[]

---A library outside the toolkit. Without it, its module is not tried.
---@class Home
---@field variable string names its folder
---@field usual? string
---@field header string
---@field optional? boolean the compiler may find it by itself

---@class Module
---@field name string
---@field needs string for the note
---@field homes? Home[]
---@field cuda? Recipe[] the first that builds is used
---@field hip? Recipe[]

local runtime = { { sources = { "device/gpu/backend.cu", "device/gpu/kernels.cu" } } }

---@type Module[]
return {
  { name = "device", needs = "the runtime", cuda = runtime, hip = runtime },
  {
    name = "gemm",
    needs = "cuBLASLt, cuBLAS or hipBLAS",
    cuda = {
      { sources = { "device/gpu/cublaslt.cu" }, libraries = { "-lcublasLt" } },
      { sources = { "device/gpu/blas.cu" }, libraries = { "-lcublas" } },
    },
    hip = { { sources = { "device/gpu/blas.cu" }, libraries = { "-lhipblas" } } },
  },
  {
    name = "collectives",
    needs = "NCCL or RCCL",
    cuda = { { sources = { "device/gpu/nccl.cu" }, libraries = { "-lnccl" } } },
    hip = { { sources = { "device/gpu/nccl.cu" }, libraries = { "-lrccl" } } },
  },
  {
    name = "nvshmem",
    needs = "NVSHMEM 3",
    homes = { { variable = "NVSHMEM_HOME", usual = "/usr/local/nvshmem", header = "nvshmem.h" } },
    cuda = {
      {
        sources = { "shmem/backends/nvshmem.cu" },
        flags = { "-rdc=true", "-maxrregcount=64" }, -- so that a block of 1,024 threads fits
        libraries = { "-lnvshmem_device", "-l:libnvshmem_host.so.3" },
      },
    },
  },
  {
    name = "rocshmem",
    needs = "rocSHMEM and its MPI",
    homes = {
      { variable = "ROCSHMEM_HOME", usual = "/opt/rocm", header = "rocshmem/rocshmem.hpp" },
      { variable = "MPI_HOME", header = "mpi.h", optional = true },
    },
    hip = {
      {
        sources = { "shmem/backends/rocshmem.cu" },
        flags = { "-fgpu-rdc" },
        libraries = { "-lrocshmem", "-lmpi", "-lhsa-runtime64" },
      },
    },
  },
}
