#include "server/mcp/steps.h"

#include <errno.h>
#include <math.h>
#include <resolv.h>
#include <stdlib.h>

#include "input/batch_json.h"
#include "server/report/json_text.h"

#define WAIT_DEFAULT_MS 2000
#define WAIT_LONGEST_MS 50000 /* clients give up on a call after a minute */

static double number_at(const json_t *object, const char *name)
{
    return json_number_value(json_object_get(object, name));
}

/* Takes the words. */
static int tell(struct tool_call *call, json_t *words)
{
    call->result = json_pack("{s[{ss so}]}", "content", "type", "text", "text", words);
    return 0;
}

static int take_picture(struct tool_call *call, struct view_params view)
{
    call->job = snapshot_job_new(&(struct look_terms){.view = view}, FILE_PNG, 0);
    return 0;
}

int step_look(struct tool_call *call, const struct answer *answer, struct error *err)
{
    (void)answer;
    (void)err;
    return take_picture(call, call->terms.look.view);
}

int step_locate(struct tool_call *call, const struct answer *answer, struct error *err)
{
    (void)answer;
    (void)err;
    call->job = facts_job_new(&call->terms.look.view);
    return 0;
}

/* The pixels of the source under a stretch of the view, as far as that goes. */
static void stretch_in_source(double start, double length, int size, int source_size,
                              int *out_start, int *out_length)
{
    double factor = (double)source_size / size;
    *out_start = (int)floor(fmin(fmax(start, 0), size) * factor);
    *out_length = (int)ceil(fmin(fmax(start + length, 0), size) * factor) - *out_start;
}

int step_zoom(struct tool_call *call, const struct answer *answer, struct error *err)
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
        return error_set(err, -EINVAL,
                         "that part is empty or outside the screenshot, which is %dx%d",
                         whole->width, whole->height);
    struct view_params view = call->terms.look.view;
    double scale = fmin((double)whole->width / part.width, (double)whole->height / part.height);
    view.shape = (struct view_shape){
        .crop = rect_moved(part, view.shape.crop.x, view.shape.crop.y),
        .scale =
            scale < 1 ? scale : fmin(floor(scale), VIEW_MAX_SCALE), /* whole, so text stays sharp */
        .gray = view.shape.gray,
        .cursor = view.shape.cursor,
    };
    return take_picture(call, view);
}

int step_act(struct tool_call *call, const struct answer *answer, struct error *err)
{
    (void)answer;
    json_t *actions = json_pack("[{ss}]", "do", call->tool->name);
    json_object_update_missing(json_array_get(actions, 0), call->arguments);
    struct input_terms terms = {.marks = true};
    int status = batch_from_json(&terms.batch, actions, err);
    if (status == 0)
        call->job = reaction_job_new(&call->terms.look, &terms, FILE_PNG, 0);
    batch_free(&terms.batch);
    json_decref(actions);
    return status;
}

int step_wait(struct tool_call *call, const struct answer *answer, struct error *err)
{
    (void)answer;
    double ms =
        json_object_get(call->arguments, "ms") ? number_at(call->arguments, "ms") : WAIT_DEFAULT_MS;
    if (ms < 0 || ms > WAIT_LONGEST_MS)
        return error_set(err, -EINVAL, "ms must be from 0 to %d", WAIT_LONGEST_MS);
    struct look_terms look = call->terms.look;
    look.wait.react_ms = (int)ms;
    look.wait.timeout_ms += (int)ms;
    call->job = reaction_job_new(&look, NULL, FILE_PNG, 0);
    return 0;
}

static json_t *base64_of(const struct bytes *file)
{
    size_t capacity = (file->size + 2) / 3 * 4 + 1;
    char *text = malloc(capacity);
    int length = text ? b64_ntop(file->data, file->size, text, capacity) : -1;
    json_t *json = length < 0 ? NULL : json_stringn_nocheck(text, (size_t)length);
    free(text);
    return json;
}

int step_show(struct tool_call *call, const struct answer *answer, struct error *err)
{
    (void)err;
    static const char *const remarks[] = {
        [WAIT_PENDING] = "",
        [WAIT_MET] = " The screen changed, and has come to rest.",
        [WAIT_TIMED_OUT] = " The screen is still changing.",
        [WAIT_UNCHANGED] = " The screen did not change.",
    };
    call->result =
        json_pack("{s[{ss ss so} {ss so}]}", "content", "type", "image", "mimeType", "image/png",
                  "data", base64_of(&answer->file->bytes), "type", "text", "text",
                  json_sprintf("%dx%d pixels.%s", answer->facts.width, answer->facts.height,
                               remarks[answer->outcome]));
    return 0;
}

int step_ask_windows(struct tool_call *call, const struct answer *answer, struct error *err)
{
    (void)err;
    call->view = answer->facts;
    call->job = screen_job_new();
    return 0;
}

/* NULL if none of it is in the view. */
static json_t *window_in_view(const json_t *window, const struct picture_facts *view)
{
    struct rect place = {(int)number_at(window, "x"), (int)number_at(window, "y"),
                         (int)number_at(window, "width"), (int)number_at(window, "height")};
    if (rect_is_empty(place)) /* Wayland does not tell it */
        return json_pack("{sO}", "title", json_object_get(window, "title"));
    place = rect_intersect(place, view->source);
    if (rect_is_empty(place))
        return NULL;
    double across = (double)view->width / view->source.width,
           down = (double)view->height / view->source.height;
    return json_pack("{sO sI sI sI sI}", "title", json_object_get(window, "title"), "x",
                     llround((place.x - view->source.x) * across), "y",
                     llround((place.y - view->source.y) * down), "width",
                     llround(place.width * across), "height", llround(place.height * down));
}

int step_tell_windows(struct tool_call *call, const struct answer *answer, struct error *err)
{
    const json_t *all = json_object_get(answer->json, "windows");
    json_t *shown = json_array();
    for (size_t i = json_array_size(all); i-- > 0;)
        json_array_append_new(shown, window_in_view(json_array_get(all, i), &call->view));
    json_t *structured = json_pack("{so}", "windows", shown);
    char *text = json_dumps(structured, JSON_COMPACT);
    int status = text ? tell(call, json_string(text)) : error_no_memory(err);
    json_object_set_new(call->result, "structuredContent", structured);
    free(text);
    return status;
}

int step_use_clipboard(struct tool_call *call, const struct answer *answer, struct error *err)
{
    (void)answer;
    const json_t *text = json_object_get(call->arguments, "text");
    if (json_string_length(text) > (size_t)CLIPBOARD_MAX_MB << 20)
        return error_set(err, -EINVAL, "the text is over the limit of %d MB", CLIPBOARD_MAX_MB);
    call->job = text ? clipboard_write_job_new(SELECTION_COUNT, json_string_value(text),
                                               json_string_length(text))
                     : clipboard_read_job_new(SELECTION_CLIPBOARD);
    return 0;
}

int step_tell_clipboard(struct tool_call *call, const struct answer *answer, struct error *err)
{
    const struct bytes *text = answer->text;
    if (json_object_get(call->arguments, "text"))
        return tell(call, json_string("The clipboard now has that text."));
    if (!text_is_utf8(text->data, text->size))
        return error_set(err, -EBADMSG, "what is on the clipboard is not UTF-8 text");
    return tell(call, json_stringn_nocheck(text->size ? (char *)text->data : "", text->size));
}
