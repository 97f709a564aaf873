/* Codes the pictures of a view as the messages of one stream. */
#pragma once

#include "codec/message.h"
#include "lib/view.h"

/* Start it as {.engine = engine}. A message is borrowed until the next call on the stream. */
struct view_stream {
    struct engine *engine;
    bool favours_repeats; /* set it while a compressor with a long memory may read the messages */

    /* Read these freely. They describe the picture of the last message. */
    uint64_t version; /* the view's, at that time; 0 before the first */
    int64_t time_us;
    int width, height;

    struct coder *coder;
    uint64_t key_version;
    uint64_t coded_version; /* later than `version` if the view changed and changed back */
    uint64_t *tile_versions;
    struct tile_set tiles;
    int64_t pack_due_us;    /* 0 while it is packed */
    int64_t unpacked_us;    /* when an update last needed all of it */
    int large_in_a_row;     /* updates, with no pause between them */
    int64_t large_us;       /* the time of the last of those */
    struct bytes set_aside; /* an update, while its tiles are coded another way */
    uint8_t repeat_head[CODED_HEADROOM_BYTES];
};

void view_stream_release(struct view_stream *stream);

/* Moves on to the picture of a refreshed view: always the same view. Returns 0 if that is no
 * change, or 1 with a message, which is a key picture at first and at a new size. */
int view_stream_advance(struct view_stream *stream, struct view *view, int64_t time_us,
                        struct message *out, struct error *err);

/* Packs the coder's picture, unless large changes keep coming. Returns when to call it again, or
 * INT64_MAX for after the next message. */
int64_t view_stream_save_memory(struct view_stream *stream, int64_t now_us);

/* An update that changes nothing, for a frame that must count although it repeats the last. It has
 * a `version` of its own. */
struct message view_stream_repeat(struct view_stream *stream, int64_t time_us);

/* One message, stamped `time_us`, that takes a client from this stream's earlier `version` to its
 * present one. It is a key picture for 0 and for a version from before the last change of size.
 * The client may lack the `stale` tiles of its version, if that is not NULL. */
int view_stream_catch_up(struct view_stream *stream, uint64_t version, const struct tile_set *stale,
                         int64_t time_us, struct message *out, struct error *err);
