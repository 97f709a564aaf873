#include "server/fanout/replay.h"

#include <stdlib.h>

#include "base/clock.h"

#define UPDATE_BYTES_PER_BASE_BYTE 4
#define CHAPTER_MIN_BYTES ((size_t)256 << 10)
#define FEWEST_CHAPTERS 4

struct chapter {
    struct chapter *next;
    struct packet *base;
    struct packet_list updates;
    size_t update_bytes;
};

struct replay {
    int64_t span_us;
    size_t max_bytes, bytes;
    struct account *overflow;
    int64_t began_us; /* of the first picture or mark ever; 0 before that */
    bool has_dropped;
    struct chapter *first, *last;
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
    struct chapter *chapter = replay->first;
    replay->first = chapter->next;
    replay->has_dropped = true;
    if (!replay->first)
        replay->last = NULL;
    replay->bytes -= packet_footprint(chapter->base) + chapter->update_bytes;
    packet_charge(chapter->base, replay->overflow);
    for (size_t i = 0; i < chapter->updates.count; i++)
        packet_charge(chapter->updates.items[i], replay->overflow);
    packet_unref(&chapter->base);
    packet_list_free(&chapter->updates);
    free(chapter);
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

void replay_add_base(struct replay *replay, const struct packet *base)
{
    struct packet *copy = packet_copy_gzipped(base, &(struct error){0});
    struct chapter *chapter = copy ? calloc(1, sizeof *chapter) : NULL;
    if (!chapter) {
        packet_unref(&copy);
        forget(replay);
        return;
    }
    chapter->base = copy;
    if (!replay->began_us)
        replay->began_us = copy->time_us;
    *(replay->last ? &replay->last->next : &replay->first) = chapter;
    replay->last = chapter;
    replay->bytes += packet_footprint(copy);
}

bool replay_wants_base(const struct replay *replay)
{
    if (!replay->last)
        return true;
    size_t base_bytes = packet_footprint(replay->last->base), bytes = replay->last->update_bytes;
    /* Even a tight limit must not have every small update followed by a whole picture. */
    if (bytes > replay->max_bytes / FEWEST_CHAPTERS)
        return bytes > base_bytes / UPDATE_BYTES_PER_BASE_BYTE;
    return bytes > CHAPTER_MIN_BYTES && bytes > base_bytes * UPDATE_BYTES_PER_BASE_BYTE;
}

size_t replay_trim(struct replay *replay, int64_t now_us)
{
    while (replay->first && replay->first->next &&
           (replay->bytes > replay->max_bytes ||
            replay->first->next->base->time_us <= now_us - replay->span_us))
        drop_first(replay);
    return replay->bytes;
}

static bool gather_from(const struct chapter *chapter, int64_t end_us, struct packet_list *packets)
{
    bool good = packet_list_add(packets, chapter->base);
    for (; chapter; chapter = chapter->next) {
        struct packet **updates = chapter->updates.items;
        for (size_t i = 0; good && i < chapter->updates.count && updates[i]->time_us <= end_us; i++)
            good = packet_list_add(packets, updates[i]);
    }
    return good;
}

/* The time before the server began is no loss. */
static struct clip_span fit(const struct replay *replay, int64_t now_us, int64_t start_us,
                            int64_t end_us)
{
    int64_t by_age_us = now_us - replay->span_us, by_size_us = replay->first->base->time_us;
    int64_t wanted_us =
        later_us(start_us == REPLAY_OLDEST ? by_age_us : start_us, replay->began_us);
    int64_t kept_us = later_us(wanted_us, later_us(by_age_us, by_size_us));
    const char *why = by_age_us >= by_size_us ? "they are older than the server's --history"
                      : replay->has_dropped   ? "they did not fit in the server's --history-mb"
                                              : "the source had no picture yet";
    return (struct clip_span){kept_us, end_us, kept_us - wanted_us, why};
}

int replay_gather(const struct replay *replay, int64_t now_us, int64_t start_us, int64_t end_us,
                  bool gzip, struct clip **out, struct error *err)
{
    const struct chapter *chapter = replay->first;
    if (!chapter)
        return error_set(err, FAULT_OFFLINE,
                         "nothing is recorded yet: the source has had no picture");
    int64_t oldest_us = later_us(now_us - replay->span_us, chapter->base->time_us);
    if (end_us < oldest_us)
        return error_set(err, FAULT_EXPIRED,
                         "that time is no longer kept: it ended %.1f s ago, and the history goes "
                         "back %.1f s",
                         (double)(now_us - end_us) / US_PER_S,
                         (double)(now_us - oldest_us) / US_PER_S);
    struct clip_span span = fit(replay, now_us, start_us, end_us);
    while (chapter->next && chapter->next->base->time_us < span.start_us)
        chapter = chapter->next;

    struct packet_list packets = {0};
    *out = gather_from(chapter, end_us, &packets) ? clip_new(&packets, span, gzip) : NULL;
    packet_list_free(&packets);
    return *out ? 0 : error_no_memory(err);
}
