#ifndef SD_GPU_KERNELS_H
#define SD_GPU_KERNELS_H

#include "vendor.h"

enum { GPU_VARIANTS = 5, READ_THREADS = 256 };

const char *gpu_launch(sd_queue *queue, const sd_launch *work);

#endif
