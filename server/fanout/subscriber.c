/* A client's side of a channel. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/doorbell.h"
#include "server/fanout/channel.h"
#include "server/fanout/channel_state.h"

/* Up to this much is sent as it stands: coding a catch-up to compare would cost more. */
#define SMALL_LAG_BYTES ((size_t)32 << 10)

#define SLOW_PACKET_US (250 * US_PER_MS)

static struct packet *take_notice(const struct notice *notice, uint64_t *seen)
{
    if (!notice->packet || *seen == notice->number)
        return NULL;
    *seen = notice->number;
    return packet_ref(notice->packet);
}

static struct packet *take_update(struct subscriber *subscriber)
{
    const struct channel *channel = subscriber->channel;
    size_t missed_bytes;
    const struct ring_step *step = subscriber_next_step(subscriber, &missed_bytes);
    if (!step)
        return NULL;
    bool rationed = subscriber->slow && budget_stream_pressure(channel->budget) >= PRESSURE_CROWDED;
    bool allowed = missed_bytes <= SMALL_LAG_BYTES || channel->ended ||
                   subscriber->position < subscriber->ring_until ||
                   (step->to == channel->ring.position && !rationed);
    if (!allowed)
        return NULL;
    subscriber->position = step->to;
    return packet_ref(step->update);
}

static struct packet *take_mark(struct subscriber *subscriber)
{
    const struct channel *channel = subscriber->channel;
    if (channel->mark_count - subscriber->marks_seen > MARKS_KEPT)
        subscriber->marks_seen = channel->mark_count - MARKS_KEPT;
    const struct kept_mark *next = &channel->marks[subscriber->marks_seen % MARKS_KEPT];
    if (subscriber->marks_seen == channel->mark_count || next->position > subscriber->position)
        return NULL;
    subscriber->marks_seen++;
    return packet_ref(next->packet);
}

static bool is_behind(const struct subscriber *subscriber)
{
    return subscriber->position != subscriber->channel->ring.position;
}

static struct packet *take_packet(struct subscriber *subscriber)
{
    const struct channel *channel = subscriber->channel;
    if (subscriber->took_large_us)
        subscriber->slow = clock_now_us() - subscriber->took_large_us > SLOW_PACKET_US;
    struct packet **own = subscriber->greeting ? &subscriber->greeting : &subscriber->granted;
    struct packet *packet = *own;
    *own = NULL;
    if (!packet && subscriber->wants_stats)
        packet = take_notice(&channel->stats, &subscriber->stats_seen);
    if (!packet)
        packet = take_mark(subscriber);
    if (!packet && is_behind(subscriber))
        packet = take_update(subscriber);
    if (!packet && (!is_behind(subscriber) || channel->ended))
        packet = take_notice(&channel->heartbeat, &subscriber->heartbeat_seen);
    bool large = packet && packet->sizes[subscriber->reader.form] > SMALL_LAG_BYTES;
    subscriber->took_large_us = large ? clock_now_us() : 0;
    return packet;
}

static void fall_asleep(struct subscriber *subscriber)
{
    struct channel *channel = subscriber->channel;
    subscriber->caller.sleep(subscriber->caller.context);
    if (is_behind(subscriber)) {
        queue_push(&channel->stuck, subscriber);
        doorbell_ring(channel->doorbell);
    } else {
        subscriber->next = channel->sleepers;
        channel->sleepers = subscriber;
    }
}

static ssize_t subscriber_read(struct outlet *outlet, uint8_t *buffer, size_t capacity)
{
    struct subscriber *subscriber = (struct subscriber *)outlet;
    struct channel *channel = subscriber->channel;
    for (size_t filled = 0;;) {
        filled += packet_reader_read(&subscriber->reader, buffer + filled, capacity - filled);
        if (filled == capacity || subscriber->reader.finished)
            return filled ? (ssize_t)filled : -1;

        pthread_mutex_lock(&channel->lock);
        struct packet *packet = take_packet(subscriber);
        bool ended = channel->ended;
        /* Bytes from the call that goes to sleep would be held back until the next wake. */
        if (!packet && !ended && filled == 0)
            fall_asleep(subscriber);
        pthread_mutex_unlock(&channel->lock);

        if (packet)
            packet_reader_load(&subscriber->reader, packet);
        else if (ended)
            packet_reader_finish(&subscriber->reader);
        else
            return (ssize_t)filled;
    }
}

static void subscriber_close(struct outlet *outlet)
{
    struct subscriber *subscriber = (struct subscriber *)outlet;
    struct channel *channel = subscriber->channel;
    pthread_mutex_lock(&channel->lock);
    channel->stats_listeners -= subscriber->wants_stats;
    if (--channel->listeners[subscriber->reader.form] == 0)
        doorbell_ring(channel->doorbell);
    pthread_mutex_unlock(&channel->lock);
    packet_unref(&subscriber->greeting);
    packet_unref(&subscriber->granted);
    packet_reader_release(&subscriber->reader);
    free(subscriber);
}

struct outlet *channel_subscribe(struct channel *channel, const struct subscription *subscription)
{
    struct subscriber *subscriber = malloc(sizeof *subscriber);
    if (!subscriber)
        return NULL;
    pthread_mutex_lock(&channel->lock);
    *subscriber = (struct subscriber){
        .outlet = {subscriber_read, subscriber_close},
        .channel = channel,
        .caller = subscription->caller,
        .wants_stats = subscription->wants_stats,
        .greeting = packet_ref(subscription->greeting),
        .granted = subscription->picture ? packet_ref(subscription->picture) : NULL,
        .position = subscription->picture ? channel->ring.position : 0,
        .heartbeat_seen = channel->heartbeat.number,
        .stats_seen = channel->stats.number,
        .marks_seen = channel->mark_count,
    };
    channel->listeners[subscription->form]++;
    channel->stats_listeners += subscription->wants_stats;
    pthread_mutex_unlock(&channel->lock);
    packet_reader_start(&subscriber->reader, subscription->form);
    return &subscriber->outlet;
}
