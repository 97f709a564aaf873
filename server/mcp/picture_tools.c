/* The tools that answer with a picture. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "input/seat_thread.h"
#include "server/api/json_text.h"
#include "server/api/targets.h"
#include "server/mcp/tools.h"

#define WAIT_DEFAULT_MS 2000
#define LAUNCH_WAIT_MS 20000 /* for its first window */

static const int jpeg_qualities[] = {90, 70, 40, 10};

/* The view's place in the list, or else the stalest place. */
static size_t place_of(const struct mcp_memory *last, const struct view_params *view)
{
    size_t place = 0;
    while (place < LAST_PICTURES_MAX - 1 && !view_params_equal(&last->pictures[place].view, view))
        place++;
    return place;
}

/* The sequence number of the client's last picture of the call's view, or 0. */
static uint64_t last_seq(const struct tool_call *call)
{
    const struct mcp_memory *last = call->options.memory;
    const struct view_params *view = &call->options.picture.view;
    const struct last_picture *picture = &last->pictures[place_of(last, view)];
    return view_params_equal(&picture->view, view) && picture->cancellations == last->cancellations
               ? picture->seq
               : 0;
}

static const char *describe_pixels(const struct tool_call *call)
{
    if (call->outcome == WAIT_PENDING)
        return "";
    if (call->has_late_change)
        return " The screen did not change with this action, but it has since your last picture.";
    if (!call->wait.changed)
        return " The screen did not change.";
    return call->wait.moving ? " The screen is still changing."
                             : " The screen changed, and is now still.";
}

static const char *describe_programs(const struct tool_call *call)
{
    static const char *const text[] = {
        [PROGRAMS_NOT_ASKED] = "",
        [PROGRAMS_IDLE] = " The programs are idle.",
        [PROGRAMS_BUSY] = " A program is still working, so more may come: use wait.",
        [PROGRAMS_UNKNOWN] = " Whether a program is still working could not be seen.",
    };
    return text[call->wait.programs];
}

/* What the wait saw, and then `ending`. */
static int reply_without_picture(struct tool_call *call, const char *ending)
{
    const char *pixels = describe_pixels(call);
    return tool_call_add_text(
        call, json_sprintf("%s%s %s", pixels + (*pixels == ' '), describe_programs(call), ending));
}

static tool_step reply_with_picture;

static int try_jpeg(struct tool_call *call, struct error *err)
{
    if (call->jpeg_tries == COUNT_OF(jpeg_qualities))
        return reply_without_picture(call, "The picture is over the 1 MB that a result may have, "
                                           "even as a JPEG: the server needs a smaller width.");
    struct job *job = snapshot_job_new(&(struct picture_request){.view = call->shown}, FILE_JPEG,
                                       jpeg_qualities[call->jpeg_tries++]);
    return tool_call_await(call, job, reply_with_picture, err);
}

/* For an answer with a PNG. One that is too large is taken again, as a JPEG. */
static int reply_with_picture(struct tool_call *call, const struct answer *answer,
                              struct error *err)
{
    const struct picture_facts *facts = &answer->facts;
    if (answer->file->bytes.size > RESULT_MAX_BYTES / 4 * 3)
        return try_jpeg(call, err);
    call->result = json_pack("{s[{ss ss so}]}", "content", "type", "image", "mimeType",
                             call->jpeg_tries ? "image/jpeg" : "image/png", "data",
                             json_of_base64(answer->file->bytes.data, answer->file->bytes.size));
    if (!call->result)
        return error_no_memory(err);
    char frame[32] = "";
    if (!call->is_zoom) {
        struct mcp_memory *last = call->options.memory;
        struct last_picture *list = last->pictures;
        memmove(list + 1, list, place_of(last, &call->shown) * sizeof *list);
        list[0] = (struct last_picture){call->shown, facts->seq, call->cancellations};
        snprintf(frame, sizeof frame, ", frame %" PRIu64, facts->seq);
    }
    return tool_call_add_text(
        call, json_sprintf("%dx%d pixels%s.%s%s%s", facts->width, facts->height, frame,
                           describe_pixels(call), describe_programs(call),
                           call->jpeg_tries ? " It is a JPEG, since the exact picture is over 1 MB."
                                            : ""));
}

#define NO_NEW_PICTURE "Your last picture still shows it."

static int take_picture(struct tool_call *call, struct view_params view, struct error *err)
{
    call->shown = view;
    struct job *job = snapshot_job_new(&(struct picture_request){.view = view}, FILE_PNG, 0);
    return tool_call_await(call, job, reply_with_picture, err);
}

int tool_screenshot(struct tool_call *call, struct error *err)
{
    return take_picture(call, call->options.picture.view, err);
}

/* The pixels of the source under a span of the view, as far as that goes. */
static void span_in_source(double start, double length, int size, int source_size, int *out_start,
                           int *out_length)
{
    double factor = (double)source_size / size;
    *out_start = (int)floor(fmin(fmax(start, 0), size) * factor);
    *out_length = (int)ceil(fmin(fmax(start + length, 0), size) * factor) - *out_start;
}

static int zoom_into(struct tool_call *call, const struct answer *answer, struct error *err)
{
    const struct picture_facts *whole = &answer->facts;
    const struct tool_arguments *given = &call->arguments;
    struct rect part;
    span_in_source(given->x, given->width, whole->width, whole->source.width, &part.x, &part.width);
    span_in_source(given->y, given->height, whole->height, whole->source.height, &part.y,
                   &part.height);
    if (given->width <= 0 || given->height <= 0 || rect_is_empty(part))
        return error_set(err, FAULT_INVALID,
                         "that part is empty or outside the screenshot, which is %dx%d",
                         whole->width, whole->height);
    struct view_params view = call->options.picture.view;
    struct rect crop = view.shape.crop; /* which the screen's edges have clipped */
    double scale = fmin((double)whole->width / part.width, (double)whole->height / part.height);
    view.shape = (struct view_shape){
        .crop = rect_moved(part, max_int(crop.x, 0), max_int(crop.y, 0)),
        .scale =
            scale < 1 ? scale : fmin(floor(scale), VIEW_MAX_SCALE), /* whole, so text stays sharp */
        .gray = view.shape.gray,
        .cursor = view.shape.cursor,
    };
    call->is_zoom = true;
    return take_picture(call, view, err);
}

int tool_zoom(struct tool_call *call, struct error *err)
{
    return tool_call_await(call, facts_job_new(&call->options.picture.view), zoom_into, err);
}

/* Lays the call's own times over the wait, whose timeout grows by as much. */
static void apply_times(struct tool_call *call)
{
    struct wait_options *wait = &call->options.picture.wait;
    int react_ms = call->arguments.react_ms, stable_ms = call->arguments.stable_ms;
    if (react_ms >= 0)
        wait->react_ms = react_ms;
    if (stable_ms >= 0)
        wait->change.stable_ms = stable_ms;
    wait->timeout_ms += max_int(react_ms, 0) + max_int(stable_ms, 0);
    call->shown = call->options.picture.view;
}

static int show_if_changed(struct tool_call *call, const struct answer *answer, struct error *err)
{
    call->outcome = answer->outcome;
    call->wait = answer->wait;
    if (!answer->wait.changed && call->options.picture.wait.has_after)
        return reply_without_picture(call, NO_NEW_PICTURE);
    return reply_with_picture(call, answer, err);
}

static int await_change(struct tool_call *call, struct error *err)
{
    apply_times(call);
    struct wait_options *wait = &call->options.picture.wait;
    wait->after = call->arguments.since ? call->arguments.since : last_seq(call);
    wait->has_after = wait->after > 0;
    return tool_call_await(call, reaction_job_new(&call->options.picture, NULL, FILE_PNG, 0),
                           show_if_changed, err);
}

static int show_target(struct tool_call *call, const struct answer *answer, struct error *err)
{
    (void)answer;
    call->arguments.react_ms = 0;
    return await_change(call, err);
}

/* Unlike the action, this leaves the mouse and keyboard to others meanwhile. */
static int await_target(struct tool_call *call, struct error *err)
{
    const struct tool_arguments *given = &call->arguments;
    if (given->awaited && given->gone)
        return error_set(err, FAULT_INVALID, "give \"for\" or \"gone\", not both");
    int status = target_from_json(&call->awaited, given->gone ? given->gone : given->awaited, err);
    if (status < 0)
        return status;
    if (call->awaited.kind == TARGET_ELEMENT && call->options.why_read_only)
        return error_set(err, FAULT_FORBIDDEN, "%s", call->options.why_read_only);
    struct picture_request request = {
        call->options.picture.view,
        {.until_match = true,
         .timeout_ms = given->react_ms < 0 ? WAIT_DEFAULT_TIMEOUT_MS : given->react_ms,
         .on_timeout = ON_TIMEOUT_FAIL}};
    struct find_options options = {&call->awaited, given->gone ? PRESENCE_GONE : PRESENCE_FOUND};
    return tool_call_await(call, find_job_new(&request, &options), show_target, err);
}

int tool_wait(struct tool_call *call, struct error *err)
{
    if (call->arguments.awaited || call->arguments.gone)
        return await_target(call, err);
    if (call->arguments.react_ms < 0)
        call->arguments.react_ms = WAIT_DEFAULT_MS;
    return await_change(call, err);
}

static int show_late_change(struct tool_call *call, const struct answer *answer, struct error *err)
{
    call->has_late_change = answer->wait.changed;
    return call->has_late_change ? reply_with_picture(call, answer, err)
                                 : reply_without_picture(call, NO_NEW_PICTURE);
}

/* After actions that changed nothing, the model's last picture may still be out of date. */
static int compare_with_last(struct tool_call *call, struct error *err)
{
    struct picture_request picture = call->options.picture;
    picture.wait.has_after = true;
    picture.wait.after = last_seq(call);
    picture.wait.react_ms = picture.wait.change.stable_ms = 0;
    picture.wait.idle = false;
    return tool_call_await(call, reaction_job_new(&picture, NULL, FILE_PNG, 0), show_late_change,
                           err);
}

static int show_reaction(struct tool_call *call, const struct answer *answer, struct error *err)
{
    call->outcome = answer->outcome;
    call->wait = answer->wait;
    if (!call->arguments.picture)
        return reply_without_picture(call, "No picture was asked for.");
    if (answer->wait.changed || !last_seq(call))
        return reply_with_picture(call, answer, err);
    return answer->facts.seq == last_seq(call) ? reply_without_picture(call, NO_NEW_PICTURE)
                                               : compare_with_last(call, err);
}

static bool ends_in_launch(const struct batch *batch)
{
    return batch->count && batch->actions[batch->count - 1].kind == ACTION_LAUNCH;
}

static int perform(struct tool_call *call, const json_t *actions, struct error *err)
{
    /* A model may think for long between a down and its up. */
    struct input_options options = {.lease_ms = LEASE_MAX_MS,
                                    .marks = !call->options.leaves_no_steps};
    step_record_add_actions(&call->step, actions);
    call->action_count = json_array_size(actions);
    int status = batch_from_json(&options.batch, actions, err);
    if (status == 0)
        status = batch_check_launch(&options.batch, call->options.allows_launch, err);
    if (status == 0 && call->arguments.react_ms < 0 && ends_in_launch(&options.batch))
        call->arguments.react_ms = LAUNCH_WAIT_MS;
    apply_times(call);
    if (status == 0)
        status =
            tool_call_await(call, reaction_job_new(&call->options.picture, &options, FILE_PNG, 0),
                            show_reaction, err);
    batch_free(&options.batch);
    return status;
}

int tool_action(struct tool_call *call, struct error *err)
{
    json_t *actions = json_pack("[{ss}]", "do", call->tool->name);
    json_t *action = json_array_get(actions, 0);
    json_object_update_missing(action, call->json);
    for (const struct field *field = acting_arguments; field->name; field++)
        json_object_del(action, field->name);
    int status = perform(call, actions, err);
    json_decref(actions);
    return status;
}

int tool_actions(struct tool_call *call, struct error *err)
{
    const json_t *actions = call->arguments.actions;
    for (size_t i = 0; i < json_array_size(actions); i++) {
        json_t *action = json_array_get(actions, i);
        const struct action_spec *spec =
            action_find(json_string_value(json_object_get(action, "do")));
        if (spec)
            fields_repair_json(spec->fields, action);
    }
    return perform(call, actions, err);
}
