/* A stretch of the recorded past, as a finite stream. One thread at a time uses it. */
#pragma once

#include "server/fanout/packet.h"
#include "server/fanout/reply_body.h"

struct clip;

struct clip_span {
    int64_t start_us, end_us;
    int64_t missing_us;      /* it was to start so much earlier */
    const char *why_missing; /* a constant text */
};

/* Takes over the list: a whole picture from no later than the start, and all that came after it,
 * in gzip encoding. NULL, with the list untouched, if memory runs out. */
struct clip *clip_new(struct packet_list *packets, struct clip_span span, bool gzip);

int64_t clip_missing_us(const struct clip *clip);

/* It can be read after the cut. Closing it frees the clip. */
struct reply_body *clip_body(struct clip *clip);

/* Puts one whole picture in place of all before the start. It is slow, so leave it to a worker. */
int clip_cut(struct clip *clip, struct account *account, struct error *err);
