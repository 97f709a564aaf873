#include "input/wayland/data_control.h"

#include <fcntl.h>
#include <limits.h>
#include <protocols/wlr-data-control-unstable-v1.h>
#include <unistd.h>

#include "capture/wayland/events.h"

static void on_offer(void *context, struct event event)
{
    struct data_control *control = context;
    control->newest_type = min_int(control->newest_type, text_type_rank(event.arguments[0].s));
}

static void hold_offer(struct holding *holding, void *offer, int type)
{
    if (holding->offer)
        zwlr_data_control_offer_v1_destroy(holding->offer);
    holding->offer = offer;
    holding->type = type;
}

static void on_device(void *context, struct event event)
{
    static const struct handler handler = {on_offer};
    struct data_control *control = context;
    if (event_is(event, "data_offer")) {
        control->newest_type = INT_MAX;
        events_hear(event.arguments[0].o, &handler, control);
    } else if (!event_is(event, "finished")) {
        int selection = event_is(event, "selection") ? SELECTION_CLIPBOARD : SELECTION_PRIMARY;
        hold_offer(&control->holdings[selection], event.arguments[0].o, control->newest_type);
    }
}

static void drop_source(struct holding *holding)
{
    if (holding->source)
        zwlr_data_control_source_v1_destroy(holding->source);
    holding->source = NULL;
    bytes_free(&holding->text);
}

static void on_source(void *context, struct event event)
{
    struct data_control *control = context;
    struct holding *holding = &control->holdings[control->holdings[1].source == event.object];
    if (event_is(event, "send"))
        deliveries_add(&control->line->deliveries, event.arguments[1].h, &holding->text);
    else
        drop_source(holding);
}

void data_control_open(struct data_control *control, struct line *line, struct wl_seat *seat)
{
    static const struct handler handler = {on_device};
    control->line = line;
    control->manager =
        compositor_bind(&line->compositor, &zwlr_data_control_manager_v1_interface, 2);
    if (control->manager && seat)
        control->device =
            events_hear(zwlr_data_control_manager_v1_get_data_device(control->manager, seat),
                        &handler, control);
}

void data_control_close(struct data_control *control)
{
    for (int i = 0; i < SELECTION_COUNT; i++) {
        hold_offer(&control->holdings[i], NULL, 0);
        drop_source(&control->holdings[i]);
    }
    if (control->device)
        zwlr_data_control_device_v1_destroy(control->device);
    *control = (struct data_control){0};
}

static int check(const struct data_control *control, enum selection selection, struct error *err)
{
    uint32_t version = selection == SELECTION_PRIMARY ? 2 : 1;
    if (control->device && zwlr_data_control_device_v1_get_version(control->device) >= version)
        return 0;
    return error_set(err, -ENOTSUP,
                     "the compositor lacks version %u of %s, which the clipboard needs", version,
                     zwlr_data_control_manager_v1_interface.name);
}

int data_control_read(struct data_control *control, enum selection selection, struct bytes *out,
                      struct error *err)
{
    const struct holding *holding = &control->holdings[selection];
    int status = check(control, selection, err), ends[2];
    if (status < 0 || !holding->offer || holding->type == INT_MAX)
        return status;
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_set(err, -EBUSY, "cannot make a pipe: %s", strerror(errno));
    zwlr_data_control_offer_v1_receive(holding->offer, text_types[holding->type], ends[1]);
    close(ends[1]);
    return line_receive(control->line, ends[0], out, err);
}

int data_control_write(struct data_control *control, enum selection selection,
                       const struct bytes *text, struct error *err)
{
    static const struct handler handler = {on_source};
    struct holding *holding = &control->holdings[selection];
    int status = check(control, selection, err);
    drop_source(holding);
    if (status < 0 || (status = bytes_append(&holding->text, text->data, text->size, err)) < 0)
        return status;
    holding->source = events_hear(zwlr_data_control_manager_v1_create_data_source(control->manager),
                                  &handler, control);
    for (const char *const *type = text_types; *type; type++)
        zwlr_data_control_source_v1_offer(holding->source, *type);
    if (selection == SELECTION_PRIMARY)
        zwlr_data_control_device_v1_set_primary_selection(control->device, holding->source);
    else
        zwlr_data_control_device_v1_set_selection(control->device, holding->source);
    return line_sync(control->line, err);
}
