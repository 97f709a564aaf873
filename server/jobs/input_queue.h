/* The line of jobs that use the mouse, the keyboard or the clipboard. They have the driver one at a
 * time, in the order of their arrival. */
#pragma once

#include "input/driver.h"

#define INPUT_QUEUE_MAX 256

struct job;

/* A member of its kind's own struct, which `job.errand` points to. */
struct queued_input {
    struct driver_task task;
    /* Called once the driver has done the task without an error. The next step then waits for a
     * fresh picture. It may be NULL. */
    void (*after)(struct job *job);

    struct job *next;
    int64_t next_check_us; /* of its caller; 0 unless it has had to queue */
};

struct input_queue {
    struct driver *driver; /* NULL if there is none */
    struct error absence;  /* then why */
    struct job *head;
};

/* A source that takes no input is no error: its errands fail. */
int input_queue_open(struct input_queue *queue, const struct source *source, int wake_fd,
                     struct error *err);

/* Cuts short the errand in hand, and releases what is held. A zeroed struct is fine. */
void input_queue_close(struct input_queue *queue);

/* Puts a new job in the line. FAULT_BUSY if that is full. */
int input_queue_join(struct input_queue *queue, struct job *job, struct error *err);

/* At the job's end. It need not be in the line. */
void input_queue_leave(struct input_queue *queue, struct job *job);

/* Gives the job in front back its answer, if the driver is done with it. */
void input_queue_collect(struct input_queue *queue);

/* FAULT_CANCELLED if the job's caller has left, and so may well send its actions again. */
int input_check_caller(struct job *job, struct error *err);

/* A step that is done when it is the job's turn, or at once if it has no errand. It fails if the
 * caller leaves first. */
int input_queue_await_turn(struct job *job, struct error *err);

/* In its turn. The next step is job_await_worker. */
void input_queue_start(struct job *job);
