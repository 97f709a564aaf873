/* The clipboard and the primary selection, through wlr-data-control. */
#include "input/wayland/wayland_seat.h"

#include <fcntl.h>
#include <protocols/wlr-data-control-unstable-v1.h>
#include <stdio.h>
#include <unistd.h>

#include "capture/wayland/compositor.h"

static void on_offer(void *context, struct wayland_event event)
{
    struct data_control *control = context;
    const char *type = event.arguments[0].s;
    for (enum clipboard_format format = 0; format < CLIPBOARD_FORMAT_COUNT; format++) {
        char *best = control->newest_types.of[format];
        if (type_is_better(format, type, best))
            snprintf(best, sizeof *control->newest_types.of, "%s", type);
    }
}

static void set_offer(struct selection_state *state, void *offer, struct offer_types types)
{
    if (state->offer)
        zwlr_data_control_offer_v1_destroy(state->offer);
    state->offer = offer;
    state->types = types;
}

/* Our own source is cancelled before another takes its place. */
static void note_clipboard_change(struct data_control *control)
{
    const struct selection_state *state = &control->selections[SELECTION_CLIPBOARD];
    if (control->knows_clipboard && !state->source)
        clipboard_note_change(control->client->options->clipboard, !state->offer);
    control->knows_clipboard = true;
}

static void on_device(void *context, struct wayland_event event)
{
    static const struct wayland_handler handler = {on_offer};
    struct data_control *control = context;
    if (event_is(event, "data_offer")) {
        control->newest_types = (struct offer_types){0};
        wayland_listen(event.arguments[0].o, &handler, control);
    } else if (!event_is(event, "finished")) {
        int selection = event_is(event, "selection") ? SELECTION_CLIPBOARD : SELECTION_PRIMARY;
        set_offer(&control->selections[selection], event.arguments[0].o, control->newest_types);
        if (selection == SELECTION_CLIPBOARD)
            note_clipboard_change(control);
        else if (event.arguments[0].o)
            control->has_next_primary = false; /* a later selection wins */
    }
}

static void drop_source(struct selection_state *state)
{
    if (state->source)
        zwlr_data_control_source_v1_destroy(state->source);
    state->source = NULL;
    bytes_free(&state->content.data);
}

static void on_source(void *context, struct wayland_event event)
{
    struct data_control *control = context;
    struct selection_state *state =
        &control->selections[control->selections[1].source == event.object];
    if (event_is(event, "send"))
        transfers_add(&control->client->transfers, event.arguments[1].h, &state->content.data);
    else
        drop_source(state);
}

void data_control_open(struct data_control *control, struct wayland_client *client,
                       struct wl_seat *seat)
{
    static const struct wayland_handler handler = {on_device};
    control->client = client;
    control->manager =
        compositor_bind(&client->compositor, &zwlr_data_control_manager_v1_interface, 2);
    if (control->manager && seat)
        control->device =
            wayland_listen(zwlr_data_control_manager_v1_get_data_device(control->manager, seat),
                           &handler, control);
}

void data_control_close(struct data_control *control)
{
    for (int i = 0; i < SELECTION_COUNT; i++) {
        set_offer(&control->selections[i], NULL, (struct offer_types){0});
        drop_source(&control->selections[i]);
    }
    bytes_free(&control->next_primary.data);
    if (control->device)
        zwlr_data_control_device_v1_destroy(control->device);
    *control = (struct data_control){0};
}

static int check(const struct data_control *control, enum selection selection, struct error *err)
{
    uint32_t version = selection == SELECTION_PRIMARY ? 2 : 1;
    if (control->device && zwlr_data_control_device_v1_get_version(control->device) >= version)
        return 0;
    return error_set(err, FAULT_UNSUPPORTED,
                     "the compositor lacks version %u of %s, which the clipboard needs", version,
                     zwlr_data_control_manager_v1_interface.name);
}

int data_control_read(struct seat *seat, enum selection selection, struct clipboard_content *out,
                      struct error *err)
{
    struct data_control *control = &((struct wayland_seat *)seat)->data_control;
    int status = check(control, selection, err), ends[2];
    if (status == 0 && selection == SELECTION_PRIMARY &&
        data_control_claim_due_us(control) != INT64_MAX)
        status = data_control_claim_primary(control, err);
    const struct selection_state state = control->selections[selection]; /* it may change */
    const char *type = state.types.of[out->format];
    if (status < 0 || !state.offer || !*type)
        return status;
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_set(err, FAULT_BUSY, "cannot make a pipe: %s", strerror(errno));
    zwlr_data_control_offer_v1_receive(state.offer, type, ends[1]);
    close(ends[1]);
    return wayland_receive(control->client, ends[0], type, out, err);
}

int data_control_write(struct seat *seat, enum selection selection,
                       const struct clipboard_content *content, struct error *err)
{
    static const struct wayland_handler handler = {on_source};
    struct data_control *control = &((struct wayland_seat *)seat)->data_control;
    struct selection_state *state = &control->selections[selection];
    int status = check(control, selection, err);
    drop_source(state);
    if (status < 0 || (status = clipboard_copy(&state->content, content, err)) < 0)
        return status;
    state->source = wayland_listen(
        zwlr_data_control_manager_v1_create_data_source(control->manager), &handler, control);
    for (const char *const *type = offered_types[content->format]; *type; type++)
        zwlr_data_control_source_v1_offer(state->source, *type);
    if (selection == SELECTION_PRIMARY)
        zwlr_data_control_device_v1_set_primary_selection(control->device, state->source);
    else
        zwlr_data_control_device_v1_set_selection(control->device, state->source);
    return wayland_sync(control->client, err);
}

int data_control_offer_primary(struct seat *seat, const struct clipboard_content *content,
                               struct error *err)
{
    struct data_control *control = &((struct wayland_seat *)seat)->data_control;
    struct selection_state *state = &control->selections[SELECTION_PRIMARY];
    int status = check(control, SELECTION_PRIMARY, err);
    if (status == 0 && state->source && state->content.format != content->format)
        return data_control_write(seat, SELECTION_PRIMARY, content, err);
    /* If it is ours already, only its content changes. */
    if (status < 0 ||
        (status = clipboard_copy(state->source ? &state->content : &control->next_primary, content,
                                 err)) < 0)
        return status;
    control->has_next_primary = !state->source;
    return data_control_claim_due_us(control) <= clock_now_us()
               ? data_control_claim_primary(control, err)
               : 0;
}

int64_t data_control_claim_due_us(const struct data_control *control)
{
    bool is_free = control->has_next_primary && !control->selections[SELECTION_PRIMARY].offer;
    return is_free ? control->client->input_us + PROGRAM_TIMEOUT_US : INT64_MAX;
}

int data_control_claim_primary(struct data_control *control, struct error *err)
{
    bool claims = control->has_next_primary;
    control->has_next_primary = false;
    return claims ? data_control_write(&control->client->seat, SELECTION_PRIMARY,
                                       &control->next_primary, err)
                  : 0;
}
