/* X's selections: those that we own and serve to other programs, and the reading of theirs. */
#pragma once

#include "input/x11/client.h"

#define MAX_TRANSFERS 8

/* A long text on its way, piece by piece. */
struct transfer {
    xcb_window_t window; /* XCB_NONE for a free place */
    xcb_atom_t property, type;
    struct bytes text;
    size_t sent_bytes;
};

/* A zeroed struct selection_owner nothing. */
struct selection_owner {
    struct bytes texts[SELECTION_COUNT];
    xcb_timestamp_t times[SELECTION_COUNT]; /* when each became ours */
    struct transfer transfers[MAX_TRANSFERS];
    unsigned transfer_count; /* of all so far: a new one takes the place of the oldest */
};

xcb_atom_t selection_atom(const struct x11_client *client, enum selection selection);

/* The server tells its time only in events. 0 if it does not. */
xcb_timestamp_t server_time(struct x11_client *client);

/* It copies the text. */
int selection_owner_set_text(struct selection_owner *owner, enum selection selection,
                             const struct bytes *text, struct error *err);
/* X ignores the claim if another was made later than `time`. */
void selection_owner_claim(struct selection_owner *owner, struct x11_client *client,
                           enum selection selection, xcb_timestamp_t time);
/* Both of those, as of now. */
int selection_owner_write(struct selection_owner *owner, struct x11_client *client,
                          enum selection selection, const struct bytes *text, struct error *err);
void selection_owner_observe(struct selection_owner *owner, struct x11_client *client,
                             const xcb_generic_event_t *event);
void selection_owner_free(struct selection_owner *owner);

/* Fetches a selection's text from its owner into `out`, which is empty, as UTF-8.
 * FAULT_TIMEOUT if the owner does not answer,
 * FAULT_BODY_TOO_LARGE if it is too long, and as for clipboard_decode. */
int selection_read(struct x11_client *client, xcb_atom_t selection, struct bytes *out,
                   struct error *err);

/* Makes text that is put on the clipboard the primary selection too, which is what terminals paste.
 * GTK, Tk and Swing unselect their text when they lose that selection, and a paste would then
 * replace nothing. So while a program has it, we take it only when it is about to be pasted.
 * A zeroed struct has no text. */
struct primary_selection {
    xcb_timestamp_t changed_time; /* of the last claim by anyone, or else of our connecting */
    xcb_timestamp_t
        text_time; /* of our text; 0 if there is none, or a program has selected since */
};

/* Comes before any input on a new connection. */
void primary_connect(struct primary_selection *primary, struct x11_client *client);
void primary_observe(struct primary_selection *primary, struct x11_client *client,
                     const xcb_generic_event_t *event);

/* It copies the text. */
int primary_offer(struct primary_selection *primary, struct selection_owner *owner,
                  struct x11_client *client, const struct bytes *text, struct error *err);

/* These come just before the press. */
void primary_before_middle_button(struct primary_selection *primary, struct selection_owner *owner,
                                  struct x11_client *client);
void primary_before_insert_key(struct primary_selection *primary, struct selection_owner *owner,
                               struct x11_client *client);
