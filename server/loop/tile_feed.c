/* The lossless stream of docs/format.md. */
#include <errno.h>

#include "server/loop/feed.h"
#include "server/loop/replay.h"

#define CODER_PICTURES 2

/* Long enough for a crowd to share one, and short enough for its time to pass as the present. */
#define CATCH_UP_LIFE_US (100 * US_PER_MS)

static struct packet *pack(struct loop_state *state, const struct feed *feed,
                           struct message message, int64_t time_us, struct error *err)
{
    const struct view_stream *stream = &feed->tiles.stream;
    stats_count_coded(state->stats, stream->width, stream->height, message.size);
    int64_t began_us = clock_now_us();
    struct packet *packet =
        packet_of_message(&state->packer, message, feed->audience.forms, time_us, err);
    if (feed->audience.forms & FORM_BIT(FORM_GZIP))
        stats_time(state->stats, STAGE_GZIP, began_us);
    return packet;
}

static void forget_catch_ups(struct feed *feed)
{
    for (int i = 0; i < CATCH_UPS_KEPT; i++)
        packet_unref(&feed->tiles.catch_ups[i].packet);
}

/* Takes the reference. */
static void keep_catch_up(struct feed *feed, uint64_t from, struct packet *packet)
{
    struct catch_up *slot = &feed->tiles.catch_ups[feed->tiles.catch_ups_made++ % CATCH_UPS_KEPT];
    packet_unref(&slot->packet);
    *slot = (struct catch_up){from, packet, clock_now_us() + CATCH_UP_LIFE_US};
}

/* What leads from that version to the present one: from 0, a whole picture. It is borrowed. */
static int find_catch_up(struct loop_state *state, struct feed *feed, uint64_t from, enum form form,
                         struct packet **out, struct error *err)
{
    for (int i = 0; i < CATCH_UPS_KEPT; i++) {
        const struct catch_up *kept = &feed->tiles.catch_ups[i];
        *out = kept->packet;
        if (*out && kept->from == from && (*out)->sizes[form] && state->now_us < kept->expires_us)
            return 0;
    }
    /* A recording begins now, however long the picture has stood. */
    int64_t began_us = clock_now_us();
    int64_t time_us = from ? feed->tiles.stream.time_us : began_us;
    struct message message;
    int status = view_stream_catch_up(&feed->tiles.stream, from, time_us, &message, err);
    if (status < 0)
        return status;
    stats_time(state->stats, STAGE_ENCODE, began_us);
    *out = pack(state, feed, message, time_us, err);
    if (!*out)
        return -ENOMEM;
    keep_catch_up(feed, from, *out);
    return 0;
}

static int record(struct loop_state *state, struct feed *feed, struct packet *update,
                  struct error *err)
{
    replay_add(feed->replay, update);
    if (!replay_wants_base(feed->replay))
        return 0;
    struct packet *base;
    int status = find_catch_up(state, feed, 0, FORM_GZIP, &base, err);
    if (status == 0)
        replay_add_base(feed->replay, base);
    return status;
}

static int advance(struct loop_state *state, struct feed *feed, struct error *err)
{
    struct view *view = &feed->view->view;
    struct view_stream *stream = &feed->tiles.stream;
    int status =
        views_claim(state, &feed->tiles.claimed_bytes, CODER_PICTURES, &view->geometry, err);
    if (status < 0)
        return status;
    bool first = stream->version == 0;
    stream->engine = state->engine;
    int64_t began_us = clock_now_us();
    struct message message;
    status = view_stream_advance(stream, view, began_us, &message, err);
    if (status <= 0)
        return status;
    stats_time(state->stats, STAGE_ENCODE, began_us);
    struct packet *update = pack(state, feed, message, began_us, err);
    if (!update)
        return -ENOMEM;
    channel_publish(feed->channel, update, stream->version);
    forget_catch_ups(feed);
    if (first)
        keep_catch_up(feed, 0, packet_ref(update));
    status = feed->replay ? record(state, feed, update, err) : 0;
    packet_unref(&update);
    return status < 0 ? status : 1;
}

/* Gives each client that is stuck the smaller of a catch-up and the updates that it missed. */
static int tend(struct loop_state *state, struct feed *feed, struct error *err)
{
    int64_t until_us = clock_now_us() + WORK_SLICE_US;
    struct lag lag;
    while (feed->tiles.stream.version && channel_first_stuck(feed->channel, &lag)) {
        if (clock_now_us() > until_us) {
            state_wake_at(state, state->now_us);
            break;
        }
        struct packet *catch_up;
        int status = find_catch_up(state, feed, lag.position, lag.form, &catch_up, err);
        if (status < 0)
            return status;
        bool smaller = catch_up->sizes[lag.form] < lag.missed_bytes;
        stats_count(state->stats, COUNTER_CATCH_UPS, smaller);
        channel_grant(feed->channel, smaller ? catch_up : NULL);
    }
    return 0;
}

static void beat(struct loop_state *state, struct feed *feed)
{
    forget_catch_ups(feed);
    struct error err;
    struct packet *heartbeat = packet_of_heartbeat(&state->packer, clock_now_us(), feed->condition,
                                                   feed->reason.text, &err);
    if (!heartbeat)
        return;
    channel_publish_heartbeat(feed->channel, heartbeat);
    if (feed->replay && feed->tiles.recorded_condition != feed->condition)
        replay_add(feed->replay, heartbeat);
    feed->tiles.recorded_condition = feed->condition;
    packet_unref(&heartbeat);
}

static int welcome(struct loop_state *state, struct feed *feed, struct subscription *subscription,
                   struct error *err)
{
    struct packet *picture;
    int status = find_catch_up(state, feed, 0, subscription->form, &picture, err);
    if (status < 0)
        return status;
    subscription->picture = packet_ref(picture);
    subscription->greeting = packet_of_message(&state->packer, message_signature(),
                                               FORM_BIT(subscription->form), 0, err);
    return subscription->greeting ? 0 : -ENOMEM;
}

static void reset(struct loop_state *state, struct feed *feed)
{
    forget_catch_ups(feed);
    if (feed->tiles.stream.engine)
        view_stream_release(&feed->tiles.stream);
    feed->tiles.stream = (struct view_stream){0};
    views_unclaim(state, &feed->tiles.claimed_bytes);
}

const struct feed_ops tile_feed_ops = {
    .beat_interval_us = 2 * US_PER_S,
    .advance = advance,
    .tend = tend,
    .beat = beat,
    .welcome = welcome,
    .reset = reset,
};
