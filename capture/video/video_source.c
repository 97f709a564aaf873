/* The source for files and pipes: it plays any format's frames, in real time or one by one. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "capture/backend.h"
#include "capture/monitors.h"
#include "capture/video/reader.h"

/* One poll does no more than this, however much input there is. */
#define POLL_READS 256
#define POLL_US (10 * US_PER_MS)

#define OVERDUE_US US_PER_S
#define LATEST_US 4e18 /* keeps sums of times within 64 bits */

struct video_source {
    struct source source;
    struct video_reader *reader;

    bool has_next;     /* a frame has been read and not shown */
    bool starved;      /* the last read ran out of input */
    int64_t next_us;   /* that frame's time, by the file */
    int64_t shown_us;  /* the time of the picture that is shown */
    int64_t offset_us; /* from the file's time to the clock's */

    struct rect area; /* the part of that picture which is shared */
    struct yuv_planes yuv;
    struct tile_set damage;
    bool pending;
};

static int64_t time_of_frame(const struct video_reader *reader, int64_t index)
{
    return llround(fmin((double)index * US_PER_S / reader->fps, LATEST_US));
}

static bool is_due(const struct video_source *video, int64_t time_us)
{
    return !video->source.status.online || time_us + video->offset_us <= clock_now_us();
}

/* `cause` is the fault, or NULL if the input simply ran out. */
static void end(struct video_source *video, const struct error *cause)
{
    struct source_status *status = &video->source.status;
    const struct video_reader *reader = video->reader;
    const char *name = reader->input.name;
    status->ended = true;
    status->failed = cause || !status->online;
    const struct video_format *better = status->online ? NULL : reader_better_format(reader);
    char hint[48] = "";
    if (better)
        snprintf(hint, sizeof hint, "; it looks like a file for %s:", better->kind);
    if (cause)
        error_describe(&status->error, "%s: %s%s", name, cause->text, hint);
    else if (status->failed && reader->skipped_frames)
        error_describe(&status->error, "%s: no frame is readable: %s%s", name,
                       reader->why_skipped.text, hint);
    else if (reader->cut_short)
        error_describe(&status->error, "%s: it is cut short within its %s%s", name,
                       status->online ? "last frame, or after it" : "first frame", hint);
    else if (status->failed)
        error_describe(&status->error, "%s: it holds no frames%s", name, hint);
}

static int note_damage(struct video_source *video, struct rect area, struct error *err)
{
    const struct tile_set *changed = video->reader->changed;
    if (!rect_equal(area, video->area)) {
        int status = tile_set_resize(&video->damage, area.width, area.height, err);
        if (status < 0)
            return status;
        video->area = area;
        changed = NULL;
    }
    if (!video->pending || !changed)
        tile_set_fill(&video->damage, !changed);
    for (int i = 0; changed && i < changed->count; i++)
        if (changed->marks[i])
            tile_set_mark(&video->damage, rect_moved(tile_rect(i, changed->width, changed->height),
                                                     -area.x, -area.y));
    return 0;
}

static int show_next(struct video_source *video, struct error *err)
{
    struct source_status *state = &video->source.status;
    struct video_reader *reader = video->reader;
    int status = reader->format->show(reader, err);
    video->has_next = false;
    reader->frame_index++;
    if (status <= 0)
        return status;

    struct rect area = reader->yuv.y ? reader->yuv.visible : pixels_bounds(&reader->pixels);
    status = confinement_crop(&area, video->source.options.confinement.crop, err);
    if (status == 0)
        status = note_damage(video, area, err);
    if (status < 0) { /* and the picture before this one is gone */
        state->online = false;
        return status;
    }
    if (!state->online)
        video->offset_us = clock_now_us() - video->next_us;
    video->shown_us = video->next_us;
    video->pending = state->online = true;
    state->error.text[0] = '\0';
    state->width = area.width;
    state->height = area.height;
    return 1;
}

static void read_next(struct video_source *video)
{
    struct video_reader *reader = video->reader;
    struct error err;
    if (video->source.options.paced && video->source.status.online)
        reader->overdue_index = llround((double)(clock_now_us() - video->offset_us - OVERDUE_US) *
                                        reader->fps / US_PER_S);
    int status = reader->format->read(reader, &err);
    video->starved = status == FAULT_PENDING;
    video->has_next = status > 0;
    if (video->has_next)
        video->next_us = reader->format->has_timestamps
                             ? reader->time_us
                             : time_of_frame(reader, reader->frame_index);
    else if (!video->starved)
        end(video, status < 0 ? &err : NULL);
}

/* Unpaced, the next frame waits until this one has been grabbed. */
static bool is_at_rest(const struct video_source *video)
{
    return video->source.status.ended || (video->pending && !video->source.options.paced);
}

/* False if there is nothing to do for now. */
static bool step(struct video_source *video)
{
    if (is_at_rest(video))
        return false;
    if (!video->has_next) {
        read_next(video);
        return video->has_next;
    }
    if (video->source.options.paced && !is_due(video, video->next_us))
        return false;
    bool was_online = video->source.status.online;
    struct error err;
    if (show_next(video, &err) < 0)
        end(video, &err);
    return was_online; /* so that a grab of the first frame finds just that */
}

static void video_poll(struct source *source)
{
    struct video_source *video = (struct video_source *)source;
    video->reader->input.budget = POLL_READS;
    int64_t stop_us = clock_now_us() + POLL_US;
    while (step(video) && clock_now_us() < stop_us)
        continue;
    source->status.skipped_frames = video->reader->skipped_frames;
    if (video->reader->method)
        source->status.method = video->reader->method;
}

static struct source_wakeup video_wakeup(struct source *source)
{
    const struct video_source *video = (struct video_source *)source;
    if (is_at_rest(video))
        return (struct source_wakeup){-1, INT64_MAX};
    if (video->starved && !video->reader->input.is_file)
        return (struct source_wakeup){video->reader->input.fd, INT64_MAX};
    bool timed = video->has_next && source->options.paced && source->status.online;
    return (struct source_wakeup){-1, timed ? video->next_us + video->offset_us : clock_now_us()};
}

static bool video_has_changes(const struct source *source, uint32_t window)
{
    return window != SOURCE_ROOT || ((const struct video_source *)source)->pending;
}

static size_t describe_picture(struct video_source *video, struct frame *out)
{
    const struct video_reader *reader = video->reader;
    if (reader->yuv.y) {
        video->yuv = reader->yuv;
        video->yuv.visible = video->area;
        out->yuv = &video->yuv;
        return reader->frames.shown.size;
    }
    out->pixels = pixels_crop(&reader->pixels, video->area);
    size_t pixels = 0;
    for (int i = 0; i < video->damage.count; i++) {
        struct rect tile = tile_rect(i, video->area.width, video->area.height);
        if (!out->damage || out->damage->marks[i])
            pixels += (size_t)tile.width * (size_t)tile.height;
    }
    return pixels * 4;
}

static int video_grab(struct source *source, uint32_t window, enum grab_mode mode,
                      struct frame *out, struct error *err)
{
    struct video_source *video = (struct video_source *)source;
    if (window != SOURCE_ROOT)
        return source_has_no_windows(window, err);
    if (!source->status.online)
        return source_offline(source, err);
    if (!video->pending && mode != GRAB_WHOLE)
        return 0;
    *out = (struct frame){.time_us = source->options.paced ? clock_now_us() : video->shown_us,
                          .place = {0, 0, video->area.width, video->area.height}};
    const struct tile_set *damage = &video->damage;
    if (mode != GRAB_WHOLE && tile_set_marked(damage, damage->count) < damage->count)
        out->damage = damage;
    out->grabbed_bytes = describe_picture(video, out);
    video->pending = false;
    return 1;
}

static void video_close(struct source *source)
{
    struct video_source *video = (struct video_source *)source;
    reader_close(video->reader);
    tile_set_free(&video->damage);
    free(video);
}

static const struct source_ops video_ops = {
    .close = video_close,
    .wakeup = video_wakeup,
    .poll = video_poll,
    .has_changes = video_has_changes,
    .grab = video_grab,
};

void source_listen_for_annotations(struct source *source, struct annotation_listener listener)
{
    if (source->ops == &video_ops)
        ((struct video_source *)source)->reader->listener = listener;
}

/* A regular file is read as far as its first frame, so that a bad one fails at once. */
static int start(struct video_source *video, struct error *err)
{
    struct source_status *status = &video->source.status;
    const struct video_reader *reader = video->reader;
    status->kind = reader->format->kind;
    status->method = reader->format->method;
    error_describe(&status->error, "waiting for the first frame from %s", reader->input.name);
    do
        video_poll(&video->source);
    while (reader->input.is_file && !status->online && !status->ended);
    if (!status->failed)
        return 0;
    *err = status->error;
    return FAULT_CORRUPT;
}

int video_source_open(struct source **out, const struct source_options *options, struct error *err)
{
    if (options->confinement.monitor || options->confinement.window)
        return error_set(err, FAULT_INVALID,
                         "--monitor and --window need the x11 source; --crop works");
    struct video_source *video = calloc(1, sizeof *video);
    if (!video)
        return error_no_memory(err);
    video->source = (struct source){.ops = &video_ops, .options = *options};
    int status = reader_open(&video->reader, &video->source.options, err);
    if (status == 0)
        status = start(video, err);
    if (status < 0)
        video_close(&video->source);
    else
        *out = &video->source;
    return status;
}
