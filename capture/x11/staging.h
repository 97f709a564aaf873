/* The memory that grabs land in, shared with the X server if it can be. All targets use the same,
 * so it keeps nothing from one grab to the next. No segment outlives the process. */
#pragma once

#include <xcb/shm.h>

#include "capture/source.h"
#include "capture/x11/link.h"

/* From best to worst. */
enum staging_method {
    STAGING_SHM_FD,
    STAGING_SHM_SYSV,
    STAGING_GET_IMAGE,
};

/* Start it as {.link = link, .accelerator = accelerator} for each connection. */
struct staging {
    struct link *link;
    const struct accelerator *accelerator;
    enum staging_method method; /* the best that has not failed */
    uint8_t *memory;
    size_t size;
    xcb_shm_seg_t segment;
};

/* Makes it hold `size` bytes, and not many more. */
int staging_fit(struct staging *staging, size_t size, struct error *err);
void staging_release(struct staging *staging);

const char *staging_method_name(enum staging_method method);
