/* Writes the server's default view to a file, on a thread of its own: every picture that is
 * captured, and every mark. While the disk is behind, the server captures less often. With
 * `bitrate_kbps` in the settings, video regions are lossy and frames may be dropped. */
#pragma once

#include "server/formats/recording_writer.h"
#include "server/loop/loop.h"

struct recorder;

struct recorder_options {
    /* Borrowed until the server is joined. See formats/live_recording.h for how to open and keep
     * one. */
    struct recording_writer *writer;
    /* Called at most once, from a thread of the server, if the recording will not be whole. The
     * server goes on without it. */
    void (*on_failure)(void *context, const struct error *why);
    void *context;
};

/* Fails if the source has no picture. */
int recorder_start(struct recorder **out, struct recorder_options options,
                   const struct settings *settings, struct loop *loop, struct error *err);

/* Before the loop stops: adds all that has been drawn until now, whatever --fps says. */
void recorder_grab_last_picture(struct recorder *recorder);

/* After the loop is joined: writes the rest, and frees the recorder. NULL is fine. `cause` is
 * the error that ended the loop, or NULL. */
void recorder_finish(struct recorder *recorder, const struct error *cause);
