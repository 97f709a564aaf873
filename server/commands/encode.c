#include <stdio.h>

#include "lib/view_stream.h"
#include "server/commands/commands.h"
#include "server/commands/intake.h"
#include "server/commands/recording.h"

static int add_frame(struct recording *recording, struct intake *intake, struct view_stream *stream,
                     struct error *err)
{
    struct message message;
    int changed = view_stream_advance(stream, &intake->view, intake->time_us, &message, err);
    if (changed < 0)
        return changed;
    /* A frame that equals the last is still a frame, so that decoding gives as many as went in. */
    uint8_t head[CODED_HEADROOM_BYTES];
    if (!changed)
        message =
            message_update(&(struct coded_tiles){.data = head + sizeof head}, intake->time_us);
    return recording_add(recording, message, err);
}

static int add_heartbeat(struct recording *recording, const struct intake *intake,
                         enum stream_state state, struct error *err)
{
    const char *reason = state == STREAM_OFFLINE ? source_status(intake->source)->error.text : NULL;
    struct bytes heartbeat = {0};
    int status = message_heartbeat(&heartbeat, intake->time_us, state, reason, err);
    if (status == 0)
        status = recording_add(recording, (struct message){heartbeat.data, heartbeat.size, 0}, err);
    bytes_free(&heartbeat);
    return status;
}

/* The intake stands at its first frame. */
static int record(struct recording *recording, struct intake *intake, struct error *err)
{
    struct view_stream stream = {.engine = intake->engine};
    int event = INTAKE_FRAME;
    while (event > INTAKE_END) {
        enum stream_state state = intake->offline ? STREAM_OFFLINE : STREAM_ONLINE;
        int status = event == INTAKE_FRAME ? add_frame(recording, intake, &stream, err)
                                           : add_heartbeat(recording, intake, state, err);
        char size[32];
        snprintf(size, sizeof size, ", %.1f MB", (double)recording->written_bytes / 1e6);
        intake_show_progress(intake, size);
        event = status < 0 ? status : intake_next(intake, err);
    }
    view_stream_release(&stream);
    return event < 0 ? event : add_heartbeat(recording, intake, STREAM_ENDED, err);
}

int command_encode(const struct invocation *call, struct error *err)
{
    int status = call->settings.output ? recording_check_name(call->settings.output, err) : 0;
    if (status < 0)
        return status;

    struct intake intake;
    struct recording recording = {0};
    char dated[NAME_MAX];
    status = intake_open(&intake, &call->settings, true, err);
    if (status >= 0)
        status = intake_next(&intake, err);
    if (status >= 0) {
        const char *path = output_choose_path(call->settings.output, "tcs", dated);
        status = recording_open(&recording, path, err);
    }
    if (status >= 0)
        status = record(&recording, &intake, err);
    if (status >= 0)
        status = recording_finish(&recording, err);
    recording_release(&recording);
    intake_close(&intake);
    return status;
}
