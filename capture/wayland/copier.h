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

/* Memory that the compositor copies a picture into. A zeroed struct is an empty one. */
struct shm_buffer {
    struct wl_buffer *object;
    struct shm_layout layout;
    struct pixel_format format;
    struct raw_picture raw;
};

/* Lower is better, and INT_MAX is for a format that cannot be read. */
int shm_format_rank(uint32_t format, bool needs_alpha);

/* Keeps the memory if the layout is the same. */
int shm_buffer_fit(struct shm_buffer *buffer, struct wl_shm *shm, struct shm_layout layout,
                   struct error *err);

#define COPIER_RECTS_MAX 16

struct copier;

/* A protocol that copies frames, as bound on one connection. */
struct copy_protocol {
    const char *name; /* NULL for none */
    /* Asks for the next frame with damage, or for a whole one at once if it is `forced`. */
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
    uint32_t output_id;                                              /* 0 if it is not in use */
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

void copier_ask(struct copier *copier, bool forced);
/* `args` are those of a damage event. */
void copier_add_damage(struct copier *copier, const union wl_argument *args);
void copier_close(struct copier *copier);
