/* Gzips messages one by one, so that any series of them can follow one gzip header. */
#pragma once

#include "codec/message.h"

#define GZIP_HEADER_BYTES 10
#define GZIP_TRAILER_BYTES 10

extern const uint8_t gzip_header[GZIP_HEADER_BYTES];

/* Working memory, for one thread at a time. */
struct gzipper;

int gzipper_new(struct gzipper **out, struct error *err);
/* For one file, which has all its messages in order. Small ones then refer to those before. */
int gzipper_new_for_file(struct gzipper **out, struct error *err);
void gzipper_free(struct gzipper *gzipper);

/* Appends deflate blocks that end on a byte, are not final and, but for a file's, refer to
 * nothing before them. */
int gzip_message(struct gzipper *gzipper, struct message message, struct bytes *out,
                 struct error *err);

/* The same for a message of a few bytes, which it leaves as it is. It writes so many more. */
#define GZIP_STORED_BYTES 5
void gzip_store(struct message message, uint8_t *out);

/* What a finite stream needs for its trailer. A zeroed struct stands for no bytes. */
struct gzip_sum {
    uint32_t crc;
    uint64_t size;
};

struct gzip_sum gzip_sum_of(struct message message);
struct gzip_sum gzip_sum_join(struct gzip_sum first, struct gzip_sum second);
void gzip_trailer(struct gzip_sum sum, uint8_t out[GZIP_TRAILER_BYTES]);
