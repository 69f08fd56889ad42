/* From times to metrics. Each device has its own figure, and a metric's `value` is that of the worst one. */
#ifndef SD_FIGURES_H
#define SD_FIGURES_H

#include "device.h"

typedef struct {
    double best, median, mean;
    double spread; /* the standard deviation, in percent of the mean */
} sd_timing;

/* Sorts `seconds`. */
sd_timing sd_summarize(double *seconds, size_t count);

typedef struct {
    double value, best, median, spread;
    const char *unit;
    bool lower_is_better;
} sd_figure;

/* GB/s, whose value is the best; TFLOPS and times, whose value is the median. */
sd_figure sd_bandwidth(sd_timing timing, double bytes);
sd_figure sd_tflops(sd_timing timing, double operations);
sd_figure sd_milliseconds(sd_timing timing);
sd_figure sd_microseconds(sd_timing timing);

/* A figure that belongs to no single device. Both return the metric, as sd_metric does. */
json_t *sd_report_whole(sd_test *test, const char *name, sd_figure figure);

/* `peer` is the other end of a link, or NULL. */
json_t *sd_report(const sd_device *device, const sd_device *peer, const char *name, sd_figure figure);

/* Bandwidth by size on one device, as it is measured. */
enum { SD_MOST_SIZES = 64 };
typedef struct {
    size_t count;
    double bytes[SD_MOST_SIZES];
    sd_figure figures[SD_MOST_SIZES], peak;
} sd_sweep;

void sd_sweep_add(sd_sweep *sweep, size_t bytes, sd_figure figure);

/* Reports the peak with its series, which has a column for the device if the driver measures several. */
void sd_report_sweep(const sd_device *device, bool several, const char *name, const sd_sweep *sweep);

#endif
