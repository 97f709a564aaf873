/* Codes a view for one link that may be too slow for it: exact where that fits, with drafts over
 * video and photographs, and the rest in pieces. docs/remote-desktop.md has the rules. It reads no
 * clock, and one thread at a time uses it. */
#pragma once

#include "codec/message.h"
#include "lib/view.h"

/* Of the view's size, in host memory. */
#define DRAFTER_PICTURES 7

struct drafter;

/* What a client holds: the view's picture of that version and size. A zeroed struct is nothing. */
struct client_picture {
    uint64_t version;
    int width, height;
    const struct tile_set *stale; /* or NULL: the tiles in which it has other pixels */
};

/* NULL if memory runs out. */
struct drafter *drafter_new(struct draft_options options, struct client_picture picture);
/* NULL is fine. */
void drafter_free(struct drafter *drafter);

/* Copies what is new in a refreshed view. No other call uses the view or its engine. */
int drafter_take(struct drafter *drafter, struct view *view, struct error *err);

struct draft_step {
    int64_t now_us;
    int64_t time_us; /* for the picture */
    int frames;      /* that the view has shown since the last step */
    double bytes_per_s;
    bool rate_is_known; /* on a guess, nothing counts as video */
    bool is_last;       /* it must leave the picture exact */
    bool may_be_fast;   /* the link is about to prove faster, so no photograph is drafted yet */
    bool is_capped;     /* the rate is a limit that the client has set, and the link is faster */
};

/* Whether the screen has gone on changing since the last step, however long a slow link or a busy
 * processor has made that. */
static inline bool step_has_skipped_frames(const struct draft_step *step)
{
    return step->frames >= 4;
}

/* Makes the next picture. Returns 1 with its messages, borrowed until the next call, or 0. */
int drafter_step(struct drafter *drafter, const struct draft_step *step, struct message *out,
                 struct error *err);

/* When the next step should be, once the link is free. INT64_MAX for never. */
int64_t drafter_due_us(const struct drafter *drafter, bool has_new_frame);

/* The version of the view that it last took, and whether the client now has that exactly. */
uint64_t drafter_version(const struct drafter *drafter);
bool drafter_is_exact(const struct drafter *drafter);
