/* Copies the frames of one output, or of the pointer on it, one at a time. */
#pragma once

#include "capture/wayland/compositor.h"
#include "capture/wayland/shm_buffer.h"

#define TAP_RECTS_MAX 16

struct tap;

/* A protocol for that, as bound on one connection. */
struct means {
    const char *name; /* NULL for none */
    /* Asks for the next frame with damage, or for a whole one at once if the tap is `forced`. */
    void (*ask)(struct tap *tap);
    /* Destroys the protocol's objects. */
    void (*hang_up)(struct tap *tap);
    void *manager, *output_sources;
    struct wl_shm *shm;
    bool gives_pointer; /* apart from the screen */
};

/* Each returns false if the compositor lacks it. */
bool ext_means_bind(struct means *means, struct compositor *compositor);
bool wlr_means_bind(struct means *means, struct compositor *compositor);

enum tap_state {
    TAP_IDLE,
    TAP_WAITING,
    TAP_READY, /* the buffer holds a frame */
    TAP_FAILED,
};

struct tap {
    const struct means *means;
    const struct output *output;
    uint32_t output_id; /* 0 if the tap is not in use */
    struct ext_image_copy_capture_cursor_session_v1 *cursor_session; /* if it is a pointer's */

    enum tap_state state;
    bool forced;
    int64_t asked_us;
    struct error why; /* it has failed; may be empty */
    struct shm_buffer buffer;
    struct rect damage[TAP_RECTS_MAX];
    int damage_count;

    void *frame, *session, *source;
    struct shm_terms offered, best_so_far;
};

static inline void tap_ask(struct tap *tap, bool forced)
{
    if (forced)
        tap->means->hang_up(tap);
    tap->state = TAP_WAITING;
    tap->forced = forced;
    tap->asked_us = clock_now_us();
    tap->damage_count = 0;
    tap->means->ask(tap);
}

static inline void tap_add_damage(struct tap *tap, const union wl_argument *with)
{
    struct rect rect = {with[0].i, with[1].i, with[2].i, with[3].i};
    if (tap->damage_count == TAP_RECTS_MAX)
        rect = rect_union(rect, tap->damage[--tap->damage_count]);
    tap->damage[tap->damage_count++] = rect;
}

static inline void tap_close(struct tap *tap)
{
    if (tap->means)
        tap->means->hang_up(tap);
    shm_buffer_free(&tap->buffer);
    *tap = (struct tap){0};
}
