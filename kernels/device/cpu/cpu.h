/* The parts of the CPU's back end. */
#ifndef SD_CPU_H
#define SD_CPU_H

#include "../arithmetic.h"

enum { CACHED_STORES, STREAMING_STORES, CPU_VARIANTS };

/* Below this many bytes, waking the other threads costs more than they save. */
enum { PARALLEL_BYTES = 65536 };

/* Calls `body` once on each thread, with its share of `count` items. A share starts at a multiple of
 * `granule`, and is the same in every call, so that a page lies with the thread that first touched it. */
typedef void cpu_body(const sd_launch *work, size_t first, size_t last);
void cpu_share(cpu_body *body, const sd_launch *work, size_t count, size_t granule, bool parallel);
size_t cpu_threads(void);

/* The widest vector instructions of this processor that the kernels have been compiled for. */
typedef struct {
    const char *name;
    cpu_body *stream[2]; /* for SD_FP64 and SD_FP32 */
    cpu_body *read;
} cpu_vectors;
const cpu_vectors *cpu_widest_vectors(void);

void cpu_operator(const sd_launch *work);

/* Between fp32 and one of fp32, fp16 and bf16. */
void cpu_widen(sd_dtype type, const void *array, size_t first, size_t count, float *numbers);
void cpu_narrow(sd_dtype type, void *array, size_t first, size_t count, const float *numbers);

#endif
