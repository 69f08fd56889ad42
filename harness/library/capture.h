/* A child's output, of which only the start and the end are kept. */
#ifndef SD_CAPTURE_H
#define SD_CAPTURE_H

#include <stddef.h>

#define SD_CAPTURE_KEEP ((size_t)512 * 1024)

typedef struct {
    size_t keep; /* bytes kept at each end */
    char *text;  /* ends with a NUL once finished, and may hold others */
    size_t length;
    size_t capacity;
    size_t dropped;
} sd_capture;

void sd_capture_add(sd_capture *capture, const char *bytes, size_t length);

/* Completes `text`, with a line in place of what was dropped. */
void sd_capture_finish(sd_capture *capture);

#endif
