/* Runs the ffmpeg that is on the user's PATH. Its own errors go to standard error. The process
 * must ignore SIGPIPE, and must not ignore SIGCHLD. */
#pragma once

#include <sys/types.h>

#include "server/formats/output_file.h"

/* Builds and releases differ, so these ask ffmpeg for the arguments that suit it. The first fails
 * if there is no ffmpeg, or none that can write H.264. */
int ffmpeg_choose_encoder(const char **out, struct error *err);
int ffmpeg_choose_rate_option(const char **out, struct error *err);

struct ffmpeg {
    pid_t pid;
    struct output_file input; /* its standard input */
};

/* Spaces separate the arguments. These call the two files /dev/fd/N, since their real names could
 * be taken for options or protocols. It borrows the descriptors. */
int ffmpeg_start(struct ffmpeg *ffmpeg, const char *arguments, int side_input_fd, int result_fd,
                 struct error *err);

/* Ends its input and waits for it. `status` says how the feeding went, and is returned unless
 * ffmpeg was at fault. */
int ffmpeg_finish(struct ffmpeg *ffmpeg, int status, struct error *err);
