/* A PNG or JPEG file of one picture, made once and shared by all who send it. */
#pragma once

#include <stdatomic.h>

#include "base/bytes.h"
#include "base/pixels.h"

struct loop_state;
struct pool;
struct shared_view;

enum file_format {
    FILE_PNG,
    FILE_BEST_PNG,
    FILE_JPEG,
    FILE_FORMAT_COUNT,
};

struct picture_file {
    atomic_int references;
    atomic_bool done; /* until then, the next three belong to a worker */
    int status;
    struct error error;
    struct bytes bytes;

    enum file_format format;
    int quality;
    uint64_t version;
    bool gray;
    struct pixels copy;
    struct stats *stats;
};

/* For the loop. Gives a reference to the file of a refreshed view, which a worker may still be
 * writing. Returns 1, or 0 if every worker of the pool is busy. */
int picture_file_of_view(struct loop_state *state, struct pool *pool, struct shared_view *view,
                         enum file_format format, int quality, struct picture_file **out,
                         struct error *err);

/* Takes the bytes of a finished file, on failure too. */
int picture_file_of_bytes(struct bytes *bytes, struct picture_file **out, struct error *err);

/* From any thread. Clears the pointer; NULL is fine. */
void picture_file_unref(struct picture_file **file);
