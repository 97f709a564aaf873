/* Memory that the compositor copies a picture into. */
#pragma once

#include <wayland-client.h>

#include "base/error.h"
#include "capture/raw_picture.h"

struct shm_terms {
    uint32_t format; /* a wl_shm_format */
    int width, height;
    int pitch_bytes; /* 0 for packed rows */
};

/* A zeroed struct is an empty one. */
struct shm_buffer {
    struct wl_buffer *object;
    struct shm_terms terms;
    struct pixel_format format;
    struct raw_picture raw;
};

/* Lower is better, and INT_MAX is for a format that cannot be read. */
int shm_format_rank(uint32_t format, bool needs_alpha);

/* Keeps the memory if the terms are the same. */
int shm_buffer_fit(struct shm_buffer *buffer, struct wl_shm *shm, struct shm_terms terms,
                   struct error *err);
void shm_buffer_free(struct shm_buffer *buffer);
