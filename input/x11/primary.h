/* Makes text that is put on the clipboard the primary selection too, which is what terminals paste.
 * GTK, Tk and Swing unselect their text when they lose that selection, and a paste would then
 * replace nothing. So while a program has it, we take it only when it is about to be pasted. */
#pragma once

#include "input/x11/offer.h"

/* A zeroed struct has no text. */
struct primary {
    xcb_timestamp_t changed_time; /* of the last claim by anyone, or else of our connecting */
    xcb_timestamp_t
        offered_time; /* of our text; 0 if there is none, or a program has selected since */
};

/* Comes before any input on a new connection. */
void primary_connect(struct primary *primary, struct session *session);
void primary_observe(struct primary *primary, struct session *session,
                     const xcb_generic_event_t *event);

/* It copies the text. */
int primary_offer(struct primary *primary, struct offers *offers, struct session *session,
                  const struct bytes *text, struct error *err);

/* These come just before the press. */
void primary_before_middle_button(struct primary *primary, struct offers *offers,
                                  struct session *session);
void primary_before_insert_key(struct primary *primary, struct offers *offers,
                               struct session *session);
