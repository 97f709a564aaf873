/* Makes sure that input which is meant for one window goes there. Its menus and its dialogs count
 * as the window. */
#pragma once

#include "input/x11/session.h"

/* As a seat's `aim`. With XCB_NONE it does nothing. */
int focus_aim(struct session *session, xcb_window_t window, enum device device, struct error *err);
