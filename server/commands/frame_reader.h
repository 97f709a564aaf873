/* Takes a source's frames, one by one, through a view: every frame of a file or pipe, and every
 * change of a display, up to --fps. */
#pragma once

#include "server/scene/wait.h"

enum frame_event {
    FRAME_END,  /* the source has ended, its window has closed, or the user has interrupted */
    FRAME_NEW,  /* the view shows the next frame */
    FRAME_IDLE, /* a display has shown nothing new for a second, or has just gone offline */
};

struct frame_reader {
    /* Read these freely. */
    struct scene scene;
    struct view *view;
    bool logged_asking;
    bool offline;
    uint64_t frame_count;
    int64_t first_time_us, time_us; /* of the first event and of the last */

    struct scheduler scheduler;
    struct budget budget;
    struct shared_view *shared_view;
    uint64_t taken_frames, taken_version; /* the surface's and the view's, at the last frame */
    int interruption_fd;
    int64_t opened_us;
};

/* `cursor` is the default of --cursor. Close the reader on failure too, and do not move it. */
int frame_reader_open(struct frame_reader *reader, const struct settings *settings, bool cursor,
                      struct error *err);
void frame_reader_close(struct frame_reader *reader);

/* Waits for an enum frame_event. The first is a frame: a source that has none is an error. */
int frame_reader_next(struct frame_reader *reader, struct error *err);

/* In place of the first frame, waits as the settings say, and returns like wait_check. The view
 * then shows the picture that ended the wait. With --stable, a file plays in real time. */
int frame_reader_wait(struct frame_reader *reader, struct error *err);

/* Shows the frames and seconds so far on a terminal. */
void frame_reader_show_progress(const struct frame_reader *reader, const char *remark);
