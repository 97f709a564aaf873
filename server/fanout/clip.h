/* A stretch of the recorded past, as a finite stream. One thread at a time uses it. */
#pragma once

#include "server/fanout/outlet.h"
#include "server/fanout/packet.h"

struct clip;

/* Takes over the list: a whole picture from no later than `start_us`, and all that came after it,
 * in gzip form. NULL, with the list untouched, if memory runs out. */
struct clip *clip_new(struct packet_list *packets, int64_t start_us, int64_t end_us, bool gzip);

/* It can be read after the cut. Closing it frees the clip. */
struct outlet *clip_outlet(struct clip *clip);

/* Puts one whole picture in place of all before the start. It is slow, so leave it to a worker. */
int clip_cut(struct clip *clip, struct account *account, struct error *err);
