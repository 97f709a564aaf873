/* Takes each job through its steps, as far as it can go in a turn, and then wakes its caller. */
#pragma once

#include "server/loop/job.h"
#include "server/loop/state.h"

/* Takes in a list of new jobs, and asks for the fresh grabs that jobs need in this turn. Returns
 * whether one needs a fresh pointer too. */
bool jobs_admit(struct loop_state *state, struct job *arrivals);

/* Call it after the grabs. */
void jobs_run(struct loop_state *state);

/* Fails them with -ECANCELED, all but those that a worker holds. */
void jobs_cancel(struct loop_state *state, const struct error *reason);

void jobs_drop_engine(struct loop_state *state);
