/* What a job's answer adds to its step: how the wait ended, what was found, and what differed. */
#pragma once

#include "server/jobs/jobs.h"

/* At the end of a job that has a step record. */
void step_outcome_note(const struct job *job);
