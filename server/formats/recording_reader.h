/* A recording being read from a file or pipe, message by message. Its errors name the file. */
#pragma once

#include "codec/decoder.h"
#include "server/formats/output_file.h"

/* A zeroed struct is a closed one. */
struct recording_reader {
    const char *name; /* for messages */
    int fd;
    struct decoder *decoder;
    bool ended; /* the decoder has been told so */
    bool is_rewound;
    uint64_t picture_count;
    struct output_file *copy; /* if set, it gets every byte that is read */
};

/* Borrows the path; - is standard input. Close the reader on failure too. */
int recording_reader_open(struct recording_reader *reader, const char *path, struct error *err);
void recording_reader_close(struct recording_reader *reader);

/* Returns 1 with a message, or 0 at the end. FAULT_CORRUPT if the recording is corrupt. It warns of
 * each loss that the recording tells of. */
int recording_reader_next(struct recording_reader *reader, struct decoded *out, struct error *err);

/* At the end: refuses a recording that held no picture, and warns of one that was cut. */
int recording_reader_check_end(const struct recording_reader *reader, struct error *err);

/* Takes bytes past the decoder, and returns how many: 0 at the end. */
int recording_reader_read(struct recording_reader *reader, uint8_t *buffer, int capacity,
                          struct error *err);

/* Starts again, in the copy if there is one. */
int recording_reader_rewind(struct recording_reader *reader, struct error *err);

/* A zeroed struct stands at the start. */
struct playhead {
    bool started;
    int64_t last_time_us, elapsed_us;
};

/* Returns how far into the recording the message lies. Only a mark leaves the playhead still. */
int64_t playhead_follow(struct playhead *playhead, const struct decoded *message);
