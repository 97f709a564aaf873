/* The views that requests share, within limits on their number and memory. */
#pragma once

#include "lib/view.h"
#include "server/loop/picture_file.h"
#include "server/loop/targets.h"

#define VIEWS_MAX_MB 2048

struct shared_view {
    struct shared_view *next; /* the most recently used comes first */
    struct target *target;
    struct view_params params;
    struct view view;
    struct picture_file *files[FILE_FORMAT_COUNT]; /* the latest of each */
    int head_start_rows;                           /* left to code unasked */
    uint64_t head_start_seq;
    int users;
    int64_t used_us;
    size_t claimed_bytes;
};

/* NULL if there is none. */
struct shared_view *views_find(const struct loop_state *state, const struct target *target,
                               const struct view_params *params);

/* Finds or makes the view. -EBUSY if too many are in use. */
int views_acquire(struct loop_state *state, struct target *target, const struct view_params *params,
                  struct shared_view **out, struct error *err);
/* Adds a user to a view that has one. */
void views_share(struct shared_view *view);
/* Clears the pointer; NULL is fine. The view stays for a while, as a cache. */
void views_release(struct loop_state *state, struct shared_view **view);

/* Brings its picture up to date, or says why it has none. */
int views_refresh(struct loop_state *state, struct shared_view *view, struct error *err);

/* Changes a claim on the memory for views to that of `count` pictures of this size, evicting idle
 * views to make room. -EBUSY if that is not enough. */
int views_claim(struct loop_state *state, size_t *claimed_bytes, int count,
                const struct view_geometry *size, struct error *err);
void views_unclaim(struct loop_state *state, size_t *claimed_bytes);

/* Frees the views that have been idle too long, or that are too many. */
void views_tidy(struct loop_state *state);

int views_count(const struct loop_state *state);
bool views_show_pointer(const struct loop_state *state);

void views_drop_engine(struct loop_state *state);
/* None may be in use. */
void views_free(struct loop_state *state);
