/* Gives a seat its presses and moves at a pace that programs can follow, and remembers what they
 * leave held. Each call returns once the display has taken its event. After a failure, release
 * all with controller_expire. */
#pragma once

#include "capture/programs/threads.h"
#include "input/seat.h"

#define HOLDS_MAX 32
#define FRAME_MS 17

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

struct controller {
    struct seat *seat;
    const struct seat_options *options;
    struct hold holds[HOLDS_MAX];
    int hold_count;
    int64_t taken_us[EVENT_KIND_COUNT]; /* when the display took the last event of each kind */
    int64_t press_sent_us; /* of the last button, which the display cannot have taken sooner */
    struct point pointer;  /* where it was last sent */
    struct thread_watch threads; /* during a batch */
};

/* It handles the display's events meanwhile. FAULT_CANCELLED if the server is stopping. */
int controller_pause_until(struct controller *controller, int64_t until_us, struct error *err);

/* As a seat's `await_programs`. */
int controller_await_programs(struct controller *controller, int64_t timeout_us, struct error *err);

/* For what programs cannot be asked. The first comes before an action, and the second after its
 * events. `work_us` is as for thread_watch_begin. FAULT_TIMEOUT if that time comes first. */
void controller_watch_threads(struct controller *controller);
int controller_await_threads(struct controller *controller, int64_t work_us, int64_t until_us,
                             struct error *err);

int controller_move(struct controller *controller, struct point to, struct error *err);
int controller_scroll(struct controller *controller, int dx, int dy, struct error *err);

/* Pressing what is down only renews its time, if `hold` has one. Releasing what is up does nothing.
 */
int controller_press(struct controller *controller, struct hold hold, enum key_mode mode,
                     struct error *err);
int controller_release(struct controller *controller, struct hold hold, struct error *err);
/* The latest first, until only `count` are left. */
int controller_release_above(struct controller *controller, int count, struct error *err);

/* Comes between the press and the release of a click. It waits until the program has dealt with the
 * press, but not so long that a button repeats or, unless `is_last`, that the next click is late.
 */
int controller_hold_click(struct controller *controller, bool is_last, struct error *err);

/* Releases and presses a button that has just gone down, in time for a double click. FAULT_TIMEOUT
 * if that cannot be made sure. */
int controller_click_again(struct controller *controller, enum button button, struct error *err);

int controller_tap(struct controller *controller, uint32_t keysym, struct error *err);
int controller_type(struct controller *controller, const uint32_t *keysyms, size_t count,
                    struct error *err);

/* Releases at once the holds that run out by `time_us`. Returns when the next does, or INT64_MAX.
 */
int64_t controller_expire(struct controller *controller, int64_t time_us);
