/* The line of jobs that use the mouse, the keyboard or the clipboard. They have the driver one at a
 * time, in the order of their arrival. */
#pragma once

#include "input/driver.h"

#define ERRANDS_MAX 256

struct job;

/* A member of its kind's own struct, which `job.errand` points to. */
struct errand {
    struct driver_task task;
    /* Called once the driver has done the task without an error. The next step then waits for a
     * fresh picture. It may be NULL. */
    void (*after)(struct job *job);

    struct job *next;
    int64_t next_check_us; /* of its caller; 0 unless it has had to queue */
};

struct errands {
    struct driver *driver; /* NULL if there is none */
    struct error absence;  /* then why */
    struct job *line;
};

/* A source that takes no input is no error: its errands fail. */
int errands_open(struct errands *errands, const struct source *source, const char *display,
                 int wake_fd, struct error *err);

/* Cuts short the errand in hand, and releases what is held. A zeroed struct is fine. */
void errands_close(struct errands *errands);

/* Puts a new job in the line. FAULT_BUSY if that is full. */
int errands_join(struct errands *errands, struct job *job, struct error *err);

/* At the job's end. It need not be in the line. */
void errands_leave(struct errands *errands, struct job *job);

/* Gives the job in front back its answer, if the driver is done with it. */
void errands_collect(struct errands *errands);

/* FAULT_CANCELLED if the job's caller has left, and so may well send its actions again. */
int errand_check_caller(struct job *job, struct error *err);

/* A step that is done when it is the job's turn, or at once if it has no errand. It fails if the
 * caller leaves first. */
int errand_await_turn(struct job *job, struct error *err);

/* In its turn. The next step is job_await_worker. */
void errand_start(struct job *job);
