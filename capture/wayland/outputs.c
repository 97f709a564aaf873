#include "capture/wayland/outputs.h"

#include <protocols/xdg-output-unstable-v1.h>
#include <stdio.h>

#include "capture/text.h"
#include "capture/wayland/compositor.h"

static void on_event(void *context, struct wayland_event event)
{
    struct wayland_output *output = context;
    const union wl_argument *args = event.arguments;
    if (event_is(event, "geometry"))
        output->transform = args[7].i & 7;
    if (event_is(event, "logical_position") || (event_is(event, "geometry") && !output->details)) {
        output->logical.x = args[0].i;
        output->logical.y = args[1].i;
    } else if (event_is(event, "logical_size")) {
        output->logical.width = args[0].i;
        output->logical.height = args[1].i;
    } else if (event_is(event, "mode") && args[0].u & WL_OUTPUT_MODE_CURRENT) {
        output->mode_width = args[1].i;
        output->mode_height = args[2].i;
    } else if (event_is(event, "scale")) {
        output->scale = max_int(args[0].i, 1);
    } else if (event_is(event, "name")) {
        text_from_utf8(output->name, sizeof output->name, args[0].s, strlen(args[0].s));
    }
    output->all->version++;
}

static const struct wayland_handler handler = {on_event};

static void ask_for_details(struct wayland_output *output)
{
    if (output->id && output->all->manager)
        output->details = wayland_listen(
            zxdg_output_manager_v1_get_xdg_output(output->all->manager, output->object), &handler,
            output);
}

void outputs_add(struct outputs *outputs, struct wl_registry *registry, uint32_t id,
                 uint32_t version)
{
    struct wayland_output *output = outputs->slots;
    while (output->id) {
        if (++output == outputs->slots + MONITORS_MAX)
            return;
    }
    *output = (struct wayland_output){outputs, id, .scale = 1};
    snprintf(output->name, sizeof output->name, "output-%u", id);
    output->object = wayland_listen(
        wl_registry_bind(registry, id, &wl_output_interface, version < 4 ? version : 4), &handler,
        output);
    ask_for_details(output);
}

void outputs_remove(struct outputs *outputs, uint32_t id)
{
    for (struct wayland_output *output = outputs->slots; output < outputs->slots + MONITORS_MAX;
         output++) {
        if (!id || output->id != id)
            continue;
        if (output->details)
            zxdg_output_v1_destroy(output->details);
        if (wl_output_get_version(output->object) >= WL_OUTPUT_RELEASE_SINCE_VERSION)
            wl_output_release(output->object);
        else
            wl_output_destroy(output->object);
        *output = (struct wayland_output){0};
        outputs->version++;
    }
}

void outputs_use_manager(struct outputs *outputs, struct zxdg_output_manager_v1 *manager)
{
    outputs->manager = manager;
    for (int i = 0; i < MONITORS_MAX; i++)
        ask_for_details(&outputs->slots[i]);
}

void outputs_free(struct outputs *outputs)
{
    for (int i = 0; i < MONITORS_MAX; i++)
        outputs_remove(outputs, outputs->slots[i].id);
}

static struct logical_monitor monitor_of(const struct wayland_output *output)
{
    bool turned = output->transform % 2;
    struct logical_monitor monitor = {
        .physical.place = {0, 0, turned ? output->mode_height : output->mode_width,
                           turned ? output->mode_width : output->mode_height},
        .logical = output->logical};
    memcpy(monitor.physical.name, output->name, sizeof monitor.physical.name);
    if (output->id && !output->details) {
        monitor.logical.width = monitor.physical.place.width / output->scale;
        monitor.logical.height = monitor.physical.place.height / output->scale;
    }
    return monitor;
}

int outputs_as_monitors(const struct outputs *outputs,
                        struct logical_monitor monitors[MONITORS_MAX], int slots[MONITORS_MAX])
{
    int count = 0;
    for (int slot = 0; slot < MONITORS_MAX; slot++) {
        struct logical_monitor monitor = monitor_of(&outputs->slots[slot]);
        bool shows = !rect_is_empty(monitor.logical) && !rect_is_empty(monitor.physical.place);
        for (int i = 0; i < count; i++)
            shows &= !rect_contains(monitors[i].logical, monitor.logical);
        if (shows && slots)
            slots[count] = slot;
        if (shows)
            monitors[count++] = monitor;
    }
    return count;
}
