/* One thing that is captured, the screen or a window, and where its pixels are to be found. */
#pragma once

#include "capture/x11/changes.h"
#include "capture/x11/popups.h"
#include "capture/x11/screen.h"
#include "capture/x11/visual.h"

struct capture_target {
    struct capture_target *next;
    struct confinement wanted; /* all empty for the whole screen */
    struct monitor monitor;    /* the wanted one, as it was last found */

    bool stale;  /* an event says that what follows is out of date */
    bool closed; /* for good, since its id may pass to another window */
    int problem; /* 0 if it can be grabbed; else a fault, with the reason in `why` */
    struct error why;
    bool unreported; /* no grab has returned that problem yet */

    xcb_drawable_t drawable;
    struct rect area;  /* in the drawable */
    struct rect place; /* on the screen */
    struct visual visual;
    struct changes changes;

    /* Of a window: */
    bool existed;
    xcb_window_t parent;
    xcb_pixmap_t pixmap;               /* names the pixels that Composite keeps for it */
    struct rect inside;                /* its place in those */
    xcb_damage_damage_t screen_damage; /* its damage again, for the screen's sake */
    bool refilled, reshaped; /* the pixmap may hold others' pixels, until target_clear_pixmap */
    bool uncovered;          /* its program has been asked to paint what was hidden until now */
    bool pointer_taken;      /* the pointer is elsewhere, or another window has grabbed it */
    struct repaint repaint;
    struct popups popups; /* none for a confined source */
};

/* Brings a stale target up to date, with all its tiles marked. The screen must be up to date.
 * With `alone`, no other window's pixels may stand in for those of a window. */
void target_update(struct capture_target *target, struct x11_connection *conn,
                   const struct x11_screen *screen, bool alone);

/* Like source_locate, for a window. The target need not be up to date. */
int target_locate(const struct capture_target *target, struct x11_connection *conn,
                  const struct x11_screen *screen, struct rect *place, struct error *err);

static inline bool target_needs_clearing(const struct capture_target *target)
{
    return target->pixmap && (target->refilled || target->reshaped);
}

/* Blackens what is not the window's own. It must be up to date, with no event untaken. Unless it is
 * `alone`, it may keep what the screen shows in its place. Returns what its program must paint.
 * `is_new` says that the window was redirected within the present grab of the server. */
struct rect target_clear_pixmap(struct capture_target *target, struct x11_connection *conn,
                                bool alone, bool is_new);

/* Whether the screen lacks some of the window, or has another in its place. */
bool target_is_covered(const struct capture_target *target, struct x11_connection *conn);

void target_close(struct capture_target *target);

/* Gives back what it holds on the server. */
void target_detach(struct capture_target *target, struct x11_connection *conn);
void target_free(struct capture_target *target);
