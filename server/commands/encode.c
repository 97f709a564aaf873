#include <stdio.h>
#include <unistd.h>

#include "codec/decoder.h"
#include "lib/view_stream.h"
#include "server/commands/commands.h"
#include "server/commands/frame_reader.h"
#include "server/commands/interruption.h"
#include "server/drafts/drafter.h"
#include "server/formats/convert.h"
#include "server/formats/file_type.h"
#include "server/formats/recording_writer.h"

/* A recording has no lag to fear, so it may run so far ahead of its rate. */
#define CREDIT_US (500 * US_PER_MS)
/* A file's times start at 0, which the drafter would take for never. */
#define EPOCH_US (60 * US_PER_S)

/* Records a view within a bitrate, as if over a link of that rate. */
struct bitrate_encoder {
    struct recording_writer *recording;
    int bitrate_kbps;
    struct drafter *drafter;
    int frames; /* that wait for the link */
    int64_t free_us, frame_us, step_us;
};

static int step(struct bitrate_encoder *encoder, int64_t time_us, bool is_last, struct error *err)
{
    double bytes_per_s = 125.0 * encoder->bitrate_kbps;
    struct draft_step limits = {
        EPOCH_US + time_us, clock_date_us(time_us), encoder->frames, bytes_per_s, true, is_last,
        .is_capped = true};
    struct message message;
    encoder->frames = 0;
    encoder->step_us = time_us;
    uint64_t before = encoder->recording->written_bytes;
    int status = drafter_step(encoder->drafter, &limits, &message, err);
    if (status > 0)
        status = recording_add(encoder->recording, message, err);
    double written = (double)(encoder->recording->written_bytes - before);
    encoder->free_us =
        later_us(encoder->free_us, time_us) + (int64_t)(written / bytes_per_s * US_PER_S);
    return status;
}

static int64_t next_step_us(const struct bitrate_encoder *encoder)
{
    int64_t due_us = drafter_due_us(encoder->drafter, encoder->frames);
    if (due_us == INT64_MAX)
        return due_us;
    int64_t earliest_us = encoder->frames ? encoder->frame_us : encoder->step_us + US_PER_MS;
    return later_us(later_us(due_us - EPOCH_US, earliest_us),
                    encoder->free_us - (encoder->frames ? CREDIT_US : 0));
}

/* Records what the link has had time for until then. */
static int bitrate_encoder_pass_time(struct bitrate_encoder *encoder, int64_t time_us,
                                     struct error *err)
{
    int status = 0;
    while (status == 0 && encoder->drafter && next_step_us(encoder) <= time_us)
        status = step(encoder, next_step_us(encoder), false, err);
    return status;
}

static int bitrate_encoder_add_frame(struct bitrate_encoder *encoder, struct view *view,
                                     int64_t time_us, struct error *err)
{
    if (!encoder->drafter &&
        !(encoder->drafter = drafter_new((struct draft_options){DRAFT_VP8, .whole = true},
                                         (struct client_picture){0})))
        return error_no_memory(err);
    int status = bitrate_encoder_pass_time(encoder, time_us - 1, err);
    if (status == 0)
        status = drafter_take(encoder->drafter, view, err);
    encoder->frames++;
    encoder->frame_us = time_us;
    return status < 0 ? status : bitrate_encoder_pass_time(encoder, time_us, err);
}

/* Makes the last picture exact. */
static int bitrate_encoder_finish(struct bitrate_encoder *encoder, int64_t time_us,
                                  struct error *err)
{
    int status = bitrate_encoder_pass_time(encoder, time_us, err);
    return status < 0 || !encoder->drafter ? status : step(encoder, time_us, true, err);
}

static int add_frame(struct recording_writer *recording, struct frame_reader *reader,
                     struct view_stream *stream, struct error *err)
{
    struct message message;
    int64_t date_us = clock_date_us(reader->time_us);
    int changed = view_stream_advance(stream, reader->view, date_us, &message, err);
    if (changed < 0)
        return changed;
    /* A frame that equals the last is still a frame, so that decoding gives as many as went in. */
    uint8_t head[CODED_HEADROOM_BYTES];
    if (!changed)
        message = message_update(&(struct coded_tiles){.data = head + sizeof head}, date_us);
    return recording_add(recording, message, err);
}

/* Frees `written`, which holds messages unless `status` is an error. */
static int add_written(struct recording_writer *recording, int status, struct bytes *written,
                       struct error *err)
{
    if (status == 0)
        status = recording_add(recording, (struct message){written->data, written->size, 0}, err);
    bytes_free(written);
    return status;
}

static int add_heartbeat(struct recording_writer *recording, const struct frame_reader *reader,
                         enum stream_state state, struct error *err)
{
    const char *reason =
        state == STREAM_OFFLINE ? source_status(reader->scene.display.source)->error.text : NULL;
    struct bytes heartbeat = {0};
    int status = message_heartbeat(&heartbeat, clock_date_us(reader->time_us), state, reason, err);
    return add_written(recording, status, &heartbeat, err);
}

static int follow_date(struct recording_writer *recording, const struct frame_reader *reader,
                       struct error *err)
{
    const struct source_status *source = source_status(reader->scene.display.source);
    int64_t old_date_us = clock_date_us(reader->time_us);
    if (!source->live || !clock_follow_date())
        return 0;
    struct bytes written = {0};
    int status = message_clock_change(&written, old_date_us, clock_date_us(reader->time_us),
                                      reader->offline ? STREAM_OFFLINE : STREAM_ONLINE, NULL, err);
    return add_written(recording, status, &written, err);
}

static int add_annotation(struct recording_writer *recording, const struct decoded *annotation,
                          struct error *err)
{
    static const enum message_type types[] = {[DECODED_STEP] = MESSAGE_STEP,
                                              [DECODED_EVENT] = MESSAGE_EVENT,
                                              [DECODED_STEP_PICTURE] = MESSAGE_STEP_PICTURE};
    struct bytes written = {0};
    int status;
    if (annotation->kind == DECODED_MARK)
        status = message_mark(&written, annotation->time_us, annotation->text, err);
    else if (annotation->kind == DECODED_LOSS)
        status = message_loss(&written, annotation->text, err);
    else
        status = message_annotation(&written, types[annotation->kind], annotation->time_us,
                                    annotation->data, annotation->size, err);
    return add_written(recording, status, &written, err);
}

struct annotation_copier {
    struct recording_writer *recording;
    bool keeps_steps, has_warned;
    int status;
    struct error error;
};

static void copy_annotation(void *context, const struct decoded *annotation)
{
    struct annotation_copier *copier = context;
    if (annotation->data && !copier->keeps_steps) {
        if (!copier->has_warned)
            log_line("warning: the steps are left out, as they need the recording's own pictures");
        copier->has_warned = true;
    } else if (copier->status == 0) {
        copier->status = add_annotation(copier->recording, annotation, &copier->error);
    }
}

static bool keeps_pictures(const struct settings *settings)
{
    struct view_shape shape = settings->view.shape;
    shape.cursor = false; /* a file has none to add */
    return !settings->bitrate_kbps && view_shape_equal(&shape, &(struct view_shape){0});
}

/* The recording gets an end of its own, so it must say that its source had none. */
static int note_source_faults(struct recording_writer *recording,
                              const struct source_status *source, struct error *err)
{
    struct decoded loss = {.kind = DECODED_LOSS};
    if (source->ended && source->error.text[0])
        loss.text = "this recording ends early: the file that it was made from is cut short";
    else if (source->skipped_frames > 0)
        loss.text = "frames are missing: the file that this was made from is damaged";
    return loss.text ? add_annotation(recording, &loss, err) : 0;
}

static int add_event(struct bitrate_encoder *encoder, struct frame_reader *reader,
                     struct view_stream *stream, enum frame_event event, struct error *err)
{
    if (event == FRAME_NEW)
        return encoder->bitrate_kbps
                   ? bitrate_encoder_add_frame(encoder, reader->view, reader->time_us, err)
                   : add_frame(encoder->recording, reader, stream, err);
    int status = event == FRAME_END ? bitrate_encoder_finish(encoder, reader->time_us, err)
                 : reader->offline  ? 0
                                    : bitrate_encoder_pass_time(encoder, reader->time_us, err);
    enum stream_state state = event == FRAME_END ? STREAM_ENDED
                              : reader->offline  ? STREAM_OFFLINE
                                                 : STREAM_ONLINE;
    return status < 0 ? status : add_heartbeat(encoder->recording, reader, state, err);
}

/* The reader stands at its first frame. */
static int record(struct recording_writer *recording, struct frame_reader *reader,
                  struct error *err)
{
    struct view_stream stream = {.engine = reader->scene.engine};
    struct bitrate_encoder encoder = {recording, reader->scene.settings->bitrate_kbps};
    struct source *source = reader->scene.display.source;
    struct annotation_copier copier = {recording, keeps_pictures(reader->scene.settings)};
    source_listen_for_annotations(source, (struct annotation_listener){copy_annotation, &copier});
    int event = FRAME_NEW;
    while (event > FRAME_END) {
        int status = add_event(&encoder, reader, &stream, event, err);
        if (status == 0)
            status = follow_date(recording, reader, err);
        char size[32];
        snprintf(size, sizeof size, ", %.1f MB", (double)recording->written_bytes / 1e6);
        frame_reader_show_progress(reader, size);
        event = status < 0 ? status : frame_reader_next(reader, err);
        if (copier.status < 0)
            event = error_set(err, copier.status, "%s", copier.error.text);
    }
    source_listen_for_annotations(source, (struct annotation_listener){0});
    if (event == FRAME_END)
        event = note_source_faults(recording, source_status(source), err);
    if (event == FRAME_END)
        event = add_event(&encoder, reader, &stream, FRAME_END, err);
    view_stream_release(&stream);
    drafter_free(encoder.drafter);
    return event;
}

/* `given` is the path, or NULL for the usual one. */
static int encode(const struct settings *settings, const char *given, struct error *err)
{
    struct frame_reader reader;
    struct recording_writer recording = {0};
    char dated[NAME_MAX];
    int status = frame_reader_open(&reader, settings, true, err);
    if (status >= 0)
        status = frame_reader_next(&reader, err);
    if (status >= 0)
        status = recording_open(&recording, output_choose_path(given, "tcs", dated), err);
    if (status >= 0)
        status = recording_add(&recording, message_signature(), err);
    if (status >= 0)
        status = recording_add(&recording, message_recording(), err);
    if (status >= 0)
        status = record(&recording, &reader, err);
    if (status >= 0)
        status = recording_end(&recording, err);
    if (status >= 0)
        status = output_finish(&recording.output, err);
    if (recording.output.is_open && recording.output.created[0])
        log_line("the frames so far are in %s", recording.output.created);
    recording_release(&recording);
    frame_reader_close(&reader);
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
    status = convert_recording(recorded, settings->output, err);
    if (status < 0)
        return error_set(err, status, "%s; the recording is in %s", err->text, recorded);
    unlink(recorded);
    return 0;
}

int command_encode(const struct invocation *call, struct error *err)
{
    const struct settings *settings = &call->settings;
    const char *path = settings->output;
    if (file_type_of(path) != FILE_TYPE_MP4) {
        int status = path ? recording_check_name(path, err) : 0;
        return status < 0 ? status : encode(settings, path, err);
    }
    int status = convert_check_target(path, err);
    return status < 0 ? status : encode_video(settings, err);
}
