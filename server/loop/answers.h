/* Works out the answers to jobs. */
#pragma once

#include "server/loop/job.h"
#include "server/loop/state.h"

/* Answers from the job's refreshed view. Returns 1, though a worker may still be writing the file;
 * or 0 if every worker is busy. */
int answer_from_view(struct loop_state *state, struct job *job, struct error *err);

int answer_screen(struct loop_state *state, struct job *job, struct error *err);
