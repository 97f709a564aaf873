/* Keeps a mosaic of all outputs up to date. Each has a frame asked for, which comes with damage and
 * then stays in its buffer until a grab. So a still screen, or one that nobody watches, costs
 * nothing. */
#pragma once

#include "capture/mosaic.h"
#include "capture/wayland/tap.h"

struct screen_tap {
    struct tap tap;
    int pane;
    int64_t owing_us; /* since when a frame that should come at once has not */
    bool is_asleep;   /* it gives no frames, and shows as black */
    bool is_blacked;
};

/* A zeroed struct is an empty one. */
struct screens {
    struct means means;
    struct mosaic mosaic;
    struct screen_tap taps[PANES_MAX]; /* by the slots of the outputs */
    unsigned outputs_version;
    bool is_stale;   /* the mosaic needs all outputs whole */
    bool is_awaited; /* a grab is pending, until all have answered */
    int64_t due_us;
};

/* Follows the outputs, and asks again where that failed. Returns why there is no picture, or 0. */
int screens_tend(struct screens *screens, const struct outputs *outputs,
                 const struct confinement *confinement, struct error *err);
void screens_free(struct screens *screens);

/* Like the source's calls of these names. */
bool screens_have_news(const struct screens *screens);
int screens_grab(struct screens *screens, enum grab_mode mode, struct frame *out);
