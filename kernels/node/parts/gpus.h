/* The node's GPUs as NVML sees them, numbered as by nvidia-smi. A reading that cannot be had is NaN. */
#ifndef SD_GPUS_H
#define SD_GPUS_H

#include "nvml_api.h"
#include "readings.h"

#define SD_NVML_MEMBER(name, ...) unsigned (*name)(__VA_ARGS__);
extern struct sd_nvml {
    SD_NVML_FUNCTIONS(SD_NVML_MEMBER, struct sd_nvml_pci, struct sd_nvml_field, struct sd_nvml_event)
} sd_nvml;

/* A function that this driver lacks is one more error. */
#define NVML(name, ...) (sd_nvml.name ? sd_nvml.name(__VA_ARGS__) : (unsigned)SD_NVML_FUNCTION_NOT_FOUND)

typedef struct {
    int index;
    sd_nvml_device handle;
    char bus[32]; /* as sd_device_info has it */
    json_t *description;
} gpu;

enum { MOST_GPUS = 64 };

typedef struct {
    gpu list[MOST_GPUS];
    int count;
} gpus;

/* Returns why NVML cannot be used, to be freed, or NULL. A GPU that does not answer fails the test. */
char *find_gpus(sd_test *test, gpus *found);

/* Also lists them in the result. Without any, the driver ends as `not_run`. */
void open_gpus(sd_test *test, gpus *found);

double read_unsigned(unsigned (*function)(sd_nvml_device, unsigned *), const gpu *self);
double read_temperature(const gpu *self);
double read_watts(const gpu *self);
double read_field(const gpu *self, unsigned field, unsigned link);

/* The bits of why its clocks are held down. */
double read_clock_reasons(const gpu *self);

/* Reports how many of those reasons are unhealthy, and names them. */
void report_throttling(sd_test *test, const char *metric, int index, double reasons);

#endif
