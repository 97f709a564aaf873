/* Finds a small picture, the needle, in a view, and follows the view as it changes.
 * docs/analysis.md defines the score. */
#pragma once

#include "lib/view.h"

#define SEARCH_MAX_MATCHES 1000

struct search_match {
    struct rect place; /* in the view's pixels */
    double score;      /* 0 to 1, in steps of 0.0001. It is 1 only for equal pixels. */
};

struct search;

/* `needle` is in host memory, with alpha in its fourth byte, and is read only during the call.
 * FAULT_INVALID if it is all transparent. It needs no engine, and takes a while for a large needle,
 * so a worker should call it. */
int search_open(struct search **out, const struct pixels *needle, double min_score,
                struct error *err);
/* The engine of its last update must still be open, or have been dropped. NULL is fine. */
void search_close(struct search *search);
/* It may be updated again, on any engine, and then starts anew. */
void search_drop_engine(struct search *search);

/* The most memory that it takes, in pictures of the view's size. */
#define SEARCH_PICTURES 5

/* Searches what has changed in a refreshed view. Returns 1 when the matches are complete, or 0 if
 * it is to be called again, having worked until about `until_us`. Each call makes some progress.
 *
 * If the view changes between two such calls, the search finishes on a copy of it. So the
 * matches are those of search_version, which the view may have left by then. */
int search_update(struct search *search, struct view *view, int64_t until_us, struct error *err);
uint64_t search_version(const struct search *search);

/* The best SEARCH_MAX_MATCHES, best first, and from the top left among equals. Borrowed until the
 * next update. A needle that is larger than the view has none. */
const struct search_match *search_matches(const struct search *search, size_t *count);

/* Finds the best place whatever its score, to explain a miss. Returns as search_update does.
 * Either way `out` is the best so far, or is zeroed if there is none. */
int search_nearest(struct search *search, struct view *view, int64_t until_us,
                   struct search_match *out, struct error *err);
