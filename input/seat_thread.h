/* Runs a display's seat on a thread of its own, so that its caller never waits for typing, for a
 * pause or for another program. It does one task at a time. */
#pragma once

#include "capture/display_address.h"
#include "input/seat.h"

#define LEASE_MIN_MS 100
#define LEASE_MAX_MS 60000

struct seat_thread;

enum seat_task_kind {
    SEAT_ACT,
    SEAT_READ_CLIPBOARD,
    SEAT_WRITE_CLIPBOARD
};

/* The caller owns it, and leaves it alone from seat_thread_submit until `done` is set. */
struct seat_task {
    enum seat_task_kind kind;
    struct batch batch; /* already placed */
    int lease_ms;       /* 0 for none */
    struct clipboard_task clipboard;

    int status;
    struct error error;
    struct progress progress;
    atomic_bool done;
};

/* The display must be of some kind. It must outlive the thread, as must the launcher, which may be
 * NULL. The eventfd `done_fd` is signalled after each task. The listener is called on the thread.
 */
int seat_thread_start(struct seat_thread **out, const struct display_address *display,
                      struct launcher *launcher, struct clipboard_listener listener, int done_fd,
                      struct error *err);

/* Only when the task before it is done. */
void seat_thread_submit(struct seat_thread *thread, struct seat_task *task);

/* Cuts short the task in hand, which is then done, releases all that is held, and frees the thread.
 * It takes about a second at most. NULL is fine. */
void seat_thread_stop(struct seat_thread *thread);

void seat_task_free(struct seat_task *task);
