#include "server/control/calls.h"

#include <string.h>

#include "server/api/actions.h"
#include "server/api/json_text.h"

static int start_screen(const json_t *fields, const struct bytes *data, struct job **out,
                        struct error *err)
{
    (void)fields, (void)data, (void)err;
    *out = screen_job_new();
    return 0;
}

static const struct bytes *finish_screen(const struct answer *answer, json_t *reply)
{
    json_object_update_missing(reply, answer->json);
    return NULL;
}

static int start_resize(const json_t *fields, const struct bytes *data, struct job **out,
                        struct error *err)
{
    (void)data;
    json_t *actions =
        json_pack("[{ss sO* sO*}]", "do", "resize", "width", json_object_get(fields, "width"),
                  "height", json_object_get(fields, "height"));
    struct input_options options = {0};
    int status = batch_from_json(&options.batch, actions, err);
    if (status == 0)
        *out = input_job_new(&(struct view_params){0}, &options);
    batch_free(&options.batch);
    json_decref(actions);
    return status;
}

static uint64_t count_in(const json_t *fields, const char *name)
{
    double value = json_number_value(json_object_get(fields, name));
    return value > 0 && value < 0x1p53 ? (uint64_t)value : 0;
}

/* One piece, so that the client can pace a large picture. Text comes before a picture. */
static int start_reading(const json_t *fields, const struct bytes *data, struct job **out,
                         struct error *err)
{
    (void)data, (void)err;
    bool takes_png = json_is_true(json_object_get(fields, "png"));
    struct clipboard_task task = {
        SELECTION_CLIPBOARD, .formats = 1U << CLIPBOARD_TEXT | (unsigned)takes_png << CLIPBOARD_PNG,
        .offset = count_in(fields, "offset"), .max_bytes = count_in(fields, "max_bytes")};
    *out = clipboard_read_job_new(&task);
    return 0;
}

static const struct bytes *finish_reading(const struct answer *answer, json_t *reply)
{
    const struct clipboard_task *task = answer->clipboard;
    json_object_set_new(reply, "png", json_boolean(task->content.format == CLIPBOARD_PNG));
    json_object_set_new(reply, "total_bytes", json_integer((json_int_t)task->total_bytes));
    return &task->content.data;
}

static int start_writing(const json_t *fields, const struct bytes *data, struct job **out,
                         struct error *err)
{
    bool is_png = json_is_true(json_object_get(fields, "png"));
    if (data->size > (size_t)CLIPBOARD_MAX_MB << 20)
        return error_set(err, FAULT_BODY_TOO_LARGE, "the clipboard takes at most %d MB",
                         CLIPBOARD_MAX_MB);
    if (!is_png && !text_is_utf8(data->data, data->size))
        return error_set(err, FAULT_INVALID, "the text is not UTF-8");
    struct clipboard_task task = {SELECTION_COUNT,
                                  {is_png ? CLIPBOARD_PNG : CLIPBOARD_TEXT, *data},
                                  .is_paste = json_is_number(json_object_get(fields, "since")),
                                  .since = count_in(fields, "since")};
    *out = clipboard_write_job_new(&task);
    return 0;
}

static const struct call calls[] = {
    {"screen", CALL_READS, start_screen, finish_screen},
    {"resize", CALL_ADJUSTS, start_resize},
    {"read_clipboard", CALL_READS, start_reading, finish_reading},
    {"write_clipboard", CALL_IS_INPUT, start_writing},
};

const struct call *call_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (strcmp(calls[i].name, name) == 0)
            return &calls[i];
    }
    return NULL;
}
