/* What is captured and controlled: a source of pictures, a seat for input, windows, and their
 * programs. A file or a pipe is a display with a source alone. One thread uses it. */
#pragma once

#include "capture/programs/activity.h"
#include "input/launcher.h"
#include "input/seat_thread.h"
#include "server/api/parameters.h"
#include "server/resources/notices.h"

struct display {
    struct source *source;
    struct seat_thread *seat;  /* NULL unless it is controlled */
    struct launcher *launcher; /* NULL unless its seat may start programs */
    struct activity *programs; /* made by display_programs */
};

/* It has a seat if the options ask for control and the source is no file. That signals the eventfd
 * `done_fd` after each task, and posts each change of the clipboard to `notices`, which may be
 * NULL. Start it zeroed, and close it after a failure too. */
int display_open(struct display *display, const struct source_options *options,
                 struct notices *notices, int done_fd, struct error *err);
void display_close(struct display *display);

/* Cuts short the running task, and releases held keys and buttons. */
void display_close_seat(struct display *display);

/* NULL for a file, or if memory runs out. */
struct activity *display_programs(struct display *display);

/* Whether display_find_window takes a round trip. */
static inline bool display_must_search(const struct view_params *params)
{
    return params->title[0] || params->window_key[0];
}

/* The window that a view is of, or SOURCE_ROOT. FAULT_NO_WINDOW if none has that title or key. */
int display_find_window(struct display *display, const struct view_params *params, uint32_t *out,
                        struct error *err);

/* Narrows `area`, the bounds of a picture, to the view's monitor, and finds the view in that. */
int display_resolve_view(struct display *display, const struct view_params *params,
                         struct rect *area, struct view_geometry *out, struct error *err);

/* Where a view of that window lies on the screen now. It reads no pixels. */
int display_locate_view(struct display *display, uint32_t window, const struct view_params *params,
                        struct batch_view *out, struct error *err);
