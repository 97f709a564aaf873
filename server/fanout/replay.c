#include "server/fanout/replay.h"

#include <stdlib.h>

#include "base/clock.h"

#define UPDATE_BYTES_PER_KEY_BYTE 4
#define SEGMENT_MIN_BYTES ((size_t)256 << 10)
#define FEWEST_SEGMENTS 4

struct replay_segment {
    struct replay_segment *next;
    struct packet *key;
    struct packet_list updates;
    size_t update_bytes;
};

struct replay {
    int64_t span_us;
    size_t max_bytes, bytes;
    struct account *overflow;
    int64_t began_us; /* of the first picture or mark ever; 0 before that */
    bool has_dropped;
    struct replay_segment *first, *last;
};

struct replay *replay_new(int seconds, size_t max_bytes, struct account *overflow)
{
    struct replay *replay = malloc(sizeof *replay);
    if (replay)
        *replay = (struct replay){
            .span_us = seconds * US_PER_S, .max_bytes = max_bytes, .overflow = overflow};
    return replay;
}

static void drop_first(struct replay *replay)
{
    struct replay_segment *segment = replay->first;
    replay->first = segment->next;
    replay->has_dropped = true;
    if (!replay->first)
        replay->last = NULL;
    replay->bytes -= packet_footprint(segment->key) + segment->update_bytes;
    packet_charge(segment->key, replay->overflow);
    for (size_t i = 0; i < segment->updates.count; i++)
        packet_charge(segment->updates.items[i], replay->overflow);
    packet_unref(&segment->key);
    packet_list_free(&segment->updates);
    free(segment);
}

static void forget(struct replay *replay)
{
    while (replay->first)
        drop_first(replay);
}

void replay_free(struct replay *replay)
{
    if (replay)
        forget(replay);
    free(replay);
}

void replay_add(struct replay *replay, const struct packet *packet)
{
    if (!replay->began_us && packet->is_mark)
        replay->began_us = packet->time_us;
    if (!replay->last)
        return;
    struct packet *copy = packet_copy_gzipped(packet, &(struct error){0});
    if (copy && packet_list_add(&replay->last->updates, copy)) {
        size_t bytes = packet_footprint(copy) + sizeof(struct packet *);
        replay->last->update_bytes += bytes;
        replay->bytes += bytes;
    } else {
        forget(replay);
    }
    packet_unref(&copy);
}

void replay_add_key(struct replay *replay, const struct packet *key)
{
    struct packet *copy = packet_copy_gzipped(key, &(struct error){0});
    struct replay_segment *segment = copy ? calloc(1, sizeof *segment) : NULL;
    if (!segment) {
        packet_unref(&copy);
        forget(replay);
        return;
    }
    segment->key = copy;
    if (!replay->began_us)
        replay->began_us = copy->time_us;
    *(replay->last ? &replay->last->next : &replay->first) = segment;
    replay->last = segment;
    replay->bytes += packet_footprint(copy);
}

bool replay_wants_key(const struct replay *replay)
{
    if (!replay->last)
        return true;
    size_t key_bytes = packet_footprint(replay->last->key), bytes = replay->last->update_bytes;
    /* Even a tight limit must not have every small update followed by a whole picture. */
    if (bytes > replay->max_bytes / FEWEST_SEGMENTS)
        return bytes > key_bytes / UPDATE_BYTES_PER_KEY_BYTE;
    return bytes > SEGMENT_MIN_BYTES && bytes > key_bytes * UPDATE_BYTES_PER_KEY_BYTE;
}

size_t replay_trim(struct replay *replay, int64_t now_us)
{
    while (replay->first && replay->first->next &&
           (replay->bytes > replay->max_bytes ||
            replay->first->next->key->time_us <= now_us - replay->span_us))
        drop_first(replay);
    return replay->bytes;
}

static bool gather_from(const struct replay_segment *segment, int64_t end_us, bool has_steps,
                        struct packet_list *packets)
{
    bool good = packet_list_add(packets, segment->key);
    for (; segment; segment = segment->next) {
        struct packet **updates = segment->updates.items;
        for (size_t i = 0; good && i < segment->updates.count && updates[i]->time_us <= end_us; i++)
            good = (updates[i]->is_private && !has_steps) || packet_list_add(packets, updates[i]);
    }
    return good;
}

/* The time before the server began is no loss. */
static struct clip_span fit(const struct replay *replay, int64_t now_us, int64_t start_us,
                            int64_t end_us)
{
    int64_t by_age_us = now_us - replay->span_us, by_size_us = replay->first->key->time_us;
    int64_t wanted_us =
        later_us(start_us == REPLAY_OLDEST ? by_age_us : start_us, replay->began_us);
    int64_t kept_us = later_us(wanted_us, later_us(by_age_us, by_size_us));
    const char *why = by_age_us >= by_size_us ? "they are older than the server's --history"
                      : replay->has_dropped   ? "they did not fit in the server's --history-mb"
                                              : "the source had no picture yet";
    return (struct clip_span){kept_us, end_us, kept_us - wanted_us, why};
}

int replay_gather(const struct replay *replay, int64_t now_us, int64_t start_us, int64_t end_us,
                  struct clip_form form, struct clip **out, struct error *err)
{
    const struct replay_segment *segment = replay->first;
    if (!segment)
        return error_set(err, FAULT_OFFLINE,
                         "nothing is recorded yet: the source has had no picture");
    int64_t oldest_us = later_us(now_us - replay->span_us, segment->key->time_us);
    if (end_us < oldest_us)
        return error_set(err, FAULT_EXPIRED,
                         "that time is no longer kept: it ended %.1f s ago, and the history goes "
                         "back %.1f s",
                         (double)(now_us - end_us) / US_PER_S,
                         (double)(now_us - oldest_us) / US_PER_S);
    struct clip_span span = fit(replay, now_us, start_us, end_us);
    while (segment->next && segment->next->key->time_us < span.start_us)
        segment = segment->next;

    struct packet_list packets = {0};
    *out = gather_from(segment, end_us, form.has_steps, &packets)
               ? clip_new(&packets, span, form.gzip)
               : NULL;
    packet_list_free(&packets);
    return *out ? 0 : error_no_memory(err);
}
