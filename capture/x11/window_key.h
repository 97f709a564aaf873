/* X gives a closed window's id to the next one, so a window also gets a random key. That is kept in
 * a property of the window: it goes with the window, and outlives a restart of tilecast. */
#pragma once

#include "capture/source.h"
#include "capture/x11/link.h"

/* Makes the key if need be. It is empty if there is no such window. */
void window_key_get(struct link *link, xcb_atom_t property, xcb_window_t window,
                    char key[WINDOW_KEY_SIZE]);

xcb_atom_t window_key_property(struct link *link);
