/* Elements as compact text for a model. It is indented by depth, has neighbours of one role on one
 * line, and leaves out what says nothing: containers, empty cells, and labels that repeat a name.
 *
 *     frame "Calculator" e1 @639,416 active
 *      text e34="12" @633,359 focused
 *      push button "7" e42 @505,485, "8" e44 @572,485
 *
 * A place is the element's middle. Places go first if room is short, since a ref will do. */
#pragma once

#include "capture/atspi/elements.h"

/* Some of a tree's elements, as one view shows them. A zeroed struct is an empty one. */
struct outline {
    struct element_tree *tree;
    struct outline_item {
        bool is_shown;
        struct rect place; /* in the view; empty if it is not known */
    } * items;             /* one for each of the tree's elements */
};

/* Takes a reference of its own. No element is shown until the caller fills in `items`. */
int outline_init(struct outline *outline, struct element_tree *tree, struct error *err);
void outline_release(struct outline *outline);

/* These append UTF-8 with no terminator, and the tree's notes. Past `max_bytes` they leave out
 * the least telling, and say so. A picture costs about width * height / 750 tokens, and a token
 * holds about OUTLINE_BYTES_PER_TOKEN of this text. */
#define OUTLINE_BYTES_PER_TOKEN 2.5
int outline_write(const struct outline *outline, size_t max_bytes, struct bytes *out,
                  struct error *err);
/* What has gone (-), come (+) and changed (~), or a line that says that nothing has. */
int outline_write_changes(const struct outline *before, const struct outline *after,
                          size_t max_bytes, struct bytes *out, struct error *err);
