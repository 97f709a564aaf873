/* Fetches a selection's text from the program that owns it. */
#pragma once

#include "input/x11/session.h"

/* Fills `out`, which is empty, with UTF-8. FAULT_TIMEOUT if the owner does not answer,
 * FAULT_BODY_TOO_LARGE if it is too long, and as for clipboard_decode. */
int paste_read(struct session *session, xcb_atom_t selection, struct bytes *out, struct error *err);
