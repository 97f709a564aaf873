/* Keeps an image of all outputs up to date. Each has a frame asked for, which comes with damage and
 * then stays in its buffer until a grab. So a still screen, or one that nobody watches, costs
 * nothing. */
#pragma once

#include "capture/screen_image.h"
#include "capture/wayland/copier.h"

struct captured_output {
    struct copier copier;
    int monitor;
    int64_t late_since_us; /* since when a frame that should come at once has not */
    bool is_asleep;        /* it gives no frames, and shows as black */
    bool is_blacked;
};

/* A zeroed struct is an empty one. */
struct output_capture {
    struct copy_protocol protocol;
    struct screen_image image;
    struct captured_output slots[MONITORS_MAX]; /* by the slots of the outputs */
    unsigned outputs_version;
    bool is_stale;   /* the image needs all outputs whole */
    bool is_awaited; /* a grab is pending, until all have answered */
    int64_t due_us;
};

/* Follows the outputs, and asks again where that failed. Returns why there is no picture, or 0. */
int output_capture_update(struct output_capture *capture, const struct outputs *outputs,
                          const struct confinement *confinement, struct error *err);
void output_capture_free(struct output_capture *capture);

/* Like the source's calls of these names. */
bool output_capture_has_changes(const struct output_capture *capture);
int output_capture_grab(struct output_capture *capture, enum grab_mode mode, struct frame *out);
