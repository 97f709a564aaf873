#include "server/mcp/picture_tools.h"

#include <math.h>

#include "input/batch_json.h"
#include "input/seat_thread.h"
#include "server/mcp/picture_result.h"

#define WAIT_DEFAULT_MS 2000
#define WAIT_LONGEST_MS 50000 /* clients give up on a call after a minute */
#define STABLE_LONGEST_MS 5000
#define NO_NEW_PICTURE "Your last picture still shows it."

static double number_at(const json_t *object, const char *name)
{
    return json_number_value(json_object_get(object, name));
}

static int take_picture(struct tool_call *call, struct view_params view, struct error *err)
{
    call->shown = view;
    struct job *job = snapshot_job_new(&(struct picture_request){.view = view}, FILE_PNG, 0);
    return tool_call_await(call, job, picture_result_show, err);
}

int tool_screenshot(struct tool_call *call, const struct answer *answer, struct error *err)
{
    (void)answer;
    return take_picture(call, call->options.picture.view, err);
}

/* The pixels of the source under a stretch of the view, as far as that goes. */
static void stretch_in_source(double start, double length, int size, int source_size,
                              int *out_start, int *out_length)
{
    double factor = (double)source_size / size;
    *out_start = (int)floor(fmin(fmax(start, 0), size) * factor);
    *out_length = (int)ceil(fmin(fmax(start + length, 0), size) * factor) - *out_start;
}

static int zoom_into(struct tool_call *call, const struct answer *answer, struct error *err)
{
    const struct picture_facts *whole = &answer->facts;
    const json_t *given = call->arguments;
    double width = number_at(given, "width"), height = number_at(given, "height");
    struct rect part;
    stretch_in_source(number_at(given, "x"), width, whole->width, whole->source.width, &part.x,
                      &part.width);
    stretch_in_source(number_at(given, "y"), height, whole->height, whole->source.height, &part.y,
                      &part.height);
    if (width <= 0 || height <= 0 || rect_is_empty(part))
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

int tool_zoom(struct tool_call *call, const struct answer *answer, struct error *err)
{
    (void)answer;
    return tool_call_await(call, facts_job_new(&call->options.picture.view), zoom_into, err);
}

/* Lays the call's own times over the wait, whose timeout grows by as much. A time below 0 is none.
 */
static int read_wait(struct tool_call *call, const char *name, int react_ms, struct error *err)
{
    struct wait_options *wait = &call->options.picture.wait;
    int stable_ms = -1;
    if (argument_read_int(call->arguments, name, WAIT_LONGEST_MS, &react_ms, err) < 0 ||
        argument_read_int(call->arguments, "stable_ms", STABLE_LONGEST_MS, &stable_ms, err) < 0)
        return FAULT_INVALID;
    if (react_ms >= 0)
        wait->react_ms = react_ms;
    if (stable_ms >= 0)
        wait->change.stable_ms = stable_ms;
    wait->timeout_ms += max_int(react_ms, 0) + max_int(stable_ms, 0);
    call->shown = call->options.picture.view;
    return 0;
}

static uint64_t last_seq(const struct tool_call *call)
{
    return last_pictures_find(call->options.last_pictures, &call->options.picture.view);
}

static int show_if_changed(struct tool_call *call, const struct answer *answer, struct error *err)
{
    call->outcome = answer->outcome;
    call->wait = answer->wait;
    if (!answer->wait.changed && call->options.picture.wait.has_after)
        return reply_without_picture(call, NO_NEW_PICTURE);
    return picture_result_show(call, answer, err);
}

int tool_wait(struct tool_call *call, const struct answer *answer, struct error *err)
{
    (void)answer;
    if (read_wait(call, "ms", WAIT_DEFAULT_MS, err) < 0)
        return FAULT_INVALID;
    double since = number_at(call->arguments, "since");
    if (since < 0 || since > 0x1p53)
        return error_set(err, FAULT_INVALID, "since must be the frame number of an earlier result");
    struct wait_options *wait = &call->options.picture.wait;
    wait->after = since > 0 ? (uint64_t)since : last_seq(call);
    wait->has_after = wait->after > 0;
    return tool_call_await(call, reaction_job_new(&call->options.picture, NULL, FILE_PNG, 0),
                           show_if_changed, err);
}

static int show_late_change(struct tool_call *call, const struct answer *answer, struct error *err)
{
    call->has_late_change = answer->wait.changed;
    return call->has_late_change ? picture_result_show(call, answer, err)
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
    if (json_is_false(json_object_get(call->arguments, "picture")))
        return reply_without_picture(call, "No picture was asked for.");
    if (answer->wait.changed || !last_seq(call))
        return picture_result_show(call, answer, err);
    return answer->facts.seq == last_seq(call) ? reply_without_picture(call, NO_NEW_PICTURE)
                                               : compare_with_last(call, err);
}

static int perform(struct tool_call *call, const json_t *actions, struct error *err)
{
    /* A model may think for long between a down and its up. */
    struct input_options options = {.lease_ms = LEASE_MAX_MS, .marks = true};
    call->action_count = json_array_size(actions);
    int status = read_wait(call, "wait_ms", -1, err);
    if (status == 0)
        status = batch_from_json(&options.batch, actions, err);
    if (status == 0)
        status =
            tool_call_await(call, reaction_job_new(&call->options.picture, &options, FILE_PNG, 0),
                            show_reaction, err);
    batch_free(&options.batch);
    return status;
}

int tool_action(struct tool_call *call, const struct answer *answer, struct error *err)
{
    (void)answer;
    static const char *const not_of_action[] = {"wait_ms", "stable_ms", "picture"};
    json_t *actions = json_pack("[{ss}]", "do", call->tool->name);
    json_t *action = json_array_get(actions, 0);
    json_object_update_missing(action, call->arguments);
    for (size_t i = 0; i < COUNT_OF(not_of_action); i++)
        json_object_del(action, not_of_action[i]);
    int status = perform(call, actions, err);
    json_decref(actions);
    return status;
}

int tool_actions(struct tool_call *call, const struct answer *answer, struct error *err)
{
    (void)answer;
    return perform(call, json_object_get(call->arguments, "actions"), err);
}
