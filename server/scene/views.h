/* The views that requests share, within limits on their number and memory. */
#pragma once

#include "lib/view.h"
#include "server/fanout/picture_file.h"
#include "server/scene/surfaces.h"

/* The latest file of one format. */
struct view_file {
    struct picture_file *file; /* or NULL */
    uint64_t version;
    int quality;
};

struct shared_view {
    struct shared_view *next; /* the most recently used comes first */
    struct shared_surface *shared;
    struct view_params params;
    struct view view;
    struct view_file files[FILE_FORMAT_COUNT];
    int png_prefetch_rows; /* left to code unasked */
    uint64_t png_prefetch_seq;
    int users;
    int64_t used_us;
    struct claim claim;
};

/* NULL if there is none. */
struct shared_view *views_find(const struct scene *scene, const struct shared_surface *shared,
                               const struct view_params *params);

/* Finds or makes the view. FAULT_BUSY if too many are in use. */
int views_acquire(struct scene *scene, struct shared_surface *shared,
                  const struct view_params *params, struct shared_view **out, struct error *err);
/* Adds a user to a view that has one. */
void views_share(struct shared_view *view);
/* Clears the pointer; NULL is fine. The view stays for a while, as a cache. */
void views_release(struct scene *scene, struct shared_view **view);

/* Brings its picture up to date, or says why it has none. */
int views_refresh(struct scene *scene, struct shared_view *view, struct error *err);

/* Changes a claim on the memory for views to that of `count` pictures of this size, evicting idle
 * views to make room. FAULT_BUSY if that is not enough. */
int views_claim(struct scene *scene, struct claim *claim, int count,
                const struct view_geometry *size, struct error *err);

/* Frees the views that have been idle too long, or that are too many. */
void views_tidy(struct scene *scene);

int views_count(const struct scene *scene);
bool views_show_pointer(const struct scene *scene);

void views_drop_engine(struct scene *scene);
/* None may be in use. */
void views_free(struct scene *scene);
