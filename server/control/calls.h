/* What a client of the control socket can ask for, besides its events. Each call is a job, which
 * runs in its place among them. */
#pragma once

#include "server/jobs/job.h"

enum call_effect {
    CALL_READS,
    CALL_ADJUSTS,  /* it is refused while another person holds control, but is no activity */
    CALL_IS_INPUT, /* as an event: it takes the hold, and its failure drops the events behind it */
};

struct call {
    const char *name;
    enum call_effect effect;
    /* It leaves *out NULL if memory runs out. Numbers in `fields` are reals. */
    int (*start)(const json_t *fields, const struct bytes *data, struct job **out,
                 struct error *err);
    /* Adds to the reply, and returns its data or NULL. It may be NULL. */
    const struct bytes *(*finish)(const struct answer *answer, json_t *reply);
};

/* NULL if there is none. */
const struct call *call_find(const char *name);
