/* The tools that answer with text. */
#include <stdlib.h>
#include <string.h>

#include "server/api/report.h"
#include "server/mcp/tools.h"

/* Within RESULT_MAX_BYTES, even if each byte of every title needs escaping in both its copies. */
#define WINDOWS_LISTED_MAX 250

static int int_at(const json_t *object, const char *name)
{
    return (int)json_integer_value(json_object_get(object, name));
}

static bool shares_title(const json_t *window, const json_t *all)
{
    const json_t *title = json_object_get(window, "title");
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *other = json_array_get(all, i);
        if (other != window && json_equal(title, json_object_get(other, "title")))
            return true;
    }
    return false;
}

/* A model pays for every word, so it is told only what is out of the ordinary. */
static json_t *brief_window(const json_t *window, const json_t *all,
                            const struct picture_facts *view)
{
    struct rect place = {int_at(window, "x"), int_at(window, "y"), int_at(window, "width"),
                         int_at(window, "height")};
    place = rect_intersect(place, (struct rect){0, 0, view->width, view->height});
    json_t *brief = json_pack("{sO}", "title", json_object_get(window, "title"));
    if (shares_title(window, all))
        json_object_set(brief, "id", json_object_get(window, "id"));
    if (!rect_is_empty(place) && json_is_true(json_object_get(window, "visible")))
        json_object_update_new(brief, report_rect(place));
    json_t *type = json_object_get(window, "type");
    if (json_is_string(type) && strcmp(json_string_value(type), "normal") != 0)
        json_object_set(brief, "type", type);
    static const char *const states[] = {"focused", "minimised", "maximised", "fullscreen"};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (json_is_true(json_object_get(window, states[i])))
            json_object_set_new(brief, states[i], json_true());
    }
    return brief;
}

static int reply_with_windows(struct tool_call *call, const struct answer *answer,
                              struct error *err)
{
    const json_t *all = json_object_get(answer->json, "windows");
    json_t *listed = json_array(), *structured = json_pack("{so}", "windows", listed);
    if (!structured)
        return error_no_memory(err);
    size_t count = json_array_size(all);
    for (size_t i = count; i-- > 0 && count - i <= WINDOWS_LISTED_MAX;)
        json_array_append_new(listed, brief_window(json_array_get(all, i), all, &answer->facts));
    if (count > WINDOWS_LISTED_MAX)
        json_object_set_new(structured, "not_listed",
                            json_integer((json_int_t)(count - WINDOWS_LISTED_MAX)));
    char *text = json_dumps(structured, JSON_COMPACT);
    int status = text ? tool_call_add_text(call, json_string(text)) : error_no_memory(err);
    json_object_set_new(call->result, "structuredContent", structured);
    free(text);
    return status;
}

int tool_windows(struct tool_call *call, struct error *err)
{
    struct find_options options = {&(struct target){TARGET_WINDOW}, .allows_no_list = true};
    struct job *job = find_job_new(&(struct picture_request){call->options.picture.view}, &options);
    return tool_call_await(call, job, reply_with_windows, err);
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
    const struct bytes *text = &answer->clipboard->content.data;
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
    struct clipboard_task task = {
        text ? SELECTION_COUNT : SELECTION_CLIPBOARD,
        {CLIPBOARD_TEXT, {(uint8_t *)json_string_value(text), json_string_length(text)}},
        .formats = 1U << CLIPBOARD_TEXT};
    struct job *job = text ? clipboard_write_job_new(&task) : clipboard_read_job_new(&task);
    return tool_call_await(call, job, reply_with_clipboard, err);
}
