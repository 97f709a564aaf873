#include <stdio.h>
#include <unistd.h>

#include "capture/video/annotations.h"
#include "lib/view_stream.h"
#include "server/commands/artifact.h"
#include "server/commands/commands.h"
#include "server/commands/intake.h"
#include "server/commands/interruption.h"
#include "server/commands/mp4.h"
#include "server/commands/recording.h"
#include "server/commands/thrift.h"

static int add_frame(struct recording *recording, struct intake *intake, struct view_stream *stream,
                     struct error *err)
{
    struct message message;
    int64_t date_us = clock_date_us(intake->time_us);
    int changed = view_stream_advance(stream, intake->view, date_us, &message, err);
    if (changed < 0)
        return changed;
    /* A frame that equals the last is still a frame, so that decoding gives as many as went in. */
    uint8_t head[CODED_HEADROOM_BYTES];
    if (!changed)
        message = message_update(&(struct coded_tiles){.data = head + sizeof head}, date_us);
    return recording_add(recording, message, err);
}

/* Frees `written`, which holds messages unless `status` is an error. */
static int add_written(struct recording *recording, int status, struct bytes *written,
                       struct error *err)
{
    if (status == 0)
        status = recording_add(recording, (struct message){written->data, written->size, 0}, err);
    bytes_free(written);
    return status;
}

static int add_heartbeat(struct recording *recording, const struct intake *intake,
                         enum stream_state state, struct error *err)
{
    const char *reason =
        state == STREAM_OFFLINE ? source_status(intake->scene.source)->error.text : NULL;
    struct bytes heartbeat = {0};
    int status = message_heartbeat(&heartbeat, clock_date_us(intake->time_us), state, reason, err);
    return add_written(recording, status, &heartbeat, err);
}

static int follow_date(struct recording *recording, const struct intake *intake, struct error *err)
{
    const struct source_status *source = source_status(intake->scene.source);
    int64_t old_date_us = clock_date_us(intake->time_us);
    if (!source->live || !clock_follow_date())
        return 0;
    struct bytes written = {0};
    int status = message_clock_change(&written, old_date_us, clock_date_us(intake->time_us),
                                      intake->offline ? STREAM_OFFLINE : STREAM_ONLINE, NULL, err);
    return add_written(recording, status, &written, err);
}

static int add_annotation(struct recording *recording, const struct decoded *annotation,
                          struct error *err)
{
    struct bytes written = {0};
    int status = annotation->kind == DECODED_MARK
                     ? message_mark(&written, annotation->time_us, annotation->text, err)
                     : message_loss(&written, annotation->text, err);
    return add_written(recording, status, &written, err);
}

struct annotation_copier {
    struct recording *recording;
    int status;
    struct error error;
};

static void copy_annotation(void *context, const struct decoded *annotation)
{
    struct annotation_copier *copier = context;
    if (copier->status == 0)
        copier->status = add_annotation(copier->recording, annotation, &copier->error);
}

/* The recording gets an end of its own, so it must say that its source had none. */
static int note_source_faults(struct recording *recording, const struct source_status *source,
                              struct error *err)
{
    struct decoded loss = {.kind = DECODED_LOSS};
    if (source->ended && source->error.text[0])
        loss.text = "this recording ends early: the file that it was made from is cut short";
    else if (source->skipped_frames > 0)
        loss.text = "frames are missing: the file that this was made from is damaged";
    return loss.text ? add_annotation(recording, &loss, err) : 0;
}

static int add_event(struct thrift *thrift, struct intake *intake, struct view_stream *stream,
                     enum intake_event event, struct error *err)
{
    if (event == INTAKE_FRAME)
        return thrift->bitrate_kbps ? thrift_add_frame(thrift, intake->view, intake->time_us, err)
                                    : add_frame(thrift->recording, intake, stream, err);
    int status = event == INTAKE_END ? thrift_finish(thrift, intake->time_us, err)
                 : intake->offline   ? 0
                                     : thrift_pass_time(thrift, intake->time_us, err);
    enum stream_state state = event == INTAKE_END ? STREAM_ENDED
                              : intake->offline   ? STREAM_OFFLINE
                                                  : STREAM_ONLINE;
    return status < 0 ? status : add_heartbeat(thrift->recording, intake, state, err);
}

/* The intake stands at its first frame. */
static int record(struct recording *recording, struct intake *intake, struct error *err)
{
    struct view_stream stream = {.engine = intake->scene.engine};
    struct thrift thrift = {recording, intake->scene.settings->bitrate_kbps};
    struct source *source = intake->scene.source;
    struct annotation_copier copier = {recording};
    source_listen_for_annotations(source, (struct annotation_listener){copy_annotation, &copier});
    int event = INTAKE_FRAME;
    while (event > INTAKE_END) {
        int status = add_event(&thrift, intake, &stream, event, err);
        if (status == 0)
            status = follow_date(recording, intake, err);
        char size[32];
        snprintf(size, sizeof size, ", %.1f MB", (double)recording->written_bytes / 1e6);
        intake_show_progress(intake, size);
        event = status < 0 ? status : intake_next(intake, err);
        if (copier.status < 0)
            event = error_set(err, copier.status, "%s", copier.error.text);
    }
    source_listen_for_annotations(source, (struct annotation_listener){0});
    if (event == INTAKE_END)
        event = note_source_faults(recording, source_status(source), err);
    if (event == INTAKE_END)
        event = add_event(&thrift, intake, &stream, INTAKE_END, err);
    view_stream_release(&stream);
    thrift_release(&thrift);
    return event;
}

/* `given` is the path, or NULL for the usual one. */
static int encode(const struct settings *settings, const char *given, struct error *err)
{
    struct intake intake;
    struct recording recording = {0};
    char dated[NAME_MAX];
    int status = intake_open(&intake, settings, true, err);
    if (status >= 0)
        status = intake_next(&intake, err);
    if (status >= 0)
        status = recording_open(&recording, output_choose_path(given, "tcs", dated), err);
    if (status >= 0)
        status = record(&recording, &intake, err);
    if (status >= 0)
        status = recording_finish(&recording, err);
    recording_release(&recording);
    intake_close(&intake);
    return status;
}

/* By way of a recording, so that ffmpeg can neither hold up the capture nor lose it. */
static int encode_video(const struct settings *settings, struct error *err)
{
    char recorded[PATH_MAX];
    snprintf(recorded, sizeof recorded, "%s.%d.tcs.gz", settings->output, getpid());
    int status = encode(settings, recorded, err);
    if (status < 0)
        return status;
    interruption_forget();
    status = artifact_convert(recorded, settings->output, err);
    if (status < 0)
        return error_set(err, status, "%s; the recording is in %s", err->text, recorded);
    unlink(recorded);
    return 0;
}

int command_encode(const struct invocation *call, struct error *err)
{
    const struct settings *settings = &call->settings;
    const char *path = settings->output;
    if (!path || !mp4_is_named(path)) {
        int status = path ? recording_check_name(path, err) : 0;
        return status < 0 ? status : encode(settings, path, err);
    }
    int status = artifact_check(path, err);
    return status < 0 ? status : encode_video(settings, err);
}
