#include "server/loop/channel.h"

#include <pthread.h>
#include <stdlib.h>

#include "server/loop/doorbell.h"
#include "server/loop/history.h"
#include "server/loop/outflow.h"

/* Up to this much is sent as it stands: coding a catch-up to compare would cost more. */
#define SMALL_LAG_BYTES ((size_t)32 << 10)

/* A message of which only the latest matters. */
struct notice {
    struct packet *packet;
    uint64_t number;
};

struct subscriber {
    struct channel *channel;
    struct caller caller;
    struct outflow flow;
    bool wants_stats;

    /* Under the channel's lock. */
    struct subscriber *next; /* while it sleeps */
    struct packet *greeting, *granted;
    uint64_t position;      /* with `granted` counted as sent */
    uint64_t history_until; /* the loop found the history shorter than a catch-up to here */
    uint64_t heartbeat_seen, stats_seen;
};

struct channel {
    pthread_mutex_t lock;
    int doorbell;
    bool whole_pictures, ended;
    struct history history;
    struct notice heartbeat, stats;
    int listeners[FORM_COUNT], stats_listeners;
    struct subscriber *sleepers;           /* up to date */
    struct subscriber *stuck, **stuck_end; /* oldest first */
};

struct channel *channel_new(bool whole_pictures, int doorbell)
{
    struct channel *channel = calloc(1, sizeof *channel);
    if (!channel)
        return NULL;
    pthread_mutex_init(&channel->lock, NULL);
    channel->doorbell = doorbell;
    channel->whole_pictures = whole_pictures;
    channel->stuck_end = &channel->stuck;
    return channel;
}

void channel_free(struct channel *channel)
{
    history_clear(&channel->history);
    packet_unref(&channel->heartbeat.packet);
    packet_unref(&channel->stats.packet);
    pthread_mutex_destroy(&channel->lock);
    free(channel);
}

struct audience channel_audience(struct channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    struct audience audience = {.wants_stats = channel->stats_listeners > 0};
    for (int form = 0; form < FORM_COUNT; form++)
        audience.forms |= channel->listeners[form] ? FORM_BIT(form) : 0;
    pthread_mutex_unlock(&channel->lock);
    return audience;
}

struct subscriber *channel_subscribe(struct channel *channel,
                                     const struct subscription *subscription)
{
    struct subscriber *subscriber = malloc(sizeof *subscriber);
    if (!subscriber)
        return NULL;
    pthread_mutex_lock(&channel->lock);
    *subscriber = (struct subscriber){
        .channel = channel,
        .caller = subscription->caller,
        .wants_stats = subscription->wants_stats,
        .greeting = packet_ref(subscription->greeting),
        .granted = subscription->picture ? packet_ref(subscription->picture) : NULL,
        .position = subscription->picture ? channel->history.position : 0,
        .heartbeat_seen = channel->heartbeat.number,
        .stats_seen = channel->stats.number,
    };
    channel->listeners[subscription->form]++;
    channel->stats_listeners += subscription->wants_stats;
    pthread_mutex_unlock(&channel->lock);
    outflow_start(&subscriber->flow, subscription->form);
    return subscriber;
}

static void wake_each(struct subscriber *subscriber)
{
    while (subscriber) {
        struct subscriber *next = subscriber->next; /* once awake, it may be gone */
        subscriber->caller.wake(subscriber->caller.context);
        subscriber = next;
    }
}

static void unlock_and_wake_sleepers(struct channel *channel)
{
    struct subscriber *sleepers = channel->sleepers;
    channel->sleepers = NULL;
    pthread_mutex_unlock(&channel->lock);
    wake_each(sleepers);
}

void channel_publish(struct channel *channel, struct packet *update, uint64_t position)
{
    pthread_mutex_lock(&channel->lock);
    if (channel->whole_pictures)
        history_clear(&channel->history);
    history_add(&channel->history, update, position);
    packet_unref(&channel->heartbeat.packet);
    unlock_and_wake_sleepers(channel);
}

static void publish_notice(struct channel *channel, struct notice *notice, struct packet *packet)
{
    pthread_mutex_lock(&channel->lock);
    packet_unref(&notice->packet);
    notice->packet = packet_ref(packet);
    notice->number++;
    unlock_and_wake_sleepers(channel);
}

void channel_publish_heartbeat(struct channel *channel, struct packet *heartbeat)
{
    publish_notice(channel, &channel->heartbeat, heartbeat);
}

void channel_publish_stats(struct channel *channel, struct packet *stats)
{
    publish_notice(channel, &channel->stats, stats);
}

void channel_end(struct channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    channel->ended = true;
    struct subscriber *stuck = channel->stuck;
    channel->stuck = NULL;
    channel->stuck_end = &channel->stuck;
    unlock_and_wake_sleepers(channel);
    wake_each(stuck);
}

bool channel_first_stuck(struct channel *channel, struct lag *out)
{
    pthread_mutex_lock(&channel->lock);
    const struct subscriber *first = channel->stuck;
    if (first) {
        *out = (struct lag){.position = first->position, .form = first->flow.form};
        history_find(&channel->history, out->position, out->form, &out->missed_bytes);
    }
    pthread_mutex_unlock(&channel->lock);
    return first;
}

void channel_grant(struct channel *channel, struct packet *catch_up)
{
    pthread_mutex_lock(&channel->lock);
    struct subscriber *first = channel->stuck;
    channel->stuck = first->next;
    if (!channel->stuck)
        channel->stuck_end = &channel->stuck;
    first->history_until = channel->history.position;
    if (catch_up) {
        first->granted = packet_ref(catch_up);
        first->position = channel->history.position;
    }
    pthread_mutex_unlock(&channel->lock);
    first->caller.wake(first->caller.context);
}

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
    const struct history *history = &channel->history;
    const struct history_step *step = history_newest(history);
    if (!channel->whole_pictures && step->from != subscriber->position) {
        size_t missed_bytes;
        step = history_find(history, subscriber->position, subscriber->flow.form, &missed_bytes);
        bool allowed = missed_bytes <= SMALL_LAG_BYTES || channel->ended ||
                       subscriber->position < subscriber->history_until;
        if (!step || !allowed)
            return NULL;
    }
    subscriber->position = step->to;
    return packet_ref(step->update);
}

static bool is_behind(const struct subscriber *subscriber)
{
    return subscriber->position != subscriber->channel->history.position;
}

static struct packet *take_packet(struct subscriber *subscriber)
{
    const struct channel *channel = subscriber->channel;
    struct packet **own = subscriber->greeting ? &subscriber->greeting : &subscriber->granted;
    struct packet *packet = *own;
    *own = NULL;
    if (!packet && subscriber->wants_stats)
        packet = take_notice(&channel->stats, &subscriber->stats_seen);
    if (!packet && is_behind(subscriber))
        packet = take_update(subscriber);
    if (!packet && (!is_behind(subscriber) || channel->ended))
        packet = take_notice(&channel->heartbeat, &subscriber->heartbeat_seen);
    return packet;
}

static void fall_asleep(struct subscriber *subscriber)
{
    struct channel *channel = subscriber->channel;
    subscriber->caller.sleep(subscriber->caller.context);
    if (is_behind(subscriber)) {
        subscriber->next = NULL;
        *channel->stuck_end = subscriber;
        channel->stuck_end = &subscriber->next;
        doorbell_ring(channel->doorbell);
    } else {
        subscriber->next = channel->sleepers;
        channel->sleepers = subscriber;
    }
}

ssize_t subscriber_read(struct subscriber *subscriber, uint8_t *buffer, size_t capacity)
{
    struct channel *channel = subscriber->channel;
    for (size_t filled = 0;;) {
        filled += outflow_read(&subscriber->flow, buffer + filled, capacity - filled);
        if (filled == capacity || subscriber->flow.finished)
            return filled ? (ssize_t)filled : -1;

        pthread_mutex_lock(&channel->lock);
        struct packet *packet = take_packet(subscriber);
        bool ended = channel->ended;
        /* Bytes from the call that goes to sleep would be held back until the next wake. */
        if (!packet && !ended && filled == 0)
            fall_asleep(subscriber);
        pthread_mutex_unlock(&channel->lock);

        if (packet)
            outflow_load(&subscriber->flow, packet);
        else if (ended)
            outflow_finish(&subscriber->flow);
        else
            return (ssize_t)filled;
    }
}

void subscriber_close(struct subscriber *subscriber)
{
    if (!subscriber)
        return;
    struct channel *channel = subscriber->channel;
    pthread_mutex_lock(&channel->lock);
    channel->stats_listeners -= subscriber->wants_stats;
    if (--channel->listeners[subscriber->flow.form] == 0)
        doorbell_ring(channel->doorbell);
    pthread_mutex_unlock(&channel->lock);
    packet_unref(&subscriber->greeting);
    packet_unref(&subscriber->granted);
    outflow_release(&subscriber->flow);
    free(subscriber);
}
