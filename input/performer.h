/* Turns actions into a seat's presses and moves, at a pace that programs can follow, and remembers
 * what they leave held. */
#pragma once

#include "input/seat.h"

#define HOLDS_MAX 32
#define HOLD_DEFAULT_MS 10000
#define BATCH_MAX_RUN_S 60

/* A button or a key that is down. */
struct hold {
    enum button button;
    uint32_t keysym;
    int lease_ms;
    int64_t until_us;
};

enum event_kind {
    EVENT_MOVE,
    EVENT_BUTTON,
    EVENT_WHEEL,
    EVENT_KEY,
    EVENT_KIND_COUNT,
};

struct performer {
    struct seat *seat;
    const struct seat_options *options;
    struct hold holds[HOLDS_MAX];
    int hold_count;
    int64_t taken_us[EVENT_KIND_COUNT]; /* when the display took the last event of each kind */
    struct point pointer;               /* where it was last sent */
};

/* What the batch leaves held is released `lease_ms` after the last batch with that same lease, or
 * for a lease of 0, HOLD_DEFAULT_MS after this one. A batch that fails leaves nothing held. */
int performer_run(struct performer *performer, const struct batch *batch, int lease_ms,
                  struct progress *out, struct error *err);

/* Releases the holds that run out by `time_us`. Returns when the next does, or INT64_MAX. */
int64_t performer_expire(struct performer *performer, int64_t time_us);
