#include "server/fanout/subscriber.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "base/clock.h"

/* Up to this much is sent as it stands: coding a catch-up to compare would cost more. */
#define SMALL_LAG_BYTES ((size_t)32 << 10)

#define SLOW_PACKET_US (250 * US_PER_MS)

/* The longest that a measured link may be kept busy by what it takes from the ring. */
#define QUEUE_S 0.12

static struct packet *take_notice(const struct notice *notice, uint64_t *seen)
{
    if (!notice->packet || *seen == notice->number)
        return NULL;
    *seen = notice->number;
    return packet_ref(notice->packet);
}

static double room_on_link(const struct subscriber *subscriber)
{
    if (!subscriber->pacing.estimator)
        return INFINITY;
    int64_t now_us = clock_now_us();
    struct link_estimate link = estimator_predict(subscriber->pacing.estimator, now_us, -1);
    return (QUEUE_S - fmax((double)(link.free_us - now_us) / US_PER_S, 0)) * link.bytes_per_s;
}

const struct ring_step *subscriber_next_step(const struct subscriber *subscriber,
                                             size_t *missed_bytes)
{
    const struct packet_ring *ring = &subscriber->channel->ring;
    bool takes_newest = subscriber->channel->whole_pictures; /* the only one that is kept */
    uint64_t from = takes_newest ? ring->steps[ring->oldest].from : subscriber->position;
    *missed_bytes = SIZE_MAX;
    return subscriber->stale.marks
               ? NULL
               : packet_ring_find(ring, from, subscriber->reader.encoding, missed_bytes);
}

/* The recording says where it has a gap. */
static struct packet *note_gap(struct subscriber *recorder)
{
    if (recorder->skipped_from == recorder->position)
        return NULL;
    recorder->skipped_from = recorder->position;
    error_describe(recorder->gap, "the disk was too slow");
    return packet_of_loss("pictures are missing, as the disk was too slow");
}

/* A position of 0 pins nothing. */
static void pin_ring(struct channel *channel, uint64_t position)
{
    bool was_backed_up = packet_ring_is_backed_up(&channel->ring);
    packet_ring_pin(&channel->ring, position);
    if (was_backed_up && !packet_ring_is_backed_up(&channel->ring))
        eventfd_write(channel->wake_fd, 1);
}

static struct packet *take_update(struct subscriber *subscriber, double room_bytes)
{
    const struct channel *channel = subscriber->channel;
    const struct draft_options *drafts = &subscriber->pacing.drafts;
    size_t missed_bytes;
    const struct ring_step *step = subscriber_next_step(subscriber, &missed_bytes);
    bool has_left_ring = !step && !subscriber->gap;
    if (channel->last_picture.packet && (has_left_ring || (drafts->codec && drafts->whole))) {
        subscriber->position = channel->ring.position;
        tile_set_free(&subscriber->stale);
        return packet_ref(channel->last_picture.packet);
    }
    if (!step)
        return subscriber->gap ? note_gap(subscriber) : NULL;
    bool must_share =
        subscriber->slow && budget_stream_pressure(channel->budget) >= PRESSURE_CROWDED;
    bool is_cheap =
        missed_bytes <= SMALL_LAG_BYTES || (step->to == channel->ring.position && !must_share);
    bool allowed = (is_cheap && (double)missed_bytes <= room_bytes) || channel->ended ||
                   subscriber->gap || subscriber->position < subscriber->ring_until ||
                   subscriber->step_queue.patched_count > 0;
    if (!allowed)
        return NULL;
    subscriber->position = step->to;
    return packet_ref(step->update);
}

static struct packet *skip_marks(struct subscriber *subscriber, uint64_t count)
{
    char text[128];
    snprintf(text, sizeof text,
             "marks are missing, as the stream was read too slowly: %" PRIu64 " of them", count);
    struct packet *loss = packet_of_loss(text);
    subscriber->marks_seen += loss ? count : 0;
    return loss;
}

static struct packet *take_mark(struct subscriber *subscriber)
{
    const struct channel *channel = subscriber->channel;
    if (channel->mark_count - subscriber->marks_seen > MARKS_KEPT)
        return skip_marks(subscriber, channel->mark_count - subscriber->marks_seen - MARKS_KEPT);
    const struct notice *next = &channel->marks[subscriber->marks_seen % MARKS_KEPT];
    if (subscriber->marks_seen == channel->mark_count ||
        (next->position > subscriber->position && subscriber->state == STATE_SENDING))
        return NULL;
    subscriber->marks_seen++;
    return packet_ref(next->packet);
}

static bool is_behind(const struct subscriber *subscriber)
{
    return subscriber->state == STATE_SENDING &&
           (subscriber->position != subscriber->channel->ring.position || subscriber->stale.marks);
}

static struct packet *take_packet(struct subscriber *subscriber, double room_bytes)
{
    const struct channel *channel = subscriber->channel;
    if (subscriber->took_large_us)
        subscriber->slow = clock_now_us() - subscriber->took_large_us > SLOW_PACKET_US;
    struct packet **own = subscriber->header ? &subscriber->header : &subscriber->pending;
    struct packet *packet = *own;
    *own = NULL;
    if (!packet && subscriber->wants_stats)
        packet = take_notice(&channel->stats, &subscriber->stats_seen);
    if (!packet && !subscriber->stale.marks)
        packet =
            step_queue_take(&subscriber->step_queue,
                            subscriber->state == STATE_SENDING ? subscriber->position : UINT64_MAX,
                            subscriber->marks_seen);
    if (!packet)
        packet = take_mark(subscriber);
    if (!packet && is_behind(subscriber))
        packet = take_update(subscriber, room_bytes);
    /* A recording that lacks its last pictures gets no last heartbeat, and so counts as cut. */
    bool gives_up = channel->ended && !subscriber->pacing.drafts.is_recorded;
    /* An update outdates a heartbeat, unless the client gets no updates. */
    bool is_outdated = channel->heartbeat.position != channel->ring.position;
    if (!packet && (subscriber->state == STATE_PRIVATE_SENDING ||
                    (!is_outdated && (!is_behind(subscriber) || gives_up))))
        packet = take_notice(&channel->heartbeat, &subscriber->heartbeat_seen);
    else if (packet && is_outdated)
        subscriber->heartbeat_seen = channel->heartbeat.number;
    bool large = packet && packet->sizes[subscriber->reader.encoding] > SMALL_LAG_BYTES;
    subscriber->took_large_us = large ? clock_now_us() : 0;
    if (packet)
        subscriber->silent_checks = 0;
    if (packet && packet->time_us && !packet->is_mark && !packet->is_private)
        subscriber->date_us = packet->time_us + packet->date_offset_us;
    return packet;
}

static void load_tally(struct subscriber *subscriber, const struct tally *tally)
{
    struct packet *packet = packet_of_tally(tally);
    if (packet)
        packet_reader_load(&subscriber->reader, packet);
}

/* Takes the reference. */
static void load(struct subscriber *subscriber, struct packet *packet)
{
    struct tally tally;
    subscriber->in_burst = subscriber->pacing.estimator;
    if (subscriber->in_burst &&
        estimator_begin_burst(subscriber->pacing.estimator,
                              packet->sizes[subscriber->reader.encoding], clock_now_us(), &tally)) {
        subscriber->after_tally = packet;
        load_tally(subscriber, &tally);
    } else {
        packet_reader_load(&subscriber->reader, packet);
    }
}

/* Goes on within a burst, or ends it. */
static void follow_burst(struct subscriber *subscriber)
{
    struct tally tally;
    if (subscriber->after_tally) {
        packet_reader_load(&subscriber->reader, subscriber->after_tally);
        subscriber->after_tally = NULL;
        return;
    }
    subscriber->in_burst = false;
    if (estimator_end_burst(subscriber->pacing.estimator, clock_now_us(), &tally))
        load_tally(subscriber, &tally);
    pthread_mutex_lock(&subscriber->channel->lock);
    if (subscriber->state == STATE_PRIVATE_SENDING)
        eventfd_write(subscriber->channel->wake_fd, 1);
    channel_unlock(subscriber->channel);
}

static ssize_t subscriber_read(struct reply_body *body, uint8_t *buffer, size_t capacity)
{
    struct subscriber *subscriber = (struct subscriber *)body;
    struct channel *channel = subscriber->channel;
    for (size_t filled = 0;;) {
        filled += packet_reader_read(&subscriber->reader, buffer + filled, capacity - filled);
        /* Each packet and tally of a measured link is compressed and sent by itself. */
        if (filled == capacity || subscriber->reader.finished ||
            (filled && subscriber->pacing.estimator))
            return filled ? (ssize_t)filled : -1;
        if (subscriber->in_burst) {
            follow_burst(subscriber);
            continue;
        }

        double room_bytes = room_on_link(subscriber);
        pthread_mutex_lock(&channel->lock);
        bool is_gone = subscriber->state == STATE_GONE, ended = is_gone || channel->ended;
        struct packet *packet = is_gone ? NULL : take_packet(subscriber, room_bytes);
        if (subscriber->gap)
            pin_ring(channel, subscriber->position);
        /* Bytes from the call that goes to sleep would be held back until the next wake. */
        if (!packet && !ended && filled == 0)
            subscriber_transition(subscriber, is_behind(subscriber) ? ON_BEHIND : ON_UP_TO_DATE);
        channel_unlock(channel);

        if (packet)
            load(subscriber, packet);
        else if (ended)
            packet_reader_finish(&subscriber->reader);
        else
            return (ssize_t)filled;
    }
}

void subscriber_release(struct subscriber *subscriber)
{
    bool is_last = --subscriber->references == 0;
    subscriber->channel->subscriber_count -= is_last;
    channel_unlock(subscriber->channel);
    if (!is_last)
        return;
    packet_unref(&subscriber->header);
    packet_unref(&subscriber->pending);
    packet_unref(&subscriber->after_tally);
    packet_unref(&subscriber->reader.packet);
    tile_set_free(&subscriber->stale);
    estimator_unref(subscriber->pacing.estimator);
    free(subscriber);
}

static void subscriber_close(struct reply_body *body)
{
    struct subscriber *subscriber = (struct subscriber *)body;
    pthread_mutex_lock(&subscriber->channel->lock);
    subscriber->channel->stats_readers -= subscriber->wants_stats;
    if (subscriber->gap)
        pin_ring(subscriber->channel, 0);
    if (subscriber->steps)
        LIST_REMOVE(subscriber, step_reader);
    step_queue_clear(&subscriber->step_queue);
    subscriber_transition(subscriber, ON_CLOSE);
    subscriber_release(subscriber);
}

struct reply_body *channel_subscribe(struct channel *channel, struct subscription *subscription)
{
    struct subscriber *subscriber = malloc(sizeof *subscriber);
    if (!subscriber)
        return NULL;
    pthread_mutex_lock(&channel->lock);
    *subscriber = (struct subscriber){
        .body = {subscriber_read, subscriber_close},
        .channel = channel,
        .caller = subscription->caller,
        .wants_stats = subscription->wants_stats,
        .steps = subscription->steps,
        .pacing = {estimator_ref(subscription->pacing.estimator), subscription->pacing.drafts},
        .gap = subscription->gap,
        .references = 1,
        .date_us = clock_date_us(clock_now_us()),
        .header = packet_ref(subscription->header),
        .pending = subscription->picture ? packet_ref(subscription->picture) : NULL,
        .position = subscription->picture || subscription->stale.marks ? channel->ring.position : 0,
        .stale = subscription->stale,
        .heartbeat_seen = channel->heartbeat.number,
        .stats_seen = channel->stats.number,
        .marks_seen = channel->mark_count,
    };
    subscription->stale = (struct tile_set){0};
    packet_reader_start(&subscriber->reader, subscription->encoding);
    step_queue_init(&subscriber->step_queue);
    if (subscriber->steps)
        LIST_INSERT_HEAD(&channel->step_readers, subscriber, step_reader);
    if (subscriber->gap)
        pin_ring(channel, subscriber->position);
    subscriber_transition(subscriber, ON_JOIN);
    channel->subscriber_count++;
    channel->stats_readers += subscription->wants_stats;
    channel_unlock(channel);
    return &subscriber->body;
}
