#include "server/mcp/picture_result.h"

#include <inttypes.h>
#include <resolv.h>
#include <stdio.h>
#include <stdlib.h>

static const int jpeg_qualities[] = {90, 70, 40, 10};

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

int reply_without_picture(struct tool_call *call, const char *ending)
{
    const char *pixels = describe_pixels(call);
    return tool_call_add_text(
        call, json_sprintf("%s%s %s", pixels + (*pixels == ' '), describe_programs(call), ending));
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

static int try_jpeg(struct tool_call *call, struct error *err)
{
    if (call->jpeg_tries == COUNT_OF(jpeg_qualities))
        return reply_without_picture(call, "The picture is over the 1 MB that a result may have, "
                                           "even as a JPEG: the server needs a smaller width.");
    struct job *job = snapshot_job_new(&(struct picture_request){.view = call->shown}, FILE_JPEG,
                                       jpeg_qualities[call->jpeg_tries++]);
    return tool_call_await(call, job, picture_result_show, err);
}

int picture_result_show(struct tool_call *call, const struct answer *answer, struct error *err)
{
    const struct picture_facts *facts = &answer->facts;
    if (answer->file->bytes.size > RESULT_MAX_BYTES / 4 * 3)
        return try_jpeg(call, err);
    call->result = json_pack("{s[{ss ss so}]}", "content", "type", "image", "mimeType",
                             call->jpeg_tries ? "image/jpeg" : "image/png", "data",
                             base64_of(&answer->file->bytes));
    if (!call->result)
        return error_no_memory(err);
    char frame[32] = "";
    if (!call->is_zoom) {
        last_pictures_note(call->options.last_pictures,
                           &(struct last_picture){call->shown, facts->seq, call->cancellations});
        snprintf(frame, sizeof frame, ", frame %" PRIu64, facts->seq);
    }
    return tool_call_add_text(
        call, json_sprintf("%dx%d pixels%s.%s%s%s", facts->width, facts->height, frame,
                           describe_pixels(call), describe_programs(call),
                           call->jpeg_tries ? " It is a JPEG, since the exact picture is over 1 MB."
                                            : ""));
}
