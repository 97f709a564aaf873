#include "server/fanout/channel.h"

#include <stdlib.h>

#include "server/fanout/channel_state.h"

static struct subscriber *queue_pop(struct queue *queue)
{
    struct subscriber *first = queue->first;
    queue->first = first->next;
    return first;
}

struct channel *channel_new(bool whole_pictures, int doorbell, const struct budget *budget)
{
    struct channel *channel = calloc(1, sizeof *channel);
    if (!channel)
        return NULL;
    pthread_mutex_init(&channel->lock, NULL);
    channel->doorbell = doorbell;
    channel->whole_pictures = whole_pictures;
    channel->budget = budget;
    return channel;
}

void channel_free(struct channel *channel)
{
    packet_ring_clear(&channel->ring);
    packet_unref(&channel->heartbeat.packet);
    packet_unref(&channel->stats.packet);
    for (int i = 0; i < MARKS_KEPT; i++)
        packet_unref(&channel->marks[i].packet);
    pthread_mutex_destroy(&channel->lock);
    free(channel);
}

struct audience channel_audience(struct channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    struct audience audience = {.wants_stats = channel->stats_listeners > 0,
                                .has_private = channel->private_count > 0};
    for (int form = 0; form < FORM_COUNT; form++)
        audience.forms |= channel->listeners[form] ? FORM_BIT(form) : 0;
    pthread_mutex_unlock(&channel->lock);
    return audience;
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
        packet_ring_clear(&channel->ring);
    packet_ring_add(&channel->ring, update, position);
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

void channel_publish_mark(struct channel *channel, struct packet *mark)
{
    pthread_mutex_lock(&channel->lock);
    struct kept_mark *slot = &channel->marks[channel->mark_count++ % MARKS_KEPT];
    packet_unref(&slot->packet);
    *slot = (struct kept_mark){packet_ref(mark), channel->ring.position};
    unlock_and_wake_sleepers(channel);
}

void channel_clear_ring(struct channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    packet_ring_clear(&channel->ring);
    pthread_mutex_unlock(&channel->lock);
}

void channel_end(struct channel *channel)
{
    channel_retry_deferred(channel);
    pthread_mutex_lock(&channel->lock);
    channel->ended = true;
    struct subscriber *behind = channel->behind.first;
    channel->behind.first = NULL;
    unlock_and_wake_sleepers(channel);
    wake_each(behind);
}

bool channel_first_behind(struct channel *channel, struct lag *out)
{
    pthread_mutex_lock(&channel->lock);
    const struct subscriber *first = channel->behind.first;
    if (first) {
        *out = (struct lag){first->position, channel->ring.position, first->reader.form,
                            .slow = first->slow, .pacing = first->pacing};
        subscriber_next_step(first, &out->missed_bytes);
    }
    pthread_mutex_unlock(&channel->lock);
    return first;
}

void channel_grant(struct channel *channel, struct packet *packet, uint64_t position)
{
    pthread_mutex_lock(&channel->lock);
    struct subscriber *first = queue_pop(&channel->behind);
    first->ring_until = position;
    if (packet) {
        first->granted = packet_ref(packet);
        first->position = position;
    }
    pthread_mutex_unlock(&channel->lock);
    first->caller.wake(first->caller.context);
}

void channel_defer(struct channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    queue_push(&channel->deferred, queue_pop(&channel->behind));
    pthread_mutex_unlock(&channel->lock);
}

void channel_retry_deferred(struct channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    while (channel->deferred.first)
        queue_push(&channel->behind, queue_pop(&channel->deferred));
    pthread_mutex_unlock(&channel->lock);
}

struct subscriber *channel_attach_encoder(struct channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    struct subscriber *subscriber = queue_pop(&channel->behind);
    subscriber->is_private = true;
    channel->listeners[subscriber->reader.form]--;
    channel->private_count++;
    subscriber->next = channel->sleepers;
    channel->sleepers = subscriber;
    pthread_mutex_unlock(&channel->lock);
    return subscriber;
}

enum private_state channel_private_state(struct subscriber *subscriber)
{
    pthread_mutex_lock(&subscriber->channel->lock);
    enum private_state state = subscriber->has_left  ? PRIVATE_LEFT
                               : subscriber->granted ? PRIVATE_BUSY
                                                     : PRIVATE_READY;
    pthread_mutex_unlock(&subscriber->channel->lock);
    return state;
}

static void unlock_and_wake(struct subscriber *subscriber)
{
    struct subscriber **link = &subscriber->channel->sleepers;
    while (*link && *link != subscriber)
        link = &(*link)->next;
    bool sleeps = *link;
    if (sleeps)
        *link = subscriber->next;
    pthread_mutex_unlock(&subscriber->channel->lock);
    if (sleeps)
        subscriber->caller.wake(subscriber->caller.context);
}

void channel_send_private(struct subscriber *subscriber, struct packet *packet)
{
    pthread_mutex_lock(&subscriber->channel->lock);
    packet_unref(&subscriber->granted);
    subscriber->granted = packet_ref(packet);
    unlock_and_wake(subscriber);
}

void channel_detach_encoder(struct subscriber *subscriber, uint64_t position)
{
    struct channel *channel = subscriber->channel;
    pthread_mutex_lock(&channel->lock);
    bool has_left = subscriber->has_left;
    subscriber->is_private = false;
    subscriber->position = position;
    channel->private_count--;
    channel->listeners[subscriber->reader.form] += !has_left;
    unlock_and_wake(subscriber);
    if (has_left)
        subscriber_free(subscriber);
}
