/* The lossless stream of docs/format.md. */

#include <string.h>

#include "lib/view_stream.h"
#include "server/feeds/client_encoders.h"
#include "server/feeds/feeds.h"
#include "server/feeds/tile_checksums.h"

#define CODER_PICTURES 2
#define CATCH_UPS_KEPT 8

/* Long enough for a crowd to share one, and short enough for its time to pass as the present. */
#define CATCH_UP_LIFE_US (100 * US_PER_MS)

struct catch_up {
    uint64_t from;
    struct packet *packet;
    int64_t expires_us;
};

struct tile_feed {
    struct feed feed;
    struct view_stream stream;
    struct claim claim;
    struct catch_up catch_ups[CATCH_UPS_KEPT];
    unsigned catch_ups_made;
    int replay_status;
    int64_t outage_date_us; /* 0 while the source is online */
    uint64_t frame_count;   /* of the surface, when the ring last advanced */
    struct client_encoders encoders;
    struct tile_checksums checksums;
    bool has_recorded_drafts;
};

/* The coding of the message began at `began_us`. */
static struct packet *pack(struct tile_feed *tiles, struct message message, int64_t time_us,
                           int64_t began_us, struct error *err)
{
    struct feed *feed = &tiles->feed;
    struct stats *stats = feed->feeds->scene->stats;
    stats_time(stats, STAGE_ENCODE, began_us);
    stats_count_coded(stats, tiles->stream.width, tiles->stream.height, message.size);
    began_us = clock_now_us();
    struct packet *packet =
        packet_of_message(&feed->feeds->packer, message, feed->clients.encodings, time_us, err);
    if (feed->clients.encodings & ENCODING_BIT(ENCODING_GZIP))
        stats_time(stats, STAGE_GZIP, began_us);
    return packet;
}

static void forget_catch_ups(struct tile_feed *tiles)
{
    for (int i = 0; i < CATCH_UPS_KEPT; i++)
        packet_unref(&tiles->catch_ups[i].packet);
}

/* Takes the reference. */
static void keep_catch_up(struct tile_feed *tiles, uint64_t from, struct packet *packet)
{
    struct catch_up *slot = &tiles->catch_ups[tiles->catch_ups_made++ % CATCH_UPS_KEPT];
    packet_unref(&slot->packet);
    *slot = (struct catch_up){from, packet, clock_now_us() + CATCH_UP_LIFE_US};
}

static int catch_up(struct feed *feed, uint64_t from, enum encoding encoding, struct packet **out,
                    struct error *err)
{
    struct tile_feed *tiles = (struct tile_feed *)feed;
    int64_t now_us = feed->feeds->scene->scheduler->now_us;
    for (int i = 0; i < CATCH_UPS_KEPT; i++) {
        const struct catch_up *kept = &tiles->catch_ups[i];
        *out = kept->packet;
        if (*out && kept->from == from && (*out)->sizes[encoding] && now_us < kept->expires_us)
            return 0;
    }
    *out = NULL;
    if (!tiles->stream.version)
        return 0;
    /* A recording begins now, however long the picture has stood. */
    int64_t began_us = clock_now_us();
    int64_t date_us = from ? tiles->stream.time_us : clock_date_us(feed->stamped_us = began_us);
    struct message message;
    int status = view_stream_catch_up(&tiles->stream, from, NULL, date_us, &message, err);
    if (status < 0)
        return status;
    *out = pack(tiles, message, date_us - clock_date_offset_us(), began_us, err);
    if (!*out)
        return FAULT_NO_MEMORY;
    keep_catch_up(tiles, from, *out);
    return 0;
}

static int resume(struct feed *feed, const struct lag *lag, struct packet **out, struct error *err)
{
    struct tile_feed *tiles = (struct tile_feed *)feed;
    if (!tiles->stream.version)
        return 0;
    int64_t began_us = feed->stamped_us = clock_now_us();
    struct message message;
    int status = view_stream_catch_up(&tiles->stream, lag->position, lag->stale,
                                      clock_date_us(began_us), &message, err);
    if (status < 0)
        return status;
    *out = pack(tiles, message, began_us, began_us, err);
    return *out ? 0 : FAULT_NO_MEMORY;
}

static int add_to_replay(struct tile_feed *tiles, const struct packet *packet, struct error *err)
{
    if (!tiles->feed.replay)
        return 0;
    replay_add(tiles->feed.replay, packet);
    if (!replay_wants_key(tiles->feed.replay))
        return 0;
    struct packet *key;
    int status = catch_up(&tiles->feed, 0, ENCODING_GZIP, &key, err);
    if (status == 0 && key) {
        replay_add_key(tiles->feed.replay, key);
        tiles->replay_status = 0; /* a clip that starts here must hear of an outage too */
    }
    return status;
}

static int advance_ring(struct feed *feed, int64_t time_us, struct error *err)
{
    struct tile_feed *tiles = (struct tile_feed *)feed;
    struct scene *scene = feed->feeds->scene;
    struct view *view = &feed->view->view;
    int status = views_claim(scene, &tiles->claim, CODER_PICTURES, &view->geometry, err);
    if (status < 0)
        return status;
    bool first = tiles->stream.version == 0;
    tiles->stream.engine = scene->engine;
    /* Those who read plain packets include all who get zstd. */
    tiles->stream.favours_repeats = feed->clients.encodings & ENCODING_BIT(ENCODING_PLAIN);
    int64_t began_us = clock_now_us();
    struct message message;
    status = view_stream_advance(&tiles->stream, view, clock_date_us(time_us), &message, err);
    feed->coded_version = tiles->stream.coded_version;
    bool repeats = status == 0 && tiles->frame_count != feed->view->shared->frame_count &&
                   source_status(scene->display.source)->keeps_every_frame;
    tiles->frame_count = feed->view->shared->frame_count;
    if (repeats)
        message = view_stream_repeat(&tiles->stream, clock_date_us(time_us));
    else if (status <= 0)
        return status;
    struct packet *update = pack(tiles, message, time_us, began_us, err);
    if (!update)
        return FAULT_NO_MEMORY;
    channel_publish(feed->channel, update, tiles->stream.version);
    forget_catch_ups(tiles);
    if (first)
        keep_catch_up(tiles, 0, packet_ref(update));
    status = add_to_replay(tiles, update, err);
    packet_unref(&update);
    return status < 0 ? status : 1;
}

static int advance(struct feed *feed, int64_t time_us, struct error *err)
{
    struct client_encoders *encoders = &((struct tile_feed *)feed)->encoders;
    bool is_new = encoders_follow(encoders, feed, time_us);
    return feed->clients.encodings || encoders_want_ring(encoders)
               ? advance_ring(feed, time_us, err)
               : is_new;
}

static int poll_workers(struct feed *feed, struct error *err)
{
    (void)err;
    struct tile_feed *tiles = (struct tile_feed *)feed;
    encoders_run(&tiles->encoders, feed, tiles->stream.coded_version, tiles->stream.version);
    /* The history's feed runs for good, and mostly with nobody waiting for it. */
    struct scheduler *scheduler = feed->feeds->scene->scheduler;
    if (feed->replay)
        scheduler_wake_at(scheduler, view_stream_save_memory(&tiles->stream, scheduler->now_us));
    return 0;
}

static bool add_encoder(struct feed *feed, const struct lag *lag)
{
    struct tile_feed *tiles = (struct tile_feed *)feed;
    const struct view_stream *stream = &tiles->stream;
    struct client_picture picture = {0};
    if (stream->version && lag->position >= stream->key_version)
        picture = (struct client_picture){lag->position, stream->width, stream->height, lag->stale};
    return encoders_add(&tiles->encoders, feed, lag, picture);
}

/* For those who must end on the exact picture, wherever they had got to. */
static void publish_last_picture(struct tile_feed *tiles)
{
    struct feed *feed = &tiles->feed;
    struct packet *whole;
    struct error err;
    feed->clients.encodings = EVERY_ENCODING;
    if (views_refresh(feed->feeds->scene, feed->view, &err) == 0 &&
        advance_ring(feed, clock_now_us(), &err) >= 0) {
        forget_catch_ups(tiles);
        if (catch_up(feed, 0, ENCODING_PLAIN, &whole, &err) == 0 && whole) {
            channel_notify(feed->channel, NOTICE_LAST_PICTURE, whole);
            encoders_remove_all(&tiles->encoders, feed);
        }
    }
}

static void send_heartbeat(struct feed *feed)
{
    struct tile_feed *tiles = (struct tile_feed *)feed;
    /* A screen is stopped at no particular moment, but a program's last frame is its result. */
    bool shows_program = feed->feeds->scene->settings->swap_chain;
    if (feed->status == FAULT_CANCELLED && (tiles->has_recorded_drafts || shows_program))
        publish_last_picture(tiles);
    forget_catch_ups(tiles);
    struct packet *heartbeat = feed_heartbeat(feed);
    if (!heartbeat)
        return;
    if (feed->status >= 0)
        tiles->outage_date_us = 0;
    else if (!tiles->outage_date_us)
        tiles->outage_date_us = clock_date_us(heartbeat->time_us);
    heartbeat->outage_date_us = tiles->outage_date_us;
    channel_notify(feed->channel, NOTICE_HEARTBEAT, heartbeat);
    if (feed->replay && tiles->replay_status != feed->status)
        replay_add(feed->replay, heartbeat);
    tiles->replay_status = feed->status;
    packet_unref(&heartbeat);
}

static void mark(struct feed *feed, struct packet *packet)
{
    struct tile_feed *tiles = (struct tile_feed *)feed;
    channel_notify(feed->channel, NOTICE_MARK, packet);
    forget_catch_ups(tiles); /* their times lie before it */
    /* A key frame that fails is tried again with the next packet. */
    add_to_replay(tiles, packet, &(struct error){0});
}

static void add_step_part(struct feed *feed, struct packet *packet, struct step_audience audience)
{
    struct tile_feed *tiles = (struct tile_feed *)feed;
    channel_add_step_part(feed->channel, packet, audience);
    forget_catch_ups(tiles);
    if (audience.readers & STEPS_PATCHED)
        add_to_replay(tiles, packet, &(struct error){0});
}

/* Returns 1 if the client can go on from the picture that it holds, and else 0. */
static int find_stale_tiles(struct tile_feed *tiles, struct subscription *subscription,
                            struct error *err)
{
    const struct held_picture *held = &subscription->held;
    const struct view_stream *stream = &tiles->stream;
    struct view *view = &tiles->feed.view->view;
    if (!stream->version || held->width != stream->width || held->height != stream->height ||
        held->width != view->picture.width || held->height != view->picture.height)
        return 0;
    int status = view_draw_cursor(view, err);
    if (status == 0)
        status = tile_checksums_update(&tiles->checksums, view, err);
    status = view_erase_cursor(view, status, err);
    if (status == 0)
        status = tile_set_resize(&subscription->stale, held->width, held->height, err);
    if (status < 0)
        return status;
    /* With a limit on its rate, the ring may be behind the view whose checksums these are. */
    const struct tile_set *ahead = view_tiles_after_version(view, stream->coded_version);
    memcpy(subscription->stale.marks, ahead->marks, (size_t)ahead->count);
    tile_checksums_compare(&tiles->checksums, held, &subscription->stale);
    return 1;
}

static int prepare_join(struct feed *feed, struct subscription *subscription, struct error *err)
{
    struct estimator *estimator = subscription->pacing.estimator;
    const struct draft_options *drafts = &subscription->pacing.drafts;
    ((struct tile_feed *)feed)->has_recorded_drafts |= drafts->codec && drafts->whole;
    int resumes = find_stale_tiles((struct tile_feed *)feed, subscription, err);
    if (resumes < 0)
        return resumes;
    /* A whole picture could hold a slow link for many seconds. */
    if (!resumes && (!drafts->codec || !estimator_paces_start(estimator))) {
        struct packet *picture;
        int status = catch_up(feed, 0, subscription->encoding, &picture, err);
        if (status < 0)
            return status;
        if (!picture)
            return error_set(err, FAULT_BUSY, "the stream is starting over: try again");
        subscription->picture = packet_ref(picture);
    }
    subscription->header = packet_of_opening(&feed->feeds->packer, drafts->is_recorded, err);
    return subscription->header ? 0 : FAULT_NO_MEMORY;
}

static void reset(struct feed *feed)
{
    struct tile_feed *tiles = (struct tile_feed *)feed;
    encoders_remove_all(&tiles->encoders, feed);
    forget_catch_ups(tiles);
    tile_checksums_release(&tiles->checksums);
    if (tiles->stream.engine)
        view_stream_release(&tiles->stream);
    tiles->stream = (struct view_stream){0};
    feed->coded_version = 0;
    claim_release(&tiles->claim);
}

const struct feed_kind tile_feed_kind = {
    .size = sizeof(struct tile_feed),
    .heartbeat_interval_us = 2 * US_PER_S,
    .advance = advance,
    .poll = poll_workers,
    .add_encoder = add_encoder,
    .catch_up = catch_up,
    .resume = resume,
    .heartbeat = send_heartbeat,
    .mark = mark,
    .add_step_part = add_step_part,
    .prepare_join = prepare_join,
    .reset = reset,
};
