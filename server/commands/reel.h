/* A recording being read from a file or pipe, message by message. Its errors name the file. */
#pragma once

#include "codec/decoder.h"
#include "server/commands/output.h"

/* A zeroed struct is a closed one. */
struct reel {
    const char *name; /* for messages */
    int fd;
    struct decoder *decoder;
    bool ended; /* the decoder has been told so */
    bool is_rewound;
    uint64_t picture_count;
    struct output *copy; /* if set, it gets every byte that is read */
};

/* Borrows the path; - is standard input. Close the reel on failure too. */
int reel_open(struct reel *reel, const char *path, struct error *err);
void reel_close(struct reel *reel);

/* Returns 1 with a message, or 0 at the end. FAULT_CORRUPT if the recording is corrupt. It warns of
 * each loss that the recording tells of. */
int reel_next(struct reel *reel, struct decoded *out, struct error *err);

/* At the end: refuses a recording that held no picture, and warns of one that was cut. */
int reel_judge(const struct reel *reel, struct error *err);

/* Takes bytes past the decoder, and returns how many: 0 at the end. */
int reel_read(struct reel *reel, uint8_t *buffer, int capacity, struct error *err);

/* Starts again, in the copy if there is one. */
int reel_rewind(struct reel *reel, struct error *err);
