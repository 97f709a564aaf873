#include "capture/portal/streams.h"

#include <pipewire/pipewire.h>
#include <spa/param/video/format-utils.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/on_demand.h"
#include "capture/cursor.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(pw_init) X(pw_thread_loop_new) X(pw_thread_loop_start) X(pw_thread_loop_stop) \
    X(pw_thread_loop_destroy) X(pw_thread_loop_get_loop) X(pw_thread_loop_lock) \
    X(pw_thread_loop_unlock) X(pw_context_new) X(pw_context_destroy) X(pw_context_connect_fd) \
    X(pw_core_disconnect) X(pw_properties_new) X(pw_stream_new) X(pw_stream_destroy) \
    X(pw_stream_add_listener) X(pw_stream_connect) X(pw_stream_update_params) \
    X(pw_stream_set_active) X(pw_stream_dequeue_buffer) X(pw_stream_queue_buffer)
/* clang-format on */
ON_DEMAND_LIBRARY(library, "libpipewire-0.3.so.0", FUNCTIONS)

/* PipeWire has room for one buffer in transit. On a busy machine the next one, which may only move
 * the pointer, can replace it before we have run, and nothing tells us. So a stream that has gone
 * quiet is refreshed: it is paused and resumed, which brings a new frame. A change can be lost
 * during a refresh too, so they go on, ever further apart. */
#define QUIET_US (300 * US_PER_MS)
#define REFRESH_BACKOFF 4
/* For so long after the refresh of any stream, mutter sends buffers with no picture on all. */
#define AFTER_REFRESH_US US_PER_S

#define CURSOR_META_BYTES(side)                                                                    \
    (int)(sizeof(struct spa_meta_cursor) + sizeof(struct spa_meta_bitmap) +                        \
          (size_t)4 * (side) * (side))

struct portal_stream {
    struct portal_streams *all;
    struct pw_stream *object;
    struct spa_hook listener;
    struct spa_video_info_raw video;
    struct pixel_format format;
    struct pw_buffer *held;
    struct raw_picture raw; /* of the last frame; its data is there while that is held */
    bool is_new;

    int64_t refresh_us, refresh_interval_us;
    bool is_still;     /* its picture has not changed since it was refreshed */
    bool awaits_frame; /* none has come since then */
    int64_t retry_us;  /* when to give up on that */

    struct cursor_image pointer; /* at this monitor's scale */
    bool has_pointer_image;
    struct spa_point pointer_at, hotspot;
};

struct portal_streams {
    struct bytes copied_argb; /* a copy of the pointer's image, for the source's thread */
    uint64_t copied_shape;
    int wake_fd;

    struct pw_thread_loop *loop; /* its lock is for the rest, and is held in each callback */
    struct pw_context *context;
    struct pw_core *core;
    struct portal_stream each[MONITORS_MAX];
    int count;
    struct error ending;                 /* empty until then */
    int64_t refreshed_us;                /* of any stream */
    const struct portal_stream *pointed; /* NULL if the pointer is on none */
};

int streams_load(struct error *err)
{
    int status = on_demand_load(&library, err);
    if (status == 0)
        pw_init(NULL, NULL);
    return status;
}

static bool has_red_first(uint32_t format)
{
    return format == SPA_VIDEO_FORMAT_RGBx || format == SPA_VIDEO_FORMAT_RGBA;
}

static void on_state(void *context, enum pw_stream_state before, enum pw_stream_state state,
                     const char *cause)
{
    (void)before;
    eventfd_write(((struct portal_stream *)context)->all->wake_fd, 1);
    if (state == PW_STREAM_STATE_ERROR || state == PW_STREAM_STATE_UNCONNECTED)
        error_describe(&((struct portal_stream *)context)->all->ending,
                       "PipeWire's stream has ended%s%s", cause ? ": " : "", cause ? cause : "");
}

static void on_parameter(void *context, uint32_t id, const struct spa_pod *parameter)
{
    struct portal_stream *stream = context;
    if (id != SPA_PARAM_Format || !parameter ||
        spa_format_video_raw_parse(parameter, &stream->video) < 0)
        return;
    static const uint32_t masks[2][3] = {{0xff0000, 0xff00, 0xff}, {0xff, 0xff00, 0xff0000}};
    pixel_format_init(&stream->format, 32, false, masks[has_red_first(stream->video.format)]);
    uint8_t memory[1024];
    struct spa_pod_builder pods = SPA_POD_BUILDER_INIT(memory, sizeof memory);
    const struct spa_pod *params[3];
    params[0] = spa_pod_builder_add_object(
        &pods, SPA_TYPE_OBJECT_ParamBuffers, SPA_PARAM_Buffers, SPA_PARAM_BUFFERS_buffers,
        SPA_POD_CHOICE_RANGE_Int(4, 2, 16), SPA_PARAM_BUFFERS_dataType,
        SPA_POD_CHOICE_FLAGS_Int(1 << SPA_DATA_MemFd | 1 << SPA_DATA_MemPtr));
    params[1] = spa_pod_builder_add_object(
        &pods, SPA_TYPE_OBJECT_ParamMeta, SPA_PARAM_Meta, SPA_PARAM_META_type,
        SPA_POD_Id(SPA_META_Cursor), SPA_PARAM_META_size,
        SPA_POD_CHOICE_RANGE_Int(CURSOR_META_BYTES(64), CURSOR_META_BYTES(1),
                                 CURSOR_META_BYTES(1024)));
    params[2] = spa_pod_builder_add_object(&pods, SPA_TYPE_OBJECT_ParamMeta, SPA_PARAM_Meta,
                                           SPA_PARAM_META_type, SPA_POD_Id(SPA_META_VideoTransform),
                                           SPA_PARAM_META_size,
                                           SPA_POD_Int(sizeof(struct spa_meta_videotransform)));
    pw_stream_update_params(stream->object, params, COUNT_OF(params));
}

static void on_buffer_gone(void *context, struct pw_buffer *buffer)
{
    struct portal_stream *stream = context;
    if (stream->held == buffer) {
        stream->held = NULL;
        stream->is_new = false;
    }
}

/* An image comes only when it has changed. */
static void take_pointer(struct portal_stream *stream, const struct spa_meta *meta)
{
    struct portal_streams *all = stream->all;
    const struct spa_meta_cursor *cursor = meta && meta->size >= sizeof *cursor ? meta->data : NULL;
    if (!cursor)
        return;
    if (!spa_meta_cursor_is_valid(cursor)) {
        all->pointed = all->pointed == stream ? NULL : all->pointed;
        return;
    }
    uint64_t at = cursor->bitmap_offset;
    if (at >= sizeof *cursor && at + sizeof(struct spa_meta_bitmap) <= meta->size) {
        const struct spa_meta_bitmap *bitmap = SPA_PTROFF(cursor, at, struct spa_meta_bitmap);
        bool fits =
            bitmap->offset && bitmap->stride >= 4 * (int64_t)bitmap->size.width &&
            at + bitmap->offset + (uint64_t)bitmap->stride * bitmap->size.height <= meta->size;
        struct raw_picture raw = {SPA_PTROFF(bitmap, bitmap->offset, uint8_t),
                                  (int)bitmap->size.width, (int)bitmap->size.height,
                                  bitmap->stride};
        cursor_image_set(&stream->pointer, fits ? raw : (struct raw_picture){0},
                         has_red_first(bitmap->format));
        stream->hotspot = cursor->hotspot;
        stream->has_pointer_image = true;
    }
    all->pointed = stream;
    stream->pointer_at = cursor->position;
}

/* False for a buffer that only moves the pointer. */
static bool find_picture(const struct portal_stream *stream, const struct spa_buffer *buffer,
                         struct raw_picture *out)
{
    const struct spa_data *data = buffer->datas;
    struct spa_rectangle size = stream->video.size;
    if (!buffer->n_datas || !data->data || !data->chunk->size ||
        data->chunk->flags & SPA_CHUNK_FLAG_CORRUPTED ||
        data->chunk->stride < 4 * (int64_t)size.width ||
        data->chunk->offset + (uint64_t)data->chunk->stride * size.height > data->maxsize)
        return false;
    const struct spa_meta_videotransform *turn =
        spa_buffer_find_meta_data(buffer, SPA_META_VideoTransform, sizeof *turn);
    *out = (struct raw_picture){SPA_PTROFF(data->data, data->chunk->offset, uint8_t),
                                (int)size.width,
                                (int)size.height,
                                data->chunk->stride,
                                &stream->format,
                                turn ? (int)turn->transform & 7 : 0};
    return true;
}

static bool is_held_picture(const struct portal_stream *stream, const struct raw_picture *raw)
{
    const struct raw_picture *held = &stream->raw;
    bool same = stream->held && raw->width == held->width && raw->height == held->height &&
                raw->transform == held->transform;
    for (int y = 0; same && y < raw->height; y++)
        same = memcmp(raw->data + y * raw->pitch_bytes, held->data + y * held->pitch_bytes,
                      (size_t)raw->width * 4) == 0;
    return same;
}

/* Returns the buffer that is no longer needed, or NULL. */
static struct pw_buffer *take_picture(struct portal_stream *stream, struct pw_buffer *buffer,
                                      const struct raw_picture *raw)
{
    stream->awaits_frame = false;
    stream->retry_us = INT64_MAX;
    if (stream->is_still && is_held_picture(stream, raw))
        return buffer;
    struct pw_buffer *older = stream->held;
    stream->held = buffer;
    stream->raw = *raw;
    stream->is_new = true;
    stream->is_still = false;
    stream->refresh_interval_us = QUIET_US;
    stream->refresh_us = clock_now_us() + QUIET_US;
    return older;
}

/* A buffer with no picture may have replaced one. */
static void suspect_loss(struct portal_stream *stream)
{
    int64_t now_us = clock_now_us();
    if (stream->awaits_frame)
        stream->retry_us = earlier_us(stream->retry_us, now_us + QUIET_US);
    if (now_us >= stream->all->refreshed_us + AFTER_REFRESH_US) {
        stream->refresh_interval_us = QUIET_US;
        stream->refresh_us = earlier_us(stream->refresh_us, now_us + QUIET_US);
    }
}

static void on_process(void *context)
{
    struct portal_stream *stream = context;
    for (struct pw_buffer *buffer; (buffer = pw_stream_dequeue_buffer(stream->object));) {
        struct pw_buffer *spare = buffer;
        struct raw_picture raw;
        take_pointer(stream, spa_buffer_find_meta(buffer->buffer, SPA_META_Cursor));
        if (find_picture(stream, buffer->buffer, &raw))
            spare = take_picture(stream, buffer, &raw);
        else
            suspect_loss(stream);
        if (spare)
            pw_stream_queue_buffer(stream->object, spare);
    }
    eventfd_write(stream->all->wake_fd, 1);
}

static bool connect_stream(struct portal_stream *stream, uint32_t node)
{
    static const struct pw_stream_events events = {
        PW_VERSION_STREAM_EVENTS, .state_changed = on_state, .param_changed = on_parameter,
        .remove_buffer = on_buffer_gone, .process = on_process};
    stream->object =
        pw_stream_new(stream->all->core, "tilecast",
                      pw_properties_new(PW_KEY_MEDIA_TYPE, "Video", PW_KEY_MEDIA_CATEGORY,
                                        "Capture", PW_KEY_MEDIA_ROLE, "Screen", NULL));
    if (!stream->object)
        return false;
    pw_stream_add_listener(stream->object, &stream->listener, &events, stream);
    uint8_t memory[512];
    struct spa_pod_builder pods = SPA_POD_BUILDER_INIT(memory, sizeof memory);
    const struct spa_pod *format = spa_pod_builder_add_object(
        &pods, SPA_TYPE_OBJECT_Format, SPA_PARAM_EnumFormat, SPA_FORMAT_mediaType,
        SPA_POD_Id(SPA_MEDIA_TYPE_video), SPA_FORMAT_mediaSubtype,
        SPA_POD_Id(SPA_MEDIA_SUBTYPE_raw), SPA_FORMAT_VIDEO_format,
        SPA_POD_CHOICE_ENUM_Id(5, SPA_VIDEO_FORMAT_BGRx, SPA_VIDEO_FORMAT_BGRx,
                               SPA_VIDEO_FORMAT_BGRA, SPA_VIDEO_FORMAT_RGBx,
                               SPA_VIDEO_FORMAT_RGBA));
    return pw_stream_connect(stream->object, PW_DIRECTION_INPUT, node,
                             PW_STREAM_FLAG_AUTOCONNECT | PW_STREAM_FLAG_MAP_BUFFERS |
                                 PW_STREAM_FLAG_DONT_RECONNECT,
                             &format, 1) >= 0;
}

int streams_open(struct portal_streams **out, int pipewire_fd, const struct grant *grant,
                 struct error *err)
{
    struct portal_streams *streams = calloc(1, sizeof *streams);
    if (!streams || !(streams->loop = pw_thread_loop_new("tilecast-cast", NULL))) {
        close(pipewire_fd);
        free(streams);
        return error_no_memory(err);
    }
    streams->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    bool works = streams->wake_fd >= 0 && pw_thread_loop_start(streams->loop) == 0;
    pw_thread_loop_lock(streams->loop);
    if (works &&
        (streams->context = pw_context_new(pw_thread_loop_get_loop(streams->loop), NULL, 0)))
        streams->core = pw_context_connect_fd(streams->context, pipewire_fd, NULL, 0);
    else
        close(pipewire_fd);
    for (works = streams->core; works && streams->count < grant->monitor_count; streams->count++) {
        streams->each[streams->count] = (struct portal_stream){
            streams, .refresh_us = INT64_MAX, .refresh_interval_us = QUIET_US, .awaits_frame = true,
            .retry_us = INT64_MAX};
        works = connect_stream(&streams->each[streams->count], grant->nodes[streams->count]);
    }
    int status =
        works ? 0
              : error_set(err, FAULT_OFFLINE, "cannot connect to PipeWire: %s", strerror(errno));
    pw_thread_loop_unlock(streams->loop);
    if (works)
        *out = streams;
    else
        streams_close(streams);
    return status;
}

void streams_close(struct portal_streams *streams)
{
    if (!streams)
        return;
    pw_thread_loop_lock(streams->loop);
    for (int i = 0; i < streams->count && streams->each[i].object; i++)
        pw_stream_destroy(streams->each[i].object);
    if (streams->core)
        pw_core_disconnect(streams->core);
    pw_thread_loop_unlock(streams->loop);
    pw_thread_loop_stop(streams->loop);
    if (streams->context)
        pw_context_destroy(streams->context);
    pw_thread_loop_destroy(streams->loop);
    close(streams->wake_fd);
    for (int i = 0; i < streams->count; i++)
        bytes_free(&streams->each[i].pointer.argb);
    bytes_free(&streams->copied_argb);
    free(streams);
}

int streams_fd(const struct portal_streams *streams)
{
    return streams->wake_fd;
}

/* Returns when to call it again. */
static int64_t refresh_if_due(struct portal_stream *stream)
{
    int64_t now_us = clock_now_us();
    if (now_us >= earlier_us(stream->refresh_us, stream->retry_us)) {
        if (now_us >= stream->refresh_us)
            stream->refresh_interval_us *= REFRESH_BACKOFF;
        stream->refresh_us = now_us + stream->refresh_interval_us;
        stream->retry_us = INT64_MAX;
        stream->is_still = stream->awaits_frame = true;
        stream->all->refreshed_us = now_us;
        pw_stream_set_active(stream->object, false);
        pw_stream_set_active(stream->object, true);
    }
    return earlier_us(stream->refresh_us, stream->retry_us);
}

int streams_serve(struct portal_streams *streams, struct logical_monitor *monitors, int64_t *due_us,
                  struct error *err)
{
    eventfd_read(streams->wake_fd, &(eventfd_t){0});
    pw_thread_loop_lock(streams->loop);
    int status =
        streams->ending.text[0] ? error_set(err, FAULT_OFFLINE, "%s", streams->ending.text) : 0;

    for (int i = 0; i < streams->count && status != FAULT_OFFLINE; i++) {
        const struct raw_picture *raw = &streams->each[i].raw;
        *due_us = earlier_us(*due_us, refresh_if_due(&streams->each[i]));
        if (!raw->width)
            status = error_set(err, FAULT_PENDING, "waiting for PipeWire's first frame");

        struct rect size = raw_picture_upright(raw, (struct rect){0, 0, raw->width, raw->height});
        monitors[i].physical.place = size;
        if (rect_is_empty(monitors[i].logical))
            monitors[i].logical = rect_moved(
                size, i ? monitors[i - 1].logical.x + monitors[i - 1].logical.width : 0, 0);
    }
    pw_thread_loop_unlock(streams->loop);
    return status;
}

bool streams_have_changes(const struct portal_streams *streams)
{
    bool any = false;
    pw_thread_loop_lock(streams->loop);
    for (int i = 0; i < streams->count; i++)
        any |= streams->each[i].is_new;
    pw_thread_loop_unlock(streams->loop);
    return any;
}

void streams_paint(struct portal_streams *streams, struct screen_image *screen, bool all)
{
    pw_thread_loop_lock(streams->loop);
    for (int i = 0; i < streams->count; i++) {
        struct portal_stream *stream = &streams->each[i];
        if (stream->held && (all || stream->is_new))
            screen_image_paint(screen, i, &stream->raw,
                               (struct rect){0, 0, stream->raw.width, stream->raw.height});
        stream->is_new = false;
    }
    pw_thread_loop_unlock(streams->loop);
}

static struct cursor copy_pointer(struct portal_streams *streams, struct cursor cursor)
{
    size_t size = (size_t)4 * (size_t)cursor.place.width * (size_t)cursor.place.height;
    if (size && streams->copied_shape != cursor.shape) {
        streams->copied_argb.size = 0;
        if (bytes_append(&streams->copied_argb, cursor.argb, size, &(struct error){0}) < 0)
            return (struct cursor){0};
        streams->copied_shape = cursor.shape;
    }
    cursor.argb = (const uint32_t *)streams->copied_argb.data;
    return cursor;
}

void streams_cursor(struct portal_streams *streams, const struct screen_image *screen,
                    struct cursor *out)
{
    pw_thread_loop_lock(streams->loop);
    const struct portal_stream *stream = streams->pointed;
    if (stream) {
        /* The image is sent only when it changes, so the arrow stands in if the first was lost. */
        struct cursor cursor = stream->has_pointer_image
                                   ? copy_pointer(streams, stream->pointer.cursor)
                                   : cursor_arrow();
        cursor.place = rect_moved(cursor.place, stream->pointer_at.x - stream->hotspot.x,
                                  stream->pointer_at.y - stream->hotspot.y);
        cursor.hotspot_x = stream->hotspot.x;
        cursor.hotspot_y = stream->hotspot.y;
        *out = screen_image_place_cursor(screen, (int)(stream - streams->each), cursor);
    }
    pw_thread_loop_unlock(streams->loop);
}
