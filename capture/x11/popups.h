/* A window's menus and dialogs. X keeps them as windows of their own, but whoever looks at the
 * window alone, or controls it, must see them. So they are drawn over its picture. */
#pragma once

#include "capture/source.h"
#include "capture/x11/changes.h"
#include "capture/x11/visual.h"

#define POPUPS_MAX 16

struct popup {
    xcb_window_t window;
    struct rect place; /* on the screen */
    xcb_visualid_t visual;
    xcb_damage_damage_t damage;
};

/* Start it zeroed. */
struct popups {
    struct popup list[POPUPS_MAX]; /* from bottom to top */
    int count;
    bool stale; /* some window of the screen has come, gone or moved */
};

/* Whether a window is a menu, a tooltip or a dialog of `owner`, or of one of those. */
bool popup_belongs(struct x11_connection *conn, xcb_window_t window, xcb_window_t owner);

/* Finds those that reach into `place`, which is the owner's, and marks the tiles that they have
 * left or entered. */
void popups_update(struct popups *popups, struct x11_connection *conn, xcb_window_t owner,
                   struct rect place, struct tile_set *marked);

/* NULL if that damage is not one of theirs. */
const struct popup *popups_find(const struct popups *popups, xcb_damage_damage_t damage);

/* Draws them over the frame of their owner, whose `tiles` have just been fetched. */
void popups_draw(const struct popups *popups, struct x11_connection *conn,
                 const struct tile_set *tiles, struct frame *frame);

void popups_clear(struct popups *popups, struct x11_connection *conn);
