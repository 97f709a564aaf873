/* A compositor's outputs, as they come, change and go. */
#pragma once

#include <wayland-client.h>

#include "capture/monitors.h"

struct wayland_output {
    struct outputs *all;
    uint32_t id; /* 0 for a free slot */
    struct wl_output *object;
    struct zxdg_output_v1 *details;
    char name[64];
    struct rect logical;
    int mode_width, mode_height, scale, transform;
};

struct outputs {
    struct wayland_output slots[MONITORS_MAX];
    struct zxdg_output_manager_v1 *manager;
    unsigned version; /* rises with every change */
};

void outputs_add(struct outputs *outputs, struct wl_registry *registry, uint32_t id,
                 uint32_t version);
/* The id of any other global is fine. */
void outputs_remove(struct outputs *outputs, uint32_t id);
/* NULL is fine. */
void outputs_use_manager(struct outputs *outputs, struct zxdg_output_manager_v1 *manager);
void outputs_free(struct outputs *outputs);

/* Lists those that are described, but for mirrors, and returns their count. `slots` may be NULL. */
int outputs_as_monitors(const struct outputs *outputs,
                        struct logical_monitor monitors[MONITORS_MAX], int slots[MONITORS_MAX]);
