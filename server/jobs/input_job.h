/* What the jobs that act share, with or without a picture to follow. */
#pragma once

#include "server/jobs/jobs.h"

struct input {
    struct queued_input input;
    bool marks;
};

/* Takes the batch out of `options`. */
void input_init(struct input *input, struct job *job, struct input_options *options);

/* In the job's turn: places the batch in the view, marks it and starts it. Returns like a step. */
int input_start(struct input *input, struct job *job, struct error *err);
