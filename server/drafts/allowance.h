/* Shares a link's time among film, exact changes and sharpening, and says when it cannot keep up.
 */
#pragma once

#include "server/drafts/drafter.h"

/* Start it zeroed. */
struct allowance {
    struct draft_step step;
    double elapsed_s;
    double debt_s;            /* how far behind the link would be, had all been exact */
    bool overdrawn;           /* from a high debt until there is none */
    double bytes_a_pixel;     /* of the last large exact coding, for each novel pixel */
    double credit_bytes;      /* for pieces, while film plays */
    double exact_bytes_per_s; /* lately */
    int64_t film_us, film_interval_us;
};

void allowance_begin_step(struct allowance *allowance, const struct draft_step *step);

/* Counts a change against the link: `wire_bytes` is its exact size, or 0 if that is not known. */
void allowance_demand(struct allowance *allowance, int novel_pixels, size_t wire_bytes);

/* The most that a change may take and still go in one message. */
double allowance_for_change(const struct allowance *allowance);

/* For pieces in this step; perhaps 0. */
double allowance_for_pieces(struct allowance *allowance, bool film_plays, bool owes);
void allowance_spend(struct allowance *allowance, size_t exact_bytes, size_t piece_bytes);

/* Notes a lossy picture, and gives its rate. */
double allowance_for_film(struct allowance *allowance);

/* When the next may be. */
int64_t allowance_next_film_us(const struct allowance *allowance);
