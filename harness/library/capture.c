#include "capture.h"
#include "text.h"

#include <string.h>

static void reserve(sd_capture *capture, size_t extra)
{
    if (capture->length + extra < capture->capacity)
        return;
    capture->capacity = 2 * (capture->length + extra) + 1;
    capture->text = sd_allocated(realloc(capture->text, capture->capacity));
}

static void drop_middle(sd_capture *capture)
{
    size_t keep = capture->keep;
    memmove(capture->text + keep, capture->text + capture->length - keep, keep);
    capture->dropped += capture->length - 2 * keep;
    capture->length = 2 * keep;
}

void sd_capture_add(sd_capture *capture, const char *bytes, size_t length)
{
    reserve(capture, length);
    memcpy(capture->text + capture->length, bytes, length);
    capture->length += length;
    if (capture->length / 4 > capture->keep)
        drop_middle(capture);
}

void sd_capture_finish(sd_capture *capture)
{
    if (capture->length > 2 * capture->keep)
        drop_middle(capture);
    if (capture->dropped) {
        sd_auto char *notice = sd_format("\n[%zu bytes of output dropped]\n", capture->dropped);
        size_t length = strlen(notice);
        reserve(capture, length);
        memmove(capture->text + capture->keep + length, capture->text + capture->keep, capture->keep);
        memcpy(capture->text + capture->keep, notice, length);
        capture->length += length;
    }
    reserve(capture, 0);
    capture->text[capture->length] = '\0';
}
