/* Fetches a selection's text from the program that owns it. */
#pragma once

#include "input/x11/session.h"

/* Appends UTF-8 to `out`. -ETIME if the owner does not answer, -EMSGSIZE if it is too long. */
int paste_read(struct session *session, xcb_atom_t selection, struct bytes *out, struct error *err);
