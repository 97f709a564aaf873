/* Copies the frames of one output, or of the pointer on it, into shared memory, one at a time. */
#pragma once

#include <wayland-client.h>

#include "base/error.h"
#include "capture/raw_picture.h"
#include "capture/wayland/compositor.h"

struct shm_layout {
    uint32_t format; /* a wl_shm_format */
    int width, height;
    int pitch_bytes; /* 0 for packed rows */
};

/* A zeroed struct is an empty one. */
struct shm_buffer {
    struct wl_buffer *object;
    struct shm_layout layout;
    struct pixel_format format;
    struct raw_picture raw;
};

/* Lower is better, and INT_MAX is for a format that cannot be read. */
int shm_format_rank(uint32_t format, bool needs_alpha);

/* Keeps the memory if the terms are the same. */
int shm_buffer_fit(struct shm_buffer *buffer, struct wl_shm *shm, struct shm_layout layout,
                   struct error *err);
void shm_buffer_free(struct shm_buffer *buffer);

#define COPIER_RECTS_MAX 16

struct copier;

/* A protocol for that, as bound on one connection. */
struct copy_protocol {
    const char *name; /* NULL for none */
    /* Asks for the next frame with damage, or for a whole one at once if the tap is `forced`. */
    void (*ask)(struct copier *copier);
    /* Destroys the protocol's objects. */
    void (*cancel)(struct copier *copier);
    void *manager, *output_sources;
    struct wl_shm *shm;
    bool gives_pointer; /* apart from the screen */
};

/* Each returns false if the compositor lacks it. */
bool ext_protocol_bind(struct copy_protocol *protocol, struct compositor *compositor);
bool wlr_protocol_bind(struct copy_protocol *protocol, struct compositor *compositor);

enum copier_state {
    COPIER_IDLE,
    COPIER_WAITING,
    COPIER_READY, /* the buffer holds a frame */
    COPIER_FAILED,
};

struct copier {
    const struct copy_protocol *protocol;
    const struct wayland_output *output;
    uint32_t output_id; /* 0 if the tap is not in use */
    struct ext_image_copy_capture_cursor_session_v1 *cursor_session; /* if it is a pointer's */

    enum copier_state state;
    bool forced;
    int64_t asked_us;
    struct error why; /* it has failed; may be empty */
    struct shm_buffer buffer;
    struct rect damage[COPIER_RECTS_MAX];
    int damage_count;

    void *frame, *session, *source;
    struct shm_layout offered, best_so_far;
};

static inline void copier_ask(struct copier *copier, bool forced)
{
    if (forced)
        copier->protocol->cancel(copier);
    copier->state = COPIER_WAITING;
    copier->forced = forced;
    copier->asked_us = clock_now_us();
    copier->damage_count = 0;
    copier->protocol->ask(copier);
}

static inline void copier_add_damage(struct copier *copier, const union wl_argument *args)
{
    struct rect rect = {args[0].i, args[1].i, args[2].i, args[3].i};
    if (copier->damage_count == COPIER_RECTS_MAX)
        rect = rect_union(rect, copier->damage[--copier->damage_count]);
    copier->damage[copier->damage_count++] = rect;
}

static inline void copier_close(struct copier *copier)
{
    if (copier->protocol)
        copier->protocol->cancel(copier);
    shm_buffer_free(&copier->buffer);
    *copier = (struct copier){0};
}
