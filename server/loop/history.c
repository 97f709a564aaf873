#include "server/loop/history.h"

#define HISTORY_MAX_BYTES ((size_t)4 << 20)

static unsigned slot_of(const struct history *history, unsigned index)
{
    return (history->oldest + index) % HISTORY_LENGTH;
}

static void drop_oldest(struct history *history)
{
    struct packet **update = &history->ring[history->oldest].update;
    history->bytes -= packet_footprint(*update);
    packet_unref(update);
    history->oldest = slot_of(history, 1);
    history->count--;
}

void history_clear(struct history *history)
{
    while (history->count)
        drop_oldest(history);
}

void history_add(struct history *history, struct packet *update, uint64_t position)
{
    history->bytes += packet_footprint(update);
    while (history->count == HISTORY_LENGTH ||
           (history->count && history->bytes > HISTORY_MAX_BYTES))
        drop_oldest(history);
    history->ring[slot_of(history, history->count++)] =
        (struct history_step){history->position, position, packet_ref(update)};
    history->position = position;
}

const struct history_step *history_find(const struct history *history, uint64_t position,
                                        enum form form, size_t *missed_bytes)
{
    *missed_bytes = 0;
    for (unsigned index = history->count; index-- > 0;) {
        const struct history_step *step = &history->ring[slot_of(history, index)];
        *missed_bytes += step->update->sizes[form];
        if (step->from == position)
            return step;
    }
    *missed_bytes = SIZE_MAX;
    return NULL;
}

const struct history_step *history_newest(const struct history *history)
{
    return history->count ? &history->ring[slot_of(history, history->count - 1)] : NULL;
}
