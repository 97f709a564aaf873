/* Runs the feeds: finds one for each new client, keeps them current, and frees deserted ones. */
#pragma once

#include "server/loop/job.h"
#include "server/loop/views.h"

/* Gives a stream job its subscriber. Its view has been refreshed. */
int feeds_subscribe(struct loop_state *state, struct job *job, struct error *err);

/* Starts the feed that records the default view into state->replay. */
int feeds_record(struct loop_state *state, struct error *err);

/* The oldest feeds lead: they run in every turn. If there is too much work for all, the others take
 * turns in the slice. So new streams slow one another down, and hardly those that came before. */
void feeds_run_leading(struct loop_state *state);
void feeds_run_others(struct loop_state *state);

/* Tells every client why, and ends its stream. */
void feeds_end(struct loop_state *state, const struct error *reason);

void feeds_drop_engine(struct loop_state *state);
/* They must have ended, and have no clients. */
void feeds_free(struct loop_state *state);
