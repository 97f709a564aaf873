/* The tools that answer with text. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/mcp/tools.h"

/* Within RESULT_MAX_BYTES, even if each byte of every title needs escaping in both its copies. */
#define WINDOWS_LISTED_MAX 250

static int int_at(const json_t *object, const char *name)
{
    return (int)json_integer_value(json_object_get(object, name));
}

/* NULL if none of it is in the view. */
static json_t *window_in_view(const json_t *window, const struct picture_facts *view)
{
    struct rect place = {int_at(window, "x"), int_at(window, "y"), int_at(window, "width"),
                         int_at(window, "height")};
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

static int reply_with_windows(struct tool_call *call, const struct answer *answer,
                              struct error *err)
{
    const json_t *all = json_object_get(answer->json, "windows");
    json_t *listed = json_array(), *structured = json_pack("{so}", "windows", listed);
    if (!structured)
        return error_no_memory(err);
    for (size_t i = json_array_size(all); i-- > 0;)
        json_array_append_new(listed, window_in_view(json_array_get(all, i), &call->facts));
    size_t count = json_array_size(listed);
    if (count > WINDOWS_LISTED_MAX)
        json_object_set_new(structured, "not_listed",
                            json_integer((json_int_t)(count - WINDOWS_LISTED_MAX)));
    while (count > WINDOWS_LISTED_MAX)
        json_array_remove(listed, --count);
    char *text = json_dumps(structured, JSON_COMPACT);
    int status = text ? tool_call_add_text(call, json_string(text)) : error_no_memory(err);
    json_object_set_new(call->result, "structuredContent", structured);
    free(text);
    return status;
}

static int list_windows(struct tool_call *call, const struct answer *answer, struct error *err)
{
    call->facts = answer->facts;
    return tool_call_await(call, screen_job_new(), reply_with_windows, err);
}

int tool_windows(struct tool_call *call, struct error *err)
{
    return tool_call_await(call, facts_job_new(&call->options.picture.view), list_windows, err);
}

/* The bytes of whole characters that fit a result, also if a host escapes all but ASCII. */
static size_t length_that_fits(const struct bytes *text)
{
    size_t length = 0;
    for (size_t escaped = 0; length < text->size; length++) {
        uint8_t byte = text->data[length];
        if ((byte & 0xc0) == 0x80)
            continue;
        if (byte >= 0xf0)
            escaped += strlen("\\ud83d\\ude00");
        else if (byte == '"' || byte == '\\' || byte == '\n' || byte == '\r' || byte == '\t')
            escaped += strlen("\\n");
        else
            escaped += byte < ' ' || byte > '~' ? strlen("\\u00e9") : 1;
        if (escaped > RESULT_MAX_BYTES)
            break;
    }
    return length;
}

static int reply_with_clipboard(struct tool_call *call, const struct answer *answer,
                                struct error *err)
{
    (void)err;
    const struct bytes *text = answer->text;
    if (call->arguments.text)
        return tool_call_add_text(call, json_string("The clipboard now has that text."));
    size_t length = length_that_fits(text);
    tool_call_add_text(call, json_stringn_nocheck(length ? (char *)text->data : "", length));
    if (length < text->size)
        tool_call_add_text(call,
                           json_sprintf("That is only the first %zu of the clipboard's %zu bytes.",
                                        length, text->size));
    return 0;
}

int tool_clipboard(struct tool_call *call, struct error *err)
{
    const json_t *text = call->arguments.text;
    if (json_string_length(text) > (size_t)CLIPBOARD_MAX_MB << 20)
        return error_set(err, FAULT_INVALID, "the text is over the limit of %d MB",
                         CLIPBOARD_MAX_MB);
    struct job *job = text ? clipboard_write_job_new(SELECTION_COUNT, json_string_value(text),
                                                     json_string_length(text))
                           : clipboard_read_job_new(SELECTION_CLIPBOARD);
    return tool_call_await(call, job, reply_with_clipboard, err);
}
