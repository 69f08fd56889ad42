/* Reads one reply as it arrives: server-sent events, or one JSON object. */
#ifndef SD_INFER_REPLY_H
#define SD_INFER_REPLY_H

#include "endpoint.h"
#include "report.h"

typedef struct {
    const endpoint *endpoint;
    infer_request *request;
    bool streamed;
    long status;

    sd_capture line, event; /* unfinished ones; `line` is the whole of a body that is no stream */
    bool after_return;      /* the last byte was a CR, whose LF may follow */
    size_t events;
    bool has_text, done;
    char *finish_reason;
} reply;

/* Returns false if there is no use in reading on. */
bool reply_take(reply *self, const char *bytes, size_t length, double now);

/* Gives the request its verdict once the transfer has ended, and frees what the reply holds. */
void reply_end(reply *self, CURLcode ending, double now);

#endif
