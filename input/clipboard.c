#include "input/clipboard.h"

#include <string.h>

#include "input/seat.h"

#define COPY_TIMEOUT_US US_PER_S /* for a program to act on a Ctrl+C that it has been sent */

void clipboard_free(struct clipboard *clipboard)
{
    bytes_free(&clipboard->whole.data);
    clipboard->whole_formats = 0;
}

static void set_state(struct clipboard *clipboard, struct clipboard_state state)
{
    clipboard_free(clipboard);
    clipboard->state = state;
    if (clipboard->listener.on_change)
        clipboard->listener.on_change(clipboard->listener.context, state);
}

void clipboard_note_change(struct clipboard *clipboard, bool is_empty)
{
    set_state(clipboard, (struct clipboard_state){clipboard->state.serial + 1, is_empty});
}

/* A picture that is cut short would show as a broken one wherever it is pasted. */
static bool is_whole_png(const struct bytes *data)
{
    static const char first[] = "\x89PNG\r\n\x1a\n", last[] = "\0\0\0\0IEND\xae\x42\x60\x82";
    return data->size > sizeof first && memcmp(data->data, first, sizeof first - 1) == 0 &&
           memmem(data->data, data->size, last, sizeof last - 1);
}

static int read_first_format(struct seat *seat, struct clipboard_task *task, struct error *err)
{
    struct clipboard_content *content = &task->content;
    for (enum clipboard_format format = 0; format < CLIPBOARD_FORMAT_COUNT; format++) {
        if (!(task->formats >> format & 1))
            continue;
        content->format = format;
        int status = seat->ops->read_selection(seat, task->selection, content, err);
        if (status == 0 && format == CLIPBOARD_PNG && content->data.size &&
            !is_whole_png(&content->data))
            status =
                error_set(err, FAULT_UNSUPPORTED,
                          "the clipboard's picture claims to be a PNG, and is not a whole one");
        if (status < 0 || content->data.size)
            return status;
    }
    content->format = CLIPBOARD_TEXT;
    return 0;
}

/* The owner is asked once, and the later pieces come from what it gave. */
static int read_piece(struct clipboard *clipboard, struct seat *seat, struct clipboard_task *task,
                      struct error *err)
{
    if (task->offset == 0 || clipboard->whole_formats != task->formats) {
        uint64_t serial = clipboard->state.serial;
        int status = read_first_format(seat, task, err);
        if (status < 0)
            return status;
        clipboard_free(clipboard);
        clipboard->whole = task->content;
        clipboard->whole_formats = clipboard->state.serial == serial ? task->formats : 0;
    }
    const struct bytes *whole = &clipboard->whole.data;
    size_t left = task->offset < whole->size ? whole->size - task->offset : 0;
    size_t size = left < task->max_bytes ? left : task->max_bytes;
    task->content = (struct clipboard_content){clipboard->whole.format};
    task->total_bytes = whole->size;
    int status =
        size ? bytes_append(&task->content.data, whole->data + task->offset, size, err) : 0;
    if (size == left)
        clipboard_free(clipboard);
    return status;
}

int clipboard_read(struct clipboard *clipboard, struct seat *seat, struct clipboard_task *task,
                   struct error *err)
{
    if (task->max_bytes)
        return read_piece(clipboard, seat, task, err);
    int status = read_first_format(seat, task, err);
    task->total_bytes = task->content.data.size;
    return status;
}

static int take_events(struct seat *seat, struct error *err)
{
    int status = seat->ops->commit(seat, err);
    return status < 0 ? status : seat->ops->idle(seat, 0, err);
}

static int write_selections(struct clipboard *clipboard, struct seat *seat,
                            struct clipboard_task *task, struct error *err)
{
    bool both = task->selection == SELECTION_COUNT;
    enum selection first = both ? SELECTION_CLIPBOARD : task->selection;
    int status = seat->ops->write_selection(seat, first, &task->content, err);
    /* Word of an earlier change must not come after that of this one. */
    if (status < 0 || first == SELECTION_PRIMARY || (status = take_events(seat, err)) < 0)
        return status;
    set_state(clipboard, (struct clipboard_state){clipboard->state.serial + !task->is_paste});
    if (both && seat->ops->offer_primary)
        status = seat->ops->offer_primary(seat, &task->content, err);
    return status == FAULT_UNSUPPORTED ? 0 : status; /* the display has no primary selection */
}

/* Returns 1 if the task is to write. */
static int check_condition(struct clipboard *clipboard, struct seat *seat,
                           const struct clipboard_task *task, struct error *err)
{
    if (!task->is_paste || task->content.data.size == 0)
        return !task->is_paste;
    int status = seat->ops->await_programs(seat, clock_now_us() + COPY_TIMEOUT_US, err);
    if ((status < 0 && status != FAULT_TIMEOUT) || (status = take_events(seat, err)) < 0)
        return status;
    return clipboard->state.serial == task->since || clipboard->state.is_empty;
}

int clipboard_write(struct clipboard *clipboard, struct seat *seat, struct clipboard_task *task,
                    struct error *err)
{
    const struct clipboard_content *content = &task->content;
    if (content->format == CLIPBOARD_PNG && (content->data.size || !task->is_paste) &&
        !is_whole_png(&content->data))
        return error_set(err, FAULT_INVALID, "the picture is not a whole PNG file");
    int status = check_condition(clipboard, seat, task, err);
    return status > 0 ? write_selections(clipboard, seat, task, err) : status;
}
