/* The jobs that use the mouse, the keyboard or the clipboard have the display's seat one at a time,
 * in the order of their arrival. A job keeps the seat while it waits for its batch's targets. */
#pragma once

#include "input/seat_thread.h"
#include "server/jobs/targeting.h"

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
    bool has_queued;
    bool is_prepared; /* the batch's present part */
    bool is_over;     /* and the job's answer says how it went */
    struct targeting targeting;

    /* One action that is not the batch's, between two parts. */
    struct seat_task aside;
    struct action aside_action;
    struct point hover;
    struct seat_task *running; /* `task`, `aside` or NULL */
};

/* Makes `input` the job's, and takes the batch out of `options`. */
void input_set_batch(struct job *job, struct queued_input *input, struct input_options *options);

/* FAULT_BUSY if the queue is full, and FAULT_UNSUPPORTED if the display has no seat. */
int input_queue_join(struct job *job, struct error *err);

/* At the job's end. It need not be in the queue. */
void input_queue_release(struct job *job);

/* Gives the job in front its answer, if the seat is done with it. */
void input_queue_collect(struct jobs *jobs);

/* FAULT_PAUSED if it is a program's, and would disturb the person who holds control. */
int input_queue_check_pause(const struct job *job, struct error *err);

/* A step that is done when it is the job's turn, or at once if it has no input. It fails if the
 * caller leaves first. */
int input_queue_await_turn(struct job *job, struct error *err);

/* The rest are steps for the job's turn. */

/* Finds the targets of the batch's present part, and turns its points in the view into points on
 * the screen. input_queue_perform does this itself, unless it has been done. */
int input_queue_prepare(struct job *job, struct error *err);

/* Whether these two steps have heavy work. */
bool input_queue_has_target(const struct job *job);

/* Marks the batch, and has the seat run it part by part. It is done at once if the job has no
 * input. */
int input_queue_perform(struct job *job, struct error *err);
