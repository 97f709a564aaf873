/* Takes each job through its steps, as far as it can go in a turn, and then wakes its caller. */
#pragma once

#include "server/jobs/kind.h"

/* Close it after a failure too. */
int jobs_open(struct jobs *jobs, struct scene *scene, struct feeds *feeds, struct error *err);
/* It must hold no job. A zeroed struct is fine. */
void jobs_close(struct jobs *jobs);

/* Takes in a list of new jobs, and asks for a fresh picture for each. Returns whether one needs a
 * fresh pointer too. */
bool jobs_admit(struct jobs *jobs, struct job *arrivals);

/* Call it after the capture. */
void jobs_run(struct jobs *jobs);

/* Fails them with FAULT_CANCELLED, all but those that a worker holds, and releases held keys. */
void jobs_cancel(struct jobs *jobs, const struct error *reason);

void jobs_drop_engine(struct jobs *jobs);
