/* The tiles of one picture that may have changed since it was last grabbed.
 *
 * Damage events carry their rectangles, so no round trip is spent on asking for them. The server
 * reports each pixel once until changes_take clears its record, just ahead of the grab: what is
 * drawn later is reported anew. A slow sweep marks every tile in turn, for what goes unreported. */
#pragma once

#include <xcb/damage.h>

#include "base/tiles.h"
#include "capture/x11/connection.h"

/* Start it zeroed. */
struct changes {
    xcb_damage_damage_t damage; /* 0 without the extension */
    int origin_x, origin_y;     /* of the picture, in the watched window */
    struct tile_set marked, taken;
    bool taking;              /* between changes_take and changes_missed */
    unsigned cleared_by;      /* the request that last cleared the server's record */
    struct tile_set late;     /* drawn before that request, and heard of after it was sent */
    struct tile_set consumed; /* of the taken ones, those that the band consumer has had */
    int64_t sweep_due_us;
    int sweep_slice;
};

/* A record of a window's damage, on the server. 0 without the extension. */
xcb_damage_damage_t changes_new_damage(struct x11_connection *conn, xcb_window_t window);

void changes_watch(struct changes *changes, struct x11_connection *conn, xcb_window_t window);
void changes_unwatch(struct changes *changes, struct x11_connection *conn);
void changes_free(struct changes *changes);

/* Starts on `area` of the watched window, with every tile marked. */
int changes_reset(struct changes *changes, struct rect area, struct error *err);

/* `sequence` is the event's. */
void changes_note(struct changes *changes, xcb_rectangle_t damaged, unsigned sequence);

/* Marks what is due by now. Without Damage that is everything, up to `fps` times a second. */
void changes_sweep(struct changes *changes, double fps);

/* Leaves no tile marked, here or on the server. */
void changes_clear(struct changes *changes, struct x11_connection *conn);

/* Clears them, and gives those that were marked. Grab these, note the events that came with the
 * reply, and then call changes_missed. */
const struct tile_set *changes_take(struct changes *changes, struct x11_connection *conn);

/* A program's first stroke wakes us while X is still drawing the rest. This adds the rest to the
 * taken tiles, so that the frame is not torn, and gives the tiles to grab for that, or NULL. They
 * include all taken tiles of their rows, since a grab spoils the rest of a row. */
const struct tile_set *changes_missed(struct changes *changes);

/* After that, takes the consumed tiles out of the taken ones, unless they were grabbed again. */
void changes_drop_consumed(struct changes *changes);

/* The server keeps nothing of a covered window until it is redirected. Its program then paints the
 * missing part, and a first picture taken before that would have a hole. This waits for that. A
 * zeroed struct awaits nothing. */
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
                  struct x11_connection *conn, struct error *err);

/* Takes in a part of the window's damage. */
void repaint_note(struct repaint *repaint, struct rect damaged);

/* Call it after taking in events, while it is awaited. */
void repaint_follow(struct repaint *repaint, struct changes *changes, struct x11_connection *conn);

/* Whether the program has had its time and drawn nothing. It is still awaited. */
static inline bool repaint_is_overdue(const struct repaint *repaint)
{
    return repaint->due_us == INT64_MAX;
}

/* Awaits nothing more, and marks every tile. */
void repaint_end(struct repaint *repaint, struct changes *changes);
