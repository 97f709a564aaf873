/* The selections that we own, and the pasting of them into other programs. */
#pragma once

#include "input/x11/session.h"

#define MAX_TRANSFERS 8

/* A long text on its way, piece by piece. */
struct transfer {
    xcb_window_t window; /* XCB_NONE for a free place */
    xcb_atom_t property, type;
    struct bytes text;
    size_t sent_bytes;
};

/* A zeroed struct offers nothing. */
struct offers {
    struct bytes texts[SELECTION_COUNT];
    xcb_timestamp_t times[SELECTION_COUNT]; /* when each became ours */
    struct transfer transfers[MAX_TRANSFERS];
    unsigned transfer_count; /* of all so far: a new one takes the place of the oldest */
};

xcb_atom_t selection_atom(const struct session *session, enum selection selection);

/* The server tells its time only in events. 0 if it does not. */
xcb_timestamp_t server_time(struct session *session);

/* It copies the text. */
int offers_set_text(struct offers *offers, enum selection selection, const struct bytes *text,
                    struct error *err);
/* X ignores the claim if another was made later than `time`. */
void offers_claim(struct offers *offers, struct session *session, enum selection selection,
                  xcb_timestamp_t time);
/* Both of those, as of now. */
int offers_make(struct offers *offers, struct session *session, enum selection selection,
                const struct bytes *text, struct error *err);
void offers_observe(struct offers *offers, struct session *session,
                    const xcb_generic_event_t *event);
void offers_free(struct offers *offers);
