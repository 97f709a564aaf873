#include "capture/wayland/outputs.h"

#include <protocols/xdg-output-unstable-v1.h>
#include <stdio.h>

#include "capture/text.h"
#include "capture/wayland/events.h"

static void on_event(void *context, struct event event)
{
    struct output *output = context;
    const union wl_argument *with = event.arguments;
    if (event_is(event, "geometry"))
        output->transform = with[7].i & 7;
    if (event_is(event, "logical_position") || (event_is(event, "geometry") && !output->details)) {
        output->logical.x = with[0].i;
        output->logical.y = with[1].i;
    } else if (event_is(event, "logical_size")) {
        output->logical.width = with[0].i;
        output->logical.height = with[1].i;
    } else if (event_is(event, "mode") && with[0].u & WL_OUTPUT_MODE_CURRENT) {
        output->mode_width = with[1].i;
        output->mode_height = with[2].i;
    } else if (event_is(event, "scale")) {
        output->scale = max_int(with[0].i, 1);
    } else if (event_is(event, "name")) {
        text_from_utf8(output->name, sizeof output->name, with[0].s, strlen(with[0].s));
    }
    output->all->version++;
}

static const struct handler handler = {on_event};

static void ask_for_details(struct output *output)
{
    if (output->id && output->all->manager)
        output->details =
            events_hear(zxdg_output_manager_v1_get_xdg_output(output->all->manager, output->object),
                        &handler, output);
}

void outputs_add(struct outputs *outputs, struct wl_registry *registry, uint32_t id,
                 uint32_t version)
{
    struct output *output = outputs->slots;
    while (output->id) {
        if (++output == outputs->slots + PANES_MAX)
            return;
    }
    *output = (struct output){outputs, id, .scale = 1};
    snprintf(output->name, sizeof output->name, "output-%u", id);
    output->object =
        events_hear(wl_registry_bind(registry, id, &wl_output_interface, version < 4 ? version : 4),
                    &handler, output);
    ask_for_details(output);
}

void outputs_remove(struct outputs *outputs, uint32_t id)
{
    for (struct output *output = outputs->slots; output < outputs->slots + PANES_MAX; output++) {
        if (!id || output->id != id)
            continue;
        if (output->details)
            zxdg_output_v1_destroy(output->details);
        if (wl_output_get_version(output->object) >= WL_OUTPUT_RELEASE_SINCE_VERSION)
            wl_output_release(output->object);
        else
            wl_output_destroy(output->object);
        *output = (struct output){0};
        outputs->version++;
    }
}

void outputs_use_manager(struct outputs *outputs, struct zxdg_output_manager_v1 *manager)
{
    outputs->manager = manager;
    for (int i = 0; i < PANES_MAX; i++)
        ask_for_details(&outputs->slots[i]);
}

void outputs_free(struct outputs *outputs)
{
    for (int i = 0; i < PANES_MAX; i++)
        outputs_remove(outputs, outputs->slots[i].id);
}

static struct pane pane_of(const struct output *output)
{
    bool turned = output->transform % 2;
    struct pane pane = {.monitor.place = {0, 0, turned ? output->mode_height : output->mode_width,
                                          turned ? output->mode_width : output->mode_height},
                        .logical = output->logical};
    memcpy(pane.monitor.name, output->name, sizeof pane.monitor.name);
    if (output->id && !output->details) {
        pane.logical.width = pane.monitor.place.width / output->scale;
        pane.logical.height = pane.monitor.place.height / output->scale;
    }
    return pane;
}

int outputs_as_panes(const struct outputs *outputs, struct pane panes[PANES_MAX],
                     int slots[PANES_MAX])
{
    int count = 0;
    for (int slot = 0; slot < PANES_MAX; slot++) {
        struct pane pane = pane_of(&outputs->slots[slot]);
        bool shows = !rect_is_empty(pane.logical) && !rect_is_empty(pane.monitor.place);
        for (int i = 0; i < count; i++)
            shows &= !rect_contains(panes[i].logical, pane.logical);
        if (shows && slots)
            slots[count] = slot;
        if (shows)
            panes[count++] = pane;
    }
    return count;
}
