#include "server/fanout/channel.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "server/fanout/subscriber.h"

/* What is not listed cannot happen. */
static const enum subscriber_state transitions[STATE_COUNT][EVENT_COUNT] = {
    [STATE_NONE] = {[ON_JOIN] = STATE_SENDING},
    [STATE_SENDING] =
        {[ON_UP_TO_DATE] = STATE_IDLE, [ON_BEHIND] = STATE_BEHIND, [ON_CLOSE] = STATE_CLOSED},
    [STATE_IDLE] = {[ON_WAKE] = STATE_SENDING, [ON_HANG_UP] = STATE_GONE},
    [STATE_BEHIND] = {[ON_WAKE] = STATE_SENDING,
                      [ON_DEFER] = STATE_DEFERRED,
                      [ON_ATTACH_ENCODER] = STATE_PRIVATE_IDLE,
                      [ON_HANG_UP] = STATE_GONE},
    [STATE_DEFERRED] =
        {[ON_WAKE] = STATE_SENDING, [ON_RETRY] = STATE_BEHIND, [ON_HANG_UP] = STATE_GONE},
    [STATE_PRIVATE_IDLE] = {[ON_WAKE] = STATE_PRIVATE_SENDING,
                            [ON_DETACH_ENCODER] = STATE_SENDING,
                            [ON_HANG_UP] = STATE_GONE},
    [STATE_PRIVATE_SENDING] = {[ON_UP_TO_DATE] = STATE_PRIVATE_IDLE,
                               [ON_DETACH_ENCODER] = STATE_SENDING,
                               [ON_CLOSE] = STATE_CLOSED},
    [STATE_GONE] = {[ON_DETACH_ENCODER] = STATE_GONE, [ON_CLOSE] = STATE_CLOSED},
    [STATE_CLOSED] = {[ON_DETACH_ENCODER] = STATE_CLOSED},
};

static bool is_asleep(enum subscriber_state state)
{
    return state >= STATE_IDLE;
}

static bool reads_ring(enum subscriber_state state)
{
    return state == STATE_SENDING || (is_asleep(state) && state != STATE_PRIVATE_IDLE);
}

void subscriber_transition(struct subscriber *subscriber, enum subscriber_event event)
{
    struct channel *channel = subscriber->channel;
    enum subscriber_state from = subscriber->state, to = transitions[from][event];
    assert(to != STATE_NONE);
    subscriber->state = to;
    int *readers = &channel->ring_readers[subscriber->reader.encoding];
    *readers += reads_ring(to) - reads_ring(from);
    if (is_asleep(from))
        TAILQ_REMOVE(&channel->asleep[from], subscriber, queued);
    else if (is_asleep(to))
        subscriber->caller.sleep(subscriber->caller.context);
    if (is_asleep(to))
        TAILQ_INSERT_TAIL(&channel->asleep[to], subscriber, queued);
    else if (is_asleep(from))
        TAILQ_INSERT_TAIL(&channel->woken, subscriber, queued);
    /* The loop has work: a catch-up to code, or an encoder or a feed to free. */
    if (event == ON_BEHIND || (event == ON_CLOSE && (!reads_ring(from) || !*readers)))
        eventfd_write(channel->wake_fd, 1);
}

static void transition_all(struct channel *channel, enum subscriber_state state,
                           enum subscriber_event event)
{
    while (!TAILQ_EMPTY(&channel->asleep[state]))
        subscriber_transition(TAILQ_FIRST(&channel->asleep[state]), event);
}

void channel_unlock(struct channel *channel)
{
    struct subscriber *next = TAILQ_FIRST(&channel->woken);
    TAILQ_INIT(&channel->woken);
    pthread_mutex_unlock(&channel->lock);
    while (next) {
        struct caller caller = next->caller;
        next = TAILQ_NEXT(next, queued); /* first, since one that is awake may be freed */
        caller.wake(caller.context);
    }
}

struct channel *channel_new(bool whole_pictures, int wake_fd, const struct budget *budget)
{
    struct channel *channel = calloc(1, sizeof *channel);
    if (!channel)
        return NULL;
    pthread_mutex_init(&channel->lock, NULL);
    channel->wake_fd = wake_fd;
    channel->whole_pictures = whole_pictures;
    channel->budget = budget;
    for (int state = 0; state < STATE_COUNT; state++)
        TAILQ_INIT(&channel->asleep[state]);
    TAILQ_INIT(&channel->woken);
    return channel;
}

void channel_free(struct channel *channel)
{
    packet_ring_clear(&channel->ring);
    packet_unref(&channel->heartbeat.packet);
    packet_unref(&channel->stats.packet);
    packet_unref(&channel->last_picture.packet);
    for (int i = 0; i < MARKS_KEPT; i++)
        packet_unref(&channel->marks[i].packet);
    pthread_mutex_destroy(&channel->lock);
    free(channel);
}

struct channel_summary channel_summarize(struct channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    struct channel_summary summary = {.wants_stats = channel->stats_readers > 0,
                                      .has_subscribers = channel->subscriber_count > 0,
                                      .is_backed_up = packet_ring_is_backed_up(&channel->ring)};
    for (int encoding = 0; encoding < ENCODING_COUNT; encoding++)
        summary.encodings |= channel->ring_readers[encoding] ? ENCODING_BIT(encoding) : 0;
    const struct subscriber *reader;
    LIST_FOREACH(reader, &channel->step_readers, step_reader)
    summary.step_readers |= reader->steps;
    channel_unlock(channel);
    return summary;
}

void channel_check_clients(struct channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    for (int state = STATE_IDLE; state < STATE_COUNT; state++) {
        for (struct subscriber *at = TAILQ_FIRST(&channel->asleep[state]), *next; at; at = next) {
            next = TAILQ_NEXT(at, queued);
            if (++at->silent_checks > 1 && at->caller.has_left(at->caller.context))
                subscriber_transition(at, ON_HANG_UP);
        }
    }
    channel_unlock(channel);
}

void channel_publish(struct channel *channel, struct packet *update, uint64_t position)
{
    pthread_mutex_lock(&channel->lock);
    /* The history needs no past updates, and a recorder only those that it has pinned. */
    if (channel->whole_pictures || channel->subscriber_count == (channel->ring.pinned != 0))
        packet_ring_clear(&channel->ring);
    packet_ring_add(&channel->ring, update, position);
    transition_all(channel, STATE_IDLE, ON_WAKE);
    channel_unlock(channel);
}

void channel_notify(struct channel *channel, enum notice_kind kind, struct packet *packet)
{
    pthread_mutex_lock(&channel->lock);
    struct notice *notice = kind == NOTICE_MARK
                                ? &channel->marks[channel->mark_count++ % MARKS_KEPT]
                            : kind == NOTICE_STATS     ? &channel->stats
                            : kind == NOTICE_HEARTBEAT ? &channel->heartbeat
                                                       : &channel->last_picture;
    packet_unref(&notice->packet);
    *notice = (struct notice){packet_ref(packet), notice->number + 1, channel->ring.position};
    transition_all(channel, STATE_IDLE, ON_WAKE);
    transition_all(channel, STATE_PRIVATE_IDLE, ON_WAKE);
    channel_unlock(channel);
}

void channel_add_step_part(struct channel *channel, struct packet *packet,
                           struct step_audience audience)
{
    pthread_mutex_lock(&channel->lock);
    struct queued_packet queued = {.packet = packet,
                                   .position = channel->ring.position,
                                   .marks = channel->mark_count,
                                   .needs_position = audience.needs_position};
    bool is_tight = budget_stream_pressure(channel->budget) >= PRESSURE_TIGHT;
    struct subscriber *reader;
    LIST_FOREACH(reader, &channel->step_readers, step_reader)
    {
        if (!(reader->steps & audience.readers))
            continue;
        step_queue_add(&reader->step_queue, queued, is_tight && !reader->gap);
        /* One that is behind now follows the ring, as a catch-up could skip this picture. */
        bool is_idle = reader->state == STATE_IDLE || reader->state == STATE_PRIVATE_IDLE;
        if (is_idle || (is_asleep(reader->state) && audience.needs_position))
            subscriber_transition(reader, ON_WAKE);
    }
    channel_unlock(channel);
}

void channel_note_gap(struct channel *channel, const struct error *why)
{
    pthread_mutex_lock(&channel->lock);
    struct subscriber *reader;
    LIST_FOREACH(reader, &channel->step_readers, step_reader)
    {
        if (reader->gap)
            *reader->gap = *why;
    }
    channel_unlock(channel);
}

void channel_clear_ring(struct channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    packet_ring_clear(&channel->ring);
    channel_unlock(channel);
}

void channel_end(struct channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    channel->ended = true;
    for (int state = STATE_IDLE; state < STATE_COUNT; state++)
        transition_all(channel, state, ON_WAKE);
    channel_unlock(channel);
}

bool channel_first_behind(struct channel *channel, bool retry, struct lag *out)
{
    pthread_mutex_lock(&channel->lock);
    if (retry)
        transition_all(channel, STATE_DEFERRED, ON_RETRY);
    struct subscriber *first = TAILQ_FIRST(&channel->asleep[STATE_BEHIND]);
    if (first) {
        *out = (struct lag){first,
                            first->position,
                            channel->ring.position,
                            first->stale.marks ? &first->stale : NULL,
                            first->reader.encoding,
                            .slow = first->slow,
                            .needs_heartbeat = first->silent_checks > 0,
                            .date_us = first->date_us,
                            .pacing = first->pacing};
        subscriber_next_step(first, &out->missed_bytes);
    }
    channel_unlock(channel);
    return first;
}

void subscriber_send(struct subscriber *subscriber, struct packet *packet, uint64_t position)
{
    pthread_mutex_lock(&subscriber->channel->lock);
    subscriber->ring_until = position;
    if (packet) {
        packet_unref(&subscriber->pending);
        subscriber->pending = packet_ref(packet);
        subscriber->position = position;
        tile_set_free(&subscriber->stale);
    }
    if (is_asleep(subscriber->state))
        subscriber_transition(subscriber, ON_WAKE);
    channel_unlock(subscriber->channel);
}

void subscriber_defer(struct subscriber *subscriber, struct packet *heartbeat)
{
    pthread_mutex_lock(&subscriber->channel->lock);
    if (heartbeat) {
        subscriber->pending = packet_ref(heartbeat);
        subscriber->stats_seen = subscriber->channel->stats.number; /* they could fill its link */
    }
    subscriber_transition(subscriber, heartbeat ? ON_WAKE : ON_DEFER);
    channel_unlock(subscriber->channel);
}

void subscriber_attach_encoder(struct subscriber *subscriber)
{
    pthread_mutex_lock(&subscriber->channel->lock);
    subscriber->references++;
    tile_set_free(&subscriber->stale);
    subscriber_transition(subscriber, ON_ATTACH_ENCODER);
    channel_unlock(subscriber->channel);
}

int subscriber_is_ready(struct subscriber *subscriber)
{
    pthread_mutex_lock(&subscriber->channel->lock);
    int ready = subscriber->state == STATE_CLOSED ? -1 : !subscriber->pending;
    channel_unlock(subscriber->channel);
    return ready;
}

void subscriber_detach_encoder(struct subscriber *subscriber, uint64_t position)
{
    pthread_mutex_lock(&subscriber->channel->lock);
    subscriber->position = position;
    subscriber_transition(subscriber, ON_DETACH_ENCODER);
    subscriber_release(subscriber);
}
