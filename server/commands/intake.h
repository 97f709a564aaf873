/* Takes a source's frames, one by one, through a view: every frame of a file or pipe, and every
 * change of a display, up to --fps. */
#pragma once

#include "server/scene/scene.h"
#include "server/scene/wait.h"

enum intake_event {
    INTAKE_END,   /* the source has ended, its window has closed, or the user has interrupted */
    INTAKE_FRAME, /* the view shows the next frame */
    INTAKE_IDLE,  /* a display has shown nothing new for a second, or has just gone offline */
};

struct intake {
    /* Read these freely. */
    struct scene scene;
    struct view *view;
    bool has_told_of_asking;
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

/* `cursor` is the default of --cursor. Close the intake on failure too, and do not move it. */
int intake_open(struct intake *intake, const struct settings *settings, bool cursor,
                struct error *err);
void intake_close(struct intake *intake);

/* Waits for an enum intake_event. The first is a frame: a source that has none is an error. */
int intake_next(struct intake *intake, struct error *err);

/* In place of the first frame, waits as a request does, and returns like wait_check. The view then
 * shows the picture that was judged. With --stable, a file plays in real time. */
int intake_wait(struct intake *intake, const struct wait_options *terms, struct error *err);

/* Shows the frames and seconds so far on a terminal. */
void intake_show_progress(const struct intake *intake, const char *remark);
