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
                                .has_pupils = channel->pupils > 0};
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

void channel_shed(struct channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    packet_ring_clear(&channel->ring);
    pthread_mutex_unlock(&channel->lock);
}

void channel_end(struct channel *channel)
{
    channel_recall(channel);
    pthread_mutex_lock(&channel->lock);
    channel->ended = true;
    struct subscriber *stuck = channel->stuck.first;
    channel->stuck.first = NULL;
    unlock_and_wake_sleepers(channel);
    wake_each(stuck);
}

bool channel_first_stuck(struct channel *channel, struct lag *out)
{
    pthread_mutex_lock(&channel->lock);
    const struct subscriber *first = channel->stuck.first;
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
    struct subscriber *first = queue_pop(&channel->stuck);
    first->ring_until = position;
    if (packet) {
        first->granted = packet_ref(packet);
        first->position = position;
    }
    pthread_mutex_unlock(&channel->lock);
    first->caller.wake(first->caller.context);
}

void channel_set_aside(struct channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    queue_push(&channel->aside, queue_pop(&channel->stuck));
    pthread_mutex_unlock(&channel->lock);
}

void channel_recall(struct channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    while (channel->aside.first)
        queue_push(&channel->stuck, queue_pop(&channel->aside));
    pthread_mutex_unlock(&channel->lock);
}

struct subscriber *channel_enrol(struct channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    struct subscriber *pupil = queue_pop(&channel->stuck);
    pupil->is_pupil = true;
    channel->listeners[pupil->reader.form]--;
    channel->pupils++;
    pupil->next = channel->sleepers;
    channel->sleepers = pupil;
    pthread_mutex_unlock(&channel->lock);
    return pupil;
}

enum pupil_state channel_pupil_state(struct subscriber *pupil)
{
    pthread_mutex_lock(&pupil->channel->lock);
    enum pupil_state state = pupil->has_left  ? PUPIL_LEFT
                             : pupil->granted ? PUPIL_BUSY
                                              : PUPIL_READY;
    pthread_mutex_unlock(&pupil->channel->lock);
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

void channel_teach(struct subscriber *pupil, struct packet *packet)
{
    pthread_mutex_lock(&pupil->channel->lock);
    packet_unref(&pupil->granted);
    pupil->granted = packet_ref(packet);
    unlock_and_wake(pupil);
}

void channel_dismiss(struct subscriber *pupil, uint64_t position)
{
    struct channel *channel = pupil->channel;
    pthread_mutex_lock(&channel->lock);
    bool has_left = pupil->has_left;
    pupil->is_pupil = false;
    pupil->position = position;
    channel->pupils--;
    channel->listeners[pupil->reader.form] += !has_left;
    unlock_and_wake(pupil);
    if (has_left)
        subscriber_free(pupil);
}
