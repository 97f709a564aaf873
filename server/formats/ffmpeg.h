/* Runs the ffmpeg that is on the user's PATH. Its own complaints go to standard error. */
#pragma once

#include <sys/types.h>

#include "server/formats/output_file.h"

/* What its arguments call the two files of ffmpeg_start. Their real names could be taken for
 * options or protocols. */
#define FFMPEG_SIDE_INPUT "/dev/fd/3"
#define FFMPEG_RESULT "/dev/fd/4"

/* Where builds and releases differ. The texts are arguments, with spaces between. */
struct ffmpeg_abilities {
    const char *h264_encoder;
    const char *rate_mode_option;
};

/* Fails if there is no ffmpeg, or none that can write H.264. */
int ffmpeg_probe(struct ffmpeg_abilities *out, struct error *err);

struct ffmpeg {
    pid_t pid;
    struct output_file input; /* its standard input */
};

/* Spaces part the arguments. It borrows the descriptors. */
int ffmpeg_start(struct ffmpeg *ffmpeg, const char *arguments, int side_input_fd, int result_fd,
                 struct error *err);

/* Ends its input and waits for it. `status` says how the feeding went, and is returned unless
 * ffmpeg was at fault. */
int ffmpeg_finish(struct ffmpeg *ffmpeg, int status, struct error *err);
