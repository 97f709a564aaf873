/* A stretch of the recorded past, as a finite stream. One thread at a time uses it. */
#pragma once

#include <sys/types.h>

#include "server/loop/packet.h"

struct clip;

/* Takes over the list: a whole picture from no later than `start_us`, and all that came after it,
 * in gzip form. NULL, with the list untouched, if memory runs out. */
struct clip *clip_new(struct packet_list *packets, int64_t start_us, int64_t end_us, bool gzip);
/* NULL is fine. */
void clip_free(struct clip *clip);

/* Puts one whole picture in place of all before the start. It is slow, so leave it to a worker. */
int clip_cut(struct clip *clip, struct error *err);

/* After the cut. Returns a count of bytes above 0, or -1 at the end. */
ssize_t clip_read(struct clip *clip, uint8_t *buffer, size_t capacity);
