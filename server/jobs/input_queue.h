/* The jobs that use the mouse, the keyboard or the clipboard have the display's seat one at a time,
 * in the order of their arrival. */
#pragma once

#include "input/seat_thread.h"

struct job;
struct jobs;
struct input_options;

/* A member of its kind's own struct, which `job.input` points to. */
struct queued_input {
    struct seat_task task;
    bool marks; /* its batch is marked in streams */
    /* Called once the seat has done the task without an error. The next step then waits for a
     * fresh picture. It may be NULL. */
    void (*after)(struct job *job);

    struct job *next;
    int64_t next_check_us; /* of its caller; 0 unless it has had to queue */
};

/* Makes `input` the job's, and takes the batch out of `options`. */
void input_set_batch(struct job *job, struct queued_input *input, struct input_options *options);

/* FAULT_BUSY if the queue is full, and FAULT_UNSUPPORTED if the display has no seat. */
int input_queue_join(struct job *job, struct error *err);

/* At the job's end. It need not be in the queue. */
void input_queue_leave(struct job *job);

/* Gives the job in front its answer, if the seat is done with it. */
void input_queue_collect(struct jobs *jobs);

/* A step that is done when it is the job's turn, or at once if it has no input. It fails if the
 * caller leaves first. */
int input_queue_await_turn(struct job *job, struct error *err);

/* In the job's turn: turns its batch's points in the view into points on the screen. */
int input_place_batch(struct job *job, struct error *err);

/* In the job's turn: marks its batch, if it has one, and gives its task to the seat. It returns
 * like a step, and the next one is job_await_worker. */
int input_queue_start(struct job *job, struct error *err);
