// What every probe shares. A probe exits with 0 only after `verify` has compared data, and with 2 to waive
// itself.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

// For any CUDA API or library: each returns 0 for success.
#define CHECK(call) check((call), #call, __LINE__)

inline const char *status_name(cudaError_t status)
{
    return cudaGetErrorName(status);
}

template <class Status> const char *status_name(Status)
{
    return "library_error";
}

template <class Status> void check(Status status, const char *call, int line)
{
    if (static_cast<int>(status) == 0)
        return;
    std::printf("line %d: %s: code=%d(%s)\n", line, call, static_cast<int>(status), status_name(status));
    std::exit(EXIT_FAILURE);
}

[[noreturn]] inline void waive(const char *reason)
{
    std::printf("Waiving the probe: %s\n", reason);
    std::exit(2);
}

inline void require_attribute(cudaDeviceAttr attribute, const char *reason)
{
    int value = 0;
    CHECK(cudaDeviceGetAttribute(&value, attribute, 0));
    if (!value)
        waive(reason);
}

// Waits for the kernels launched so far, and ends the probe if one could not be launched or went wrong.
inline void settle()
{
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
}

constexpr int threads = 256, blocks = 16, count = threads * blocks;

__device__ inline int thread_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

// Small whole numbers that depend on the position, so that sums and products are exact in every type used
// here.
__host__ __device__ inline int pattern(int index)
{
    return 1 + static_cast<int>((static_cast<unsigned>(index) + 1) * 2654435761u >> 28);
}

template <class T, class Function> std::vector<T> generate(int length, Function value_at)
{
    std::vector<T> values(length);
    for (int i = 0; i < length; i++)
        values[i] = static_cast<T>(value_at(i));
    return values;
}

// Device memory. Unless it is given values it starts with every bit set, which no probe expects.
template <class T> struct device_array {
    T *data = nullptr;
    size_t length;

    explicit device_array(size_t length) : length(length)
    {
        CHECK(cudaMalloc(&data, length * sizeof(T)));
        CHECK(cudaMemset(data, 0xff, length * sizeof(T)));
        settle();
    }

    explicit device_array(const std::vector<T> &values) : device_array(values.size())
    {
        CHECK(cudaMemcpy(data, values.data(), length * sizeof(T), cudaMemcpyHostToDevice));
        settle();
    }

    device_array(const device_array &) = delete;

    ~device_array()
    {
        CHECK(cudaFree(data));
    }

    std::vector<T> read() const
    {
        std::vector<T> values(length);
        settle();
        CHECK(cudaMemcpy(values.data(), data, length * sizeof(T), cudaMemcpyDeviceToHost));
        return values;
    }
};

inline size_t values_checked = 0;

template <class T, class Function>
void verify(const char *what, const std::vector<T> &found, Function expected_at, double tolerance = 0)
{
    for (size_t i = 0; i < found.size(); i++) {
        double value = static_cast<double>(found[i]),
               expected = static_cast<double>(expected_at(static_cast<int>(i)));
        if (!(std::fabs(value - expected) <= tolerance)) {
            std::printf("FAILED: %s: element %zu: expected %.9g, found %.9g\n", what, i, expected, value);
            std::exit(EXIT_FAILURE);
        }
    }
    values_checked += found.size();
}

inline void verify_value(const char *what, double found, double expected, double tolerance = 0)
{
    verify(
        what, std::vector<double>{found}, [=](int) { return expected; }, tolerance);
}

inline int finish()
{
    std::printf(values_checked ? "%zu values checked\n" : "FAILED: %zu values checked\n", values_checked);
    return values_checked ? EXIT_SUCCESS : EXIT_FAILURE;
}
