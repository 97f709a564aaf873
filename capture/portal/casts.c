#include "capture/portal/casts.h"

#include <pipewire/pipewire.h>
#include <spa/param/video/format-utils.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/on_demand.h"
#include "capture/sprite.h"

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

#define QUIET_US (300 * US_PER_MS)
#define CURSOR_META_BYTES(side)                                                                    \
    (int)(sizeof(struct spa_meta_cursor) + sizeof(struct spa_meta_bitmap) +                        \
          (size_t)4 * (side) * (side))

struct cast {
    struct casts *all;
    struct pw_stream *stream;
    struct spa_hook listener;
    struct spa_video_info_raw video;
    struct pixel_format format;
    struct pw_buffer *held;
    struct raw_picture raw; /* of the last frame; its data is there while that is held */
    bool is_new;
    bool is_asked;      /* for a frame that has not come yet */
    int64_t confirm_us; /* when to ask for one, or 0 */
};

struct casts {
    struct bytes lent_argb; /* a copy of the sprite's, for the source's thread */
    uint64_t lent_shape;
    int wake_fd;

    struct pw_thread_loop *loop; /* its lock is for the rest, and is held in each callback */
    struct pw_context *context;
    struct pw_core *core;
    struct cast each[PANES_MAX];
    int count;
    struct error ending; /* empty until then */
    struct sprite sprite;
    struct spa_point hotspot;
    const struct cast *pointed; /* NULL if the pointer is on none */
};

int casts_load(struct error *err)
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
    eventfd_write(((struct cast *)context)->all->wake_fd, 1);
    if (state == PW_STREAM_STATE_ERROR || state == PW_STREAM_STATE_UNCONNECTED)
        error_describe(&((struct cast *)context)->all->ending, "PipeWire's stream has ended%s%s",
                       cause ? ": " : "", cause ? cause : "");
}

static void on_parameter(void *context, uint32_t id, const struct spa_pod *parameter)
{
    struct cast *cast = context;
    if (id != SPA_PARAM_Format || !parameter ||
        spa_format_video_raw_parse(parameter, &cast->video) < 0)
        return;
    static const uint32_t masks[2][3] = {{0xff0000, 0xff00, 0xff}, {0xff, 0xff00, 0xff0000}};
    pixel_format_init(&cast->format, 32, false, masks[has_red_first(cast->video.format)]);
    uint8_t memory[1024];
    struct spa_pod_builder pods = SPA_POD_BUILDER_INIT(memory, sizeof memory);
    const struct spa_pod *wishes[3];
    wishes[0] = spa_pod_builder_add_object(
        &pods, SPA_TYPE_OBJECT_ParamBuffers, SPA_PARAM_Buffers, SPA_PARAM_BUFFERS_buffers,
        SPA_POD_CHOICE_RANGE_Int(4, 2, 16), SPA_PARAM_BUFFERS_dataType,
        SPA_POD_CHOICE_FLAGS_Int(1 << SPA_DATA_MemFd | 1 << SPA_DATA_MemPtr));
    wishes[1] = spa_pod_builder_add_object(
        &pods, SPA_TYPE_OBJECT_ParamMeta, SPA_PARAM_Meta, SPA_PARAM_META_type,
        SPA_POD_Id(SPA_META_Cursor), SPA_PARAM_META_size,
        SPA_POD_CHOICE_RANGE_Int(CURSOR_META_BYTES(64), CURSOR_META_BYTES(1),
                                 CURSOR_META_BYTES(1024)));
    wishes[2] = spa_pod_builder_add_object(&pods, SPA_TYPE_OBJECT_ParamMeta, SPA_PARAM_Meta,
                                           SPA_PARAM_META_type, SPA_POD_Id(SPA_META_VideoTransform),
                                           SPA_PARAM_META_size,
                                           SPA_POD_Int(sizeof(struct spa_meta_videotransform)));
    pw_stream_update_params(cast->stream, wishes, COUNT_OF(wishes));
}

static void on_buffer_gone(void *context, struct pw_buffer *buffer)
{
    struct cast *cast = context;
    if (cast->held == buffer) {
        cast->held = NULL;
        cast->is_new = false;
    }
}

/* An image comes only when it has changed. */
static void take_pointer(struct cast *cast, const struct spa_meta *meta)
{
    struct casts *all = cast->all;
    const struct spa_meta_cursor *cursor = meta && meta->size >= sizeof *cursor ? meta->data : NULL;
    if (!cursor)
        return;
    if (!spa_meta_cursor_is_valid(cursor)) {
        all->pointed = all->pointed == cast ? NULL : all->pointed;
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
        sprite_take(&all->sprite, fits ? raw : (struct raw_picture){0},
                    has_red_first(bitmap->format));
        all->hotspot = cursor->hotspot;
    }
    all->pointed = cast;
    all->sprite.cursor.place.x = cursor->position.x - all->hotspot.x;
    all->sprite.cursor.place.y = cursor->position.y - all->hotspot.y;
}

/* A buffer that only moves the pointer has no picture. */
static bool take_picture(struct cast *cast, const struct spa_buffer *buffer)
{
    const struct spa_data *data = buffer->datas;
    struct spa_rectangle size = cast->video.size;
    if (!buffer->n_datas || !data->data || !data->chunk->size ||
        data->chunk->flags & SPA_CHUNK_FLAG_CORRUPTED ||
        data->chunk->stride < 4 * (int64_t)size.width ||
        data->chunk->offset + (uint64_t)data->chunk->stride * size.height > data->maxsize)
        return false;
    const struct spa_meta_videotransform *turn =
        spa_buffer_find_meta_data(buffer, SPA_META_VideoTransform, sizeof *turn);
    cast->raw = (struct raw_picture){SPA_PTROFF(data->data, data->chunk->offset, uint8_t),
                                     (int)size.width,
                                     (int)size.height,
                                     data->chunk->stride,
                                     &cast->format,
                                     turn ? (int)turn->transform & 7 : 0};
    return cast->is_new = true;
}

static void on_process(void *context)
{
    struct cast *cast = context;
    for (struct pw_buffer *buffer; (buffer = pw_stream_dequeue_buffer(cast->stream));) {
        struct pw_buffer *spare = buffer;
        take_pointer(cast, spa_buffer_find_meta(buffer->buffer, SPA_META_Cursor));
        if (take_picture(cast, buffer->buffer)) {
            spare = cast->held;
            cast->held = buffer;
            cast->confirm_us = cast->is_asked ? 0 : clock_now_us() + QUIET_US;
            cast->is_asked = false;
        } else if (cast->is_asked) { /* this one may have displaced it */
            cast->confirm_us = clock_now_us() + QUIET_US;
        }
        if (spare)
            pw_stream_queue_buffer(cast->stream, spare);
    }
    eventfd_write(cast->all->wake_fd, 1);
}

static bool connect_stream(struct cast *cast, uint32_t node)
{
    static const struct pw_stream_events events = {
        PW_VERSION_STREAM_EVENTS, .state_changed = on_state, .param_changed = on_parameter,
        .remove_buffer = on_buffer_gone, .process = on_process};
    cast->stream =
        pw_stream_new(cast->all->core, "tilecast",
                      pw_properties_new(PW_KEY_MEDIA_TYPE, "Video", PW_KEY_MEDIA_CATEGORY,
                                        "Capture", PW_KEY_MEDIA_ROLE, "Screen", NULL));
    if (!cast->stream)
        return false;
    pw_stream_add_listener(cast->stream, &cast->listener, &events, cast);
    uint8_t memory[512];
    struct spa_pod_builder pods = SPA_POD_BUILDER_INIT(memory, sizeof memory);
    const struct spa_pod *format = spa_pod_builder_add_object(
        &pods, SPA_TYPE_OBJECT_Format, SPA_PARAM_EnumFormat, SPA_FORMAT_mediaType,
        SPA_POD_Id(SPA_MEDIA_TYPE_video), SPA_FORMAT_mediaSubtype,
        SPA_POD_Id(SPA_MEDIA_SUBTYPE_raw), SPA_FORMAT_VIDEO_format,
        SPA_POD_CHOICE_ENUM_Id(5, SPA_VIDEO_FORMAT_BGRx, SPA_VIDEO_FORMAT_BGRx,
                               SPA_VIDEO_FORMAT_BGRA, SPA_VIDEO_FORMAT_RGBx,
                               SPA_VIDEO_FORMAT_RGBA));
    return pw_stream_connect(cast->stream, PW_DIRECTION_INPUT, node,
                             PW_STREAM_FLAG_AUTOCONNECT | PW_STREAM_FLAG_MAP_BUFFERS |
                                 PW_STREAM_FLAG_DONT_RECONNECT,
                             &format, 1) >= 0;
}

int casts_open(struct casts **out, int pipewire_fd, const struct grant *grant, struct error *err)
{
    struct casts *casts = calloc(1, sizeof *casts);
    if (!casts || !(casts->loop = pw_thread_loop_new("tilecast-cast", NULL))) {
        close(pipewire_fd);
        free(casts);
        return error_no_memory(err);
    }
    casts->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    bool works = casts->wake_fd >= 0 && pw_thread_loop_start(casts->loop) == 0;
    pw_thread_loop_lock(casts->loop);
    if (works && (casts->context = pw_context_new(pw_thread_loop_get_loop(casts->loop), NULL, 0)))
        casts->core = pw_context_connect_fd(casts->context, pipewire_fd, NULL, 0);
    else
        close(pipewire_fd);
    for (works = casts->core; works && casts->count < grant->pane_count; casts->count++) {
        casts->each[casts->count].all = casts;
        works = connect_stream(&casts->each[casts->count], grant->nodes[casts->count]);
    }
    int status =
        works ? 0
              : error_set(err, FAULT_OFFLINE, "cannot connect to PipeWire: %s", strerror(errno));
    pw_thread_loop_unlock(casts->loop);
    if (works)
        *out = casts;
    else
        casts_close(casts);
    return status;
}

void casts_close(struct casts *casts)
{
    if (!casts)
        return;
    pw_thread_loop_lock(casts->loop);
    for (int i = 0; i < casts->count && casts->each[i].stream; i++)
        pw_stream_destroy(casts->each[i].stream);
    if (casts->core)
        pw_core_disconnect(casts->core);
    pw_thread_loop_unlock(casts->loop);
    pw_thread_loop_stop(casts->loop);
    if (casts->context)
        pw_context_destroy(casts->context);
    pw_thread_loop_destroy(casts->loop);
    close(casts->wake_fd);
    bytes_free(&casts->sprite.argb);
    bytes_free(&casts->lent_argb);
    free(casts);
}

int casts_fd(const struct casts *casts)
{
    return casts->wake_fd;
}

/* A busy machine may drop a frame, and nothing follows the last. A stream that resumes gets a new
 * one. */
static void confirm_last_frame(struct cast *cast, int64_t *due_us)
{
    if (!cast->confirm_us)
        return;
    if (clock_now_us() < cast->confirm_us) {
        *due_us = earlier_us(*due_us, cast->confirm_us);
        return;
    }
    cast->confirm_us = 0;
    cast->is_asked = true;
    pw_stream_set_active(cast->stream, false);
    pw_stream_set_active(cast->stream, true);
}

int casts_serve(struct casts *casts, struct pane *panes, int64_t *due_us, struct error *err)
{
    eventfd_read(casts->wake_fd, &(eventfd_t){0});
    pw_thread_loop_lock(casts->loop);
    int status =
        casts->ending.text[0] ? error_set(err, FAULT_OFFLINE, "%s", casts->ending.text) : 0;
    for (int i = 0; i < casts->count && status == 0; i++) {
        const struct raw_picture *raw = &casts->each[i].raw;
        if (!raw->width)
            status = error_set(err, FAULT_PENDING, "waiting for PipeWire's first frame");
        confirm_last_frame(&casts->each[i], due_us);
        struct rect size = raw_picture_upright(raw, (struct rect){0, 0, raw->width, raw->height});
        panes[i].monitor.place = size;
        if (rect_is_empty(panes[i].logical))
            panes[i].logical =
                rect_moved(size, i ? panes[i - 1].logical.x + panes[i - 1].logical.width : 0, 0);
    }
    pw_thread_loop_unlock(casts->loop);
    return status;
}

bool casts_have_news(const struct casts *casts)
{
    bool any = false;
    pw_thread_loop_lock(casts->loop);
    for (int i = 0; i < casts->count; i++)
        any |= casts->each[i].is_new;
    pw_thread_loop_unlock(casts->loop);
    return any;
}

void casts_paint(struct casts *casts, struct mosaic *mosaic, bool all)
{
    pw_thread_loop_lock(casts->loop);
    for (int i = 0; i < casts->count; i++) {
        struct cast *cast = &casts->each[i];
        if (cast->held && (all || cast->is_new))
            mosaic_paint(mosaic, i, &cast->raw,
                         (struct rect){0, 0, cast->raw.width, cast->raw.height});
        cast->is_new = false;
    }
    pw_thread_loop_unlock(casts->loop);
}

void casts_cursor(struct casts *casts, const struct mosaic *mosaic, struct cursor *out)
{
    pw_thread_loop_lock(casts->loop);
    struct cursor cursor = casts->sprite.cursor;
    size_t size = (size_t)4 * (size_t)cursor.place.width * (size_t)cursor.place.height;
    if (size && casts->lent_shape != cursor.shape) {
        casts->lent_argb.size = 0;
        if (bytes_append(&casts->lent_argb, cursor.argb, size, &(struct error){0}) == 0)
            casts->lent_shape = cursor.shape;
    }
    cursor.argb = (const uint32_t *)casts->lent_argb.data;
    if (casts->pointed && casts->lent_shape == cursor.shape)
        *out = mosaic_place_cursor(mosaic, (int)(casts->pointed - casts->each), cursor);
    pw_thread_loop_unlock(casts->loop);
}
