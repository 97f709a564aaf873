#include "lib/view_stream.h"

#include <stdlib.h>

#include "base/clock.h"

/* After a small change little is unpacked, and the next is likely to need the same. */
#define PACK_SMALL_AFTER_US (500 * US_PER_MS)
#define PACK_LARGE_AFTER_US (100 * US_PER_MS)

/* A switch of windows is a large update after a pause, or as the window repaints, the next. */
#define SWITCH_MIN_BYTES (16 << 10)
#define PAUSE_US (200 * US_PER_MS)
#define SWITCH_UPDATES 2
#define STANDALONE_MAX_GROWTH 1.25

void view_stream_release(struct view_stream *stream)
{
    if (stream->coder)
        stream->engine->ops->coder_free(stream->coder);
    free(stream->tile_versions);
    tile_set_free(&stream->tiles);
    bytes_free(&stream->set_aside);
    *stream =
        (struct view_stream){.engine = stream->engine, .favours_repeats = stream->favours_repeats};
}

static int resize(struct view_stream *stream, int width, int height, struct error *err)
{
    view_stream_release(stream);
    int status = tile_set_resize(&stream->tiles, width, height, err);
    if (status < 0)
        return status;
    stream->tile_versions = calloc((size_t)stream->tiles.count, sizeof *stream->tile_versions);
    if (!stream->tile_versions)
        return error_no_memory(err);
    return stream->engine->ops->coder_new(stream->engine, &stream->coder, width, height, 1, err);
}

static void plan_packing(struct view_stream *stream, const struct tile_set *suspect)
{
    if (coder_unpacks_all(suspect)) {
        stream->unpacked_us = clock_now_us();
        stream->pack_due_us = stream->unpacked_us + PACK_LARGE_AFTER_US;
    } else if (!stream->pack_due_us) {
        stream->pack_due_us = clock_now_us() + PACK_SMALL_AFTER_US;
    }
}

int64_t view_stream_save_memory(struct view_stream *stream, int64_t now_us)
{
    if (!stream->pack_due_us || !stream->engine->ops->coder_pack)
        return INT64_MAX;
    if (now_us < stream->pack_due_us)
        return stream->pack_due_us;
    stream->pack_due_us = 0;
    stream->engine->ops->coder_pack(stream->coder, &(struct error){0}); /* it works unpacked too */
    return INT64_MAX;
}

static size_t size_of(const struct coded_tiles *tiles)
{
    return tiles->tile_count * TILE_RECORD_BYTES + tiles->runs_bytes + tiles->literals_bytes;
}

static bool may_be_switch(struct view_stream *stream, const struct coded_tiles *tiles,
                          int64_t time_us)
{
    if (size_of(tiles) < SWITCH_MIN_BYTES)
        return false;
    bool follows_pause = time_us - stream->large_us >= PAUSE_US;
    stream->large_in_a_row =
        follows_pause ? 1 : min_int(stream->large_in_a_row, SWITCH_UPDATES) + 1;
    stream->large_us = time_us;
    return stream->large_in_a_row <= SWITCH_UPDATES;
}

/* Tiles that are coded with no use of the picture before give the same bytes whenever they return,
 * which zstd then finds in its window. They replace `tiles` if that costs little now. */
static int prefer_standalone(struct view_stream *stream, const struct tile_set *changed,
                             struct coded_tiles *tiles, struct error *err)
{
    const struct engine_ops *ops = stream->engine->ops;
    struct coded_tiles standalone;
    int status = bytes_append(&stream->set_aside, tiles->data - CODED_HEADROOM_BYTES,
                              CODED_HEADROOM_BYTES + size_of(tiles), err);
    if (status < 0 || (status = ops->coder_submit_kept(stream->coder, changed, err)) < 0 ||
        (status = ops->coder_collect(stream->coder, &standalone, err)) < 0)
        return status;
    if ((double)size_of(&standalone) <= STANDALONE_MAX_GROWTH * (double)size_of(tiles))
        *tiles = standalone;
    else
        tiles->data = stream->set_aside.data + CODED_HEADROOM_BYTES;
    return 0;
}

int view_stream_advance(struct view_stream *stream, struct view *view, int64_t time_us,
                        struct message *out, struct error *err)
{
    bytes_free(&stream->set_aside);
    if (view->version == stream->coded_version)
        return 0;
    const struct engine_ops *ops = stream->engine->ops;
    int width = view->picture.width, height = view->picture.height;
    bool key = stream->width != width || stream->height != height;
    int status = key ? resize(stream, width, height, err) : 0;
    struct coder_input input = {.pixels = view->picture,
                                .key = key,
                                .suspect = view_tiles_after_version(view, stream->coded_version),
                                .is_whole_picture = true};
    struct coded_tiles tiles = {0};
    if (status == 0)
        status = view_draw_cursor(view, err);
    if (status == 0)
        status = ops->coder_submit(stream->coder, &input, err);
    status = view_erase_cursor(view, status, err);
    if (status == 0)
        status = ops->coder_collect(stream->coder, &tiles, err);
    if (status == 0 && !key && stream->favours_repeats && may_be_switch(stream, &tiles, time_us))
        status = prefer_standalone(stream, input.suspect, &tiles, err);
    if (status < 0) { /* the coder may be ahead of the clients now */
        view_stream_release(stream);
        return status;
    }
    plan_packing(stream, input.suspect);
    stream->coded_version = view->version;
    if (tiles.tile_count == 0)
        return 0;
    tile_set_stamp(input.suspect, stream->tile_versions, view->version);
    stream->version = view->version;
    stream->key_version = key ? view->version : stream->key_version;
    stream->time_us = time_us;
    stream->width = width;
    stream->height = height;
    *out = key ? message_key(&tiles, time_us, width, height) : message_update(&tiles, time_us);
    return 1;
}

struct message view_stream_repeat(struct view_stream *stream, int64_t time_us)
{
    stream->version = clock_next_serial();
    stream->time_us = time_us;
    return message_update(&(struct coded_tiles){stream->repeat_head + CODED_HEADROOM_BYTES},
                          time_us);
}

int view_stream_catch_up(struct view_stream *stream, uint64_t version, const struct tile_set *stale,
                         int64_t time_us, struct message *out, struct error *err)
{
    const struct engine_ops *ops = stream->engine->ops;
    bool key = version < stream->key_version;
    tile_set_mark_later(&stream->tiles, stream->tile_versions, version);
    for (int i = 0; stale && !key && i < stale->count; i++)
        stream->tiles.marks[i] |= stale->marks[i];
    struct coded_tiles tiles = {0};
    int status = ops->coder_submit_kept(stream->coder, key ? NULL : &stream->tiles, err);
    if (status == 0)
        status = ops->coder_collect(stream->coder, &tiles, err);
    if (status < 0)
        return status;
    stream->pack_due_us = stream->unpacked_us + PACK_LARGE_AFTER_US;
    *out = key ? message_key(&tiles, time_us, stream->width, stream->height)
               : message_update(&tiles, time_us);
    return 0;
}
