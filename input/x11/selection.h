/* X's selections: those that we own and serve to other programs, and the reading of theirs. */
#pragma once

#include "input/x11/client.h"

#define MAX_TRANSFERS 8

/* A zeroed struct, given its client, owns nothing. */
struct selection_owner {
    struct x11_client *client;
    struct clipboard_content contents[SELECTION_COUNT];
    xcb_timestamp_t times[SELECTION_COUNT]; /* when each became ours */
    xcb_timestamp_t primary_changed_time;   /* of the last claim by anyone, or of our connecting */
    xcb_timestamp_t primary_offered_time;   /* 0 once a program has selected something since */
    /* Large contents on their way, piece by piece. A new one takes the place of the oldest. */
    struct transfer {
        xcb_window_t window; /* XCB_NONE for a free place */
        xcb_atom_t property, type;
        struct bytes data;
        size_t sent_bytes;
    } transfers[MAX_TRANSFERS];
    unsigned transfer_count;
};

/* Comes before any input on a new connection. */
void selection_owner_connect(struct selection_owner *owner);
void selection_owner_observe(struct selection_owner *owner, const xcb_generic_event_t *event);
void selection_owner_free(struct selection_owner *owner);

/* As a seat's write_selection and offer_primary. */
int selection_write(struct selection_owner *owner, enum selection selection,
                    const struct clipboard_content *content, struct error *err);
int selection_offer_primary(struct selection_owner *owner, const struct clipboard_content *content,
                            struct error *err);

/* Takes the primary selection if the middle button, or else Insert, is about to paste ours. */
void selection_before_paste(struct selection_owner *owner, bool is_middle_button);

/* As a seat's read_selection. FAULT_TIMEOUT if the owner does not answer, FAULT_BODY_TOO_LARGE if
 * the content is too large, and as for clipboard_decode. */
int selection_read(struct x11_client *client, enum selection selection,
                   struct clipboard_content *out, struct error *err);

static inline xcb_atom_t selection_atom(const struct x11_client *client, enum selection selection)
{
    return selection == SELECTION_PRIMARY ? XCB_ATOM_PRIMARY : client->atoms[ATOM_CLIPBOARD];
}
