/* STREAM's four kernels on the host's memory, with every element of every result checked. */
#include "shakedown.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define SCALAR 3

enum { COPY, SCALE, ADD, TRIAD, KERNELS };

/* Each kernel computes out = x_factor·x + y_factor·y, and moves one array for each that it touches. */
static const struct {
    const char *metric;
    int x_factor, y_factor, arrays_moved;
} kernels[KERNELS] = {
    [COPY] = {"hardware.stream_copy", 1, 0, 2},
    [SCALE] = {"hardware.stream_scale", SCALAR, 0, 2},
    [ADD] = {"hardware.stream_add", 1, 1, 3},
    [TRIAD] = {"hardware.stream_triad", 1, SCALAR, 3},
};

typedef struct {
    size_t count, element_size;
    void *out, *x, *y;
} stream_arrays;

#define EACH_ELEMENT _Pragma("omp parallel for simd schedule(static)") for (size_t i = 0; i < count; i++)

#define DEFINE_KERNELS(real)                                                                                 \
    static void run_##real(int kernel, size_t count, real *restrict out, const real *restrict x,             \
                           const real *restrict y)                                                           \
    {                                                                                                        \
        if (kernel == COPY) {                                                                                \
            EACH_ELEMENT out[i] = x[i];                                                                      \
        } else if (kernel == SCALE) {                                                                        \
            EACH_ELEMENT out[i] = SCALAR * x[i];                                                             \
        } else if (kernel == ADD) {                                                                          \
            EACH_ELEMENT out[i] = x[i] + y[i];                                                               \
        } else {                                                                                             \
            EACH_ELEMENT out[i] = x[i] + SCALAR * y[i];                                                      \
        }                                                                                                    \
    }

DEFINE_KERNELS(float)
DEFINE_KERNELS(double)

/* Whole numbers up to 2^20 that depend on the position. Every result is then exact, even in fp32. */
static double input(size_t index, int array)
{
    return (double)(1 + ((2 * index + (size_t)array + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 44));
}

static double load(const stream_arrays *arrays, const void *array, size_t index)
{
    return arrays->element_size == sizeof(float) ? ((const float *)array)[index]
                                                 : ((const double *)array)[index];
}

static void store(const stream_arrays *arrays, void *array, size_t index, double value)
{
    if (arrays->element_size == sizeof(float))
        ((float *)array)[index] = (float)value;
    else
        ((double *)array)[index] = value;
}

static void *allocate_array(sd_test *test, size_t bytes)
{
    void *array = NULL;
    if (posix_memalign(&array, 4096, bytes) != 0)
        sd_abort(test, SD_SYSTEM_ERROR, "cannot allocate an array of %zu bytes", bytes);
    return array;
}

static stream_arrays allocate(sd_test *test, size_t count, const char *dtype)
{
    if (strcmp(dtype, "fp32") != 0 && strcmp(dtype, "fp64") != 0)
        sd_abort(test, SD_CONFIG_ERROR, "config.dtype: expected fp32 or fp64, found %s", dtype);
    stream_arrays arrays = {count, strcmp(dtype, "fp32") == 0 ? sizeof(float) : sizeof(double), NULL, NULL,
                            NULL};

    double needed = 3 * (double)count * (double)arrays.element_size;
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (needed > memory)
        sd_abort(test, SD_CONFIG_ERROR,
                 "array_size %zu needs %.1f GB for three %s arrays; this machine has %.1f GB", count,
                 needed / 1e9, dtype, memory / 1e9);
    arrays.out = allocate_array(test, count * arrays.element_size);
    arrays.x = allocate_array(test, count * arrays.element_size);
    arrays.y = allocate_array(test, count * arrays.element_size);
    return arrays;
}

/* On the kernels' own schedule, so that each page lies with the thread that will use it. */
static void fill(const stream_arrays *arrays)
{
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < arrays->count; i++) {
        store(arrays, arrays->out, i, NAN);
        store(arrays, arrays->x, i, input(i, 0));
        store(arrays, arrays->y, i, input(i, 1));
    }
}

static double best_bandwidth(const stream_arrays *arrays, int kernel, size_t iterations)
{
    double best = INFINITY;
    for (size_t i = 0; i < iterations; i++) {
        double start = sd_seconds();
        if (arrays->element_size == sizeof(float))
            run_float(kernel, arrays->count, arrays->out, arrays->x, arrays->y);
        else
            run_double(kernel, arrays->count, arrays->out, arrays->x, arrays->y);
        best = fmin(best, sd_seconds() - start);
    }
    return kernels[kernel].arrays_moved * (double)(arrays->count * arrays->element_size) / best / 1e9;
}

static double expected(int kernel, size_t index)
{
    return kernels[kernel].x_factor * input(index, 0) + kernels[kernel].y_factor * input(index, 1);
}

static bool verify(sd_test *test, const stream_arrays *arrays, int kernel)
{
    size_t wrong = 0, first = SIZE_MAX;
#pragma omp parallel for schedule(static) reduction(+ : wrong) reduction(min : first)
    for (size_t i = 0; i < arrays->count; i++) {
        if (load(arrays, arrays->out, i) != expected(kernel, i)) {
            wrong++;
            first = i < first ? i : first;
        }
    }
    sd_checked(test, arrays->count);
    if (wrong)
        sd_fail(test, SD_GENERIC_ERROR,
                "%s: %zu of %zu elements are wrong; element %zu: expected %.9g, found %.9g",
                kernels[kernel].metric, wrong, arrays->count, first, expected(kernel, first),
                load(arrays, arrays->out, first));
    return !wrong;
}

static int count_threads(void)
{
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    return threads;
}

int main(int argc, char **argv)
{
    sd_test *test = sd_begin(argc, argv);
    size_t iterations = sd_config_size(test, "iterations");
    stream_arrays arrays =
        allocate(test, sd_config_size(test, "array_size"), sd_config_string(test, "dtype"));
    sd_auto char *threads = sd_format("%d", count_threads());
    sd_environment(test, "threads", threads);

    for (int kernel = 0; kernel < KERNELS; kernel++) {
        fill(&arrays);
        double bandwidth = best_bandwidth(&arrays, kernel, iterations);
        if (verify(test, &arrays, kernel))
            sd_metric(test, kernels[kernel].metric, bandwidth, "GB/s");
    }

    free(arrays.out);
    free(arrays.x);
    free(arrays.y);
    return sd_end(test);
}
