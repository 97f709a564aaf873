/* Reads a display's accessibility tree (AT-SPI), on a thread of its own. No call waits.
 *
 * It keeps what it has read, and asks again only for what an event or a change of pixels has put in
 * doubt: toolkits send no event when something moves or scrolls. So a reading has two tasks, and
 * the caller looks at the screen between them. */
#pragma once

#include "base/tiles.h"
#include "capture/atspi/elements.h"
#include "capture/display_address.h"
#include "capture/window.h"

struct accessibility;

/* The screen, as it was after accessibility_sync. */
struct screen_report {
    struct window *windows; /* those that are shown, from bottom to top; from malloc */
    int window_count;
    bool has_places;
    struct tile_set damage; /* since the last report. Its size is the screen's. */
    int64_t changed_us;     /* no pixel has changed since */
};

void screen_report_release(struct screen_report *report);

/* It signals the eventfd `done_fd` after each task. `display` must outlive it. */
int accessibility_start(struct accessibility **out, const struct display_address *display,
                        int done_fd, struct error *err);
/* NULL is fine. */
void accessibility_stop(struct accessibility *accessibility);

/* Begins a round trip to each program. After it, the program has drawn what it had laid out, and
 * its events are here. */
void accessibility_sync(struct accessibility *accessibility);
/* Begins to make a tree. It takes what `screen` holds. */
void accessibility_read(struct accessibility *accessibility, struct screen_report *screen);

/* FAULT_PENDING while a task lasts; then how it has ended. After accessibility_read, *tree is the
 * caller's. */
int accessibility_result(struct accessibility *accessibility, struct element_tree **tree,
                         struct error *err);
