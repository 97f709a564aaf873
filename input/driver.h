/* Drives a display from a thread of its own, so that its caller never waits for typing, for a pause
 * or for another program. It does one task at a time. */
#pragma once

#include "capture/source.h"
#include "input/seat.h"

#define LEASE_MIN_MS 100
#define LEASE_MAX_MS 60000

struct driver;

enum driver_task_kind {
    DRIVER_ACT,
    DRIVER_READ_CLIPBOARD,
    DRIVER_WRITE_CLIPBOARD
};

/* The caller owns it, and leaves it alone from driver_submit until `done` is set. */
struct driver_task {
    enum driver_task_kind kind;
    struct batch batch;       /* already placed */
    int lease_ms;             /* 0 for none */
    enum selection selection; /* SELECTION_COUNT to write both */
    struct bytes text;        /* to write, or as read */

    int status;
    struct error error;
    struct progress progress;
    atomic_bool done;
};

/* FAULT_UNSUPPORTED if the source takes no input. It must outlive
 * the driver. It signals the eventfd `done_fd` when a task is done. */
int driver_start(struct driver **out, const struct source *source, int done_fd, struct error *err);

/* Only when the task before it is done. */
void driver_submit(struct driver *driver, struct driver_task *task);

/* Cuts short the task in hand, which is then done, releases all that is held, and frees the driver.
 * It takes about a second at most. NULL is fine. */
void driver_stop(struct driver *driver);

void driver_task_free(struct driver_task *task);
