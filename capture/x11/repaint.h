/* The server keeps nothing of a covered window until it is redirected. Its program then paints the
 * missing part, and a first picture taken before that would have a hole. */
#pragma once

#include "capture/x11/changes.h"

/* A zeroed struct awaits nothing. */
struct repaint {
    int64_t due_us; /* when to call repaint_follow again; 0 unless it is awaited */
    int64_t asked_us;
    int64_t drawn_us;   /* when the program last drew anything since then, or 0 */
    int64_t painted_us; /* when `unpainted` last shrank, or 0 */
    struct rect area;   /* in the window */
    struct tile_set unpainted;
};

/* The program has been asked to paint `area`. All events until now must have been taken. */
int repaint_await(struct repaint *repaint, struct rect area, struct changes *changes,
                  struct link *link, struct error *err);

/* Takes in a part of the window's damage. */
void repaint_note(struct repaint *repaint, struct rect damaged);

/* Call it after taking in events, while it is awaited. */
void repaint_follow(struct repaint *repaint, struct changes *changes, struct link *link);

/* Whether the program has had its time and drawn nothing. It is still awaited. */
static inline bool repaint_is_overdue(const struct repaint *repaint)
{
    return repaint->due_us == INT64_MAX;
}

/* Awaits nothing more, and marks every tile. */
void repaint_end(struct repaint *repaint, struct changes *changes);
