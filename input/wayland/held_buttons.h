/* wlroots lets go of a dead client's keys, but not of its buttons. So those that are down are noted
 * in a file in $XDG_RUNTIME_DIR, for the next server to release. */
#pragma once

#include "input/batch.h"

/* -1 if the file cannot be opened, which the other calls take too. */
int held_buttons_open(const char *display);

void held_buttons_note(int fd, enum button button, bool down);

/* Whether a server that no longer runs has left it down. */
bool held_buttons_is_abandoned(int fd, enum button button);
