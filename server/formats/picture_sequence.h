/* Where decoded pictures go: one file, numbered files, or standard output. */
#pragma once

#include "server/api/text.h"
#include "server/formats/canvas.h"
#include "server/formats/picture_format.h"
#include "server/formats/recording_reader.h"

struct picture_sequence {
    bool takes_all; /* else its one file is for the final picture */
    uint64_t count; /* of pictures written */

    const char *path;
    struct span number; /* the %04d in the path; empty if there is none */
    int digits;
    struct picture_format format;
    struct bytes file;
};

/* Borrows from the settings, and creates nothing yet. FAULT_INVALID for a bad -o. */
int picture_sequence_init(struct picture_sequence *sequence, const struct settings *settings,
                          struct error *err);
void picture_sequence_release(struct picture_sequence *sequence);

/* Writes a picture in host memory `copies` times. */
int picture_sequence_write(struct picture_sequence *sequence, struct engine *engine,
                           const struct pixels *picture, uint64_t copies, struct error *err);

/* Turns pictures that come at any time and of any size into frames of one rate, and of the first
 * one's size. Each picture starts at the frame nearest its time.
 * Start it as {.sequence = sequence, .fps = fps, .canvas.engine = engine}. */
struct constant_rate {
    struct picture_sequence *sequence;
    double fps;
    struct canvas canvas;
    struct playhead playhead;
};

void constant_rate_release(struct constant_rate *rate);

/* Writes the frames before the message. From then on it shows `picture`, unless that is NULL. */
int constant_rate_advance(struct constant_rate *rate, const struct decoded *message,
                          const struct pixels *picture, struct error *err);

/* Writes the frame of the last time given. */
int constant_rate_finish(struct constant_rate *rate, struct error *err);
