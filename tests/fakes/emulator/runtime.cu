/* The CUDA runtime on the CPU, with FAKE_GPUS devices. Its clock makes blocks of FAKE_FASTEST threads in x
 * the fastest, so that a test can choose the variant that is verified. */
#include "../../../kernels/device/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

enum { MOST_THREADS = 1024, WARP = 32, STACK_BYTES = 32768 };

static ucontext_t scheduler, threads[MOST_THREADS];
static char stacks[MOST_THREADS][STACK_BYTES];
static bool finished[MOST_THREADS];
static unsigned current;
static unsigned long steps;
static float milliseconds;
static void (*kernel)(sd_launch);
static sd_launch *argument;

static int setting(const char *name)
{
    return getenv(name) ? atoi(getenv(name)) : 0;
}

struct barrier {
    unsigned arrived, generation;

    void wait(unsigned expected)
    {
        unsigned mine = generation;
        steps++;
        if (++arrived == expected)
            arrived = 0, generation++;
        while (generation == mine)
            swapcontext(&threads[current], &scheduler);
    }
};

void __syncthreads()
{
    static barrier block;
    block.wait(blockDim.x * blockDim.y);
}

float __shfl_xor_sync(unsigned, float value, int lanes, int)
{
    static barrier warps[MOST_THREADS / WARP];
    static float offered[2][MOST_THREADS];
    float *turn = offered[warps[current / WARP].generation % 2];
    turn[current] = value;
    warps[current / WARP].wait(WARP);
    return turn[current ^ lanes];
}

static void run_thread()
{
    kernel(*argument);
    finished[current] = true;
    steps++;
}

static bool run_block(unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        if (!threads[i].uc_link)
            getcontext(&threads[i]);
        threads[i].uc_stack = {stacks[i], 0, STACK_BYTES};
        threads[i].uc_link = &scheduler;
        makecontext(&threads[i], run_thread, 0);
        finished[i] = false;
    }
    for (unsigned left = count; left;) {
        unsigned long before = steps;
        for (current = 0; current < count; current++) {
            threadIdx = {current % blockDim.x, current / blockDim.x, 0};
            if (!finished[current]) {
                swapcontext(&scheduler, &threads[current]);
                left -= finished[current];
            }
        }
        if (steps == before)
            return false; /* some threads wait for others that have ended */
    }
    return true;
}

/* It runs two blocks at most unless each has a sum of its own to give, which tries the loops over a grid. */
cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments, size_t,
                             cudaStream_t)
{
    if (!grid.x || block.x * block.y > MOST_THREADS)
        return cudaErrorInvalidConfiguration;
    kernel = (void (*)(sd_launch))function, argument = (sd_launch *)arguments[0];
    gridDim = grid.x > 2 && argument->kernel != SD_READ ? dim3(2) : grid, blockDim = block;
    milliseconds += (int)block.x == setting("FAKE_FASTEST") ? 2 : 4;
    for (blockIdx.x = 0; blockIdx.x < gridDim.x; blockIdx.x++)
        if (!run_block(block.x * block.y))
            return cudaErrorLaunchTimeout;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device)
{
    *properties = cudaDeviceProp();
    snprintf(properties->name, sizeof properties->name, "Emulator %d", device);
    properties->pciDomainID = 0xffff;
    properties->concurrentManagedAccess = 1;
    properties->sharedMemPerMultiprocessor = 16 << 10, properties->l2CacheSize = 64 << 10;
    properties->multiProcessorCount = 3, properties->maxThreadsPerMultiProcessor = 256;
    return cudaSuccess;
}

/* The clock also moves by itself, for the sake of other modules, which have one each. */
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t)
{
    *(float *)event = ++milliseconds;
    return cudaSuccess;
}

#define SUCCEEDS(signature, ...)                                                                             \
    cudaError_t signature                                                                                    \
    {                                                                                                        \
        __VA_ARGS__;                                                                                         \
        return cudaSuccess;                                                                                  \
    }

SUCCEEDS(cudaGetDeviceCount(int *count), *count = setting("FAKE_GPUS"))
SUCCEEDS(cudaSetDevice(int))
SUCCEEDS(cudaDeviceGetAttribute(int *generation, cudaDeviceAttr, int),
         *generation = setting("FAKE_GENERATION"))
SUCCEEDS(cudaRuntimeGetVersion(int *version), *version = CUDART_VERSION)
SUCCEEDS(cudaMemGetInfo(size_t *free, size_t *total), *free = *total = 1 << 30)
SUCCEEDS(cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned), *stream = NULL)
SUCCEEDS(cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned))
SUCCEEDS(cudaStreamSynchronize(cudaStream_t))
SUCCEEDS(cudaEventCreate(cudaEvent_t *event), *event = (cudaEvent_t) new float)
SUCCEEDS(cudaEventElapsedTime(float *time, cudaEvent_t a, cudaEvent_t b), *time = *(float *)b - *(float *)a)
SUCCEEDS(cudaMalloc(void **memory, size_t bytes), *memory = malloc(bytes))
SUCCEEDS(cudaMallocHost(void **memory, size_t bytes), *memory = malloc(bytes))
SUCCEEDS(cudaMallocManaged(void **memory, size_t bytes, unsigned), *memory = malloc(bytes))
SUCCEEDS(cudaFree(void *memory), free(memory))
SUCCEEDS(cudaFreeHost(void *memory), free(memory))
SUCCEEDS(cudaMemsetAsync(void *memory, int byte, size_t bytes, cudaStream_t), memset(memory, byte, bytes))
SUCCEEDS(cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind, cudaStream_t),
         memcpy(to, from, bytes))
SUCCEEDS(cudaDeviceCanAccessPeer(int *possible, int, int), *possible = 1)
SUCCEEDS(cudaDeviceEnablePeerAccess(int, unsigned))
#if CUDART_VERSION >= 13000
SUCCEEDS(cudaMemPrefetchAsync(const void *, size_t, cudaMemLocation, unsigned, cudaStream_t))
#else
SUCCEEDS(cudaMemPrefetchAsync(const void *, size_t, int, cudaStream_t))
#endif

const char *cudaGetErrorString(cudaError_t)
{
    return "the emulator refused";
}
