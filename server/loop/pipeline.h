/* The source, the engine and all that is built on them, and the order of the work in one turn. */
#pragma once

#include "server/loop/blank.h"
#include "server/loop/job.h"
#include "server/loop/pointer.h"

struct pipeline {
    struct loop_state state;
    struct pointer_watch pointer;
    struct blank_watch blank;
    struct loop_status status;                               /* as last published */
    uint64_t earlier_uploaded_bytes, earlier_readback_bytes; /* of an engine that failed */
    bool announced; /* changes of the source are logged from now on */
};

/* Start it zeroed, but for its settings, stats and doorbell. Close it after a failure too. */
int pipeline_open(struct pipeline *pipeline, int cancel_fd, struct error *err);
void pipeline_close(struct pipeline *pipeline);

/* Does what is due, with a list of new jobs, and sets state.due_us. An error is for good. */
int pipeline_turn(struct pipeline *pipeline, struct job *arrivals, struct error *err);

/* Logs the source and the engine. */
void pipeline_announce(struct pipeline *pipeline);

/* Ends every stream and fails every job, the new ones too. Returns false if some worker would take
 * too long to wait for. A job that such a worker holds is left as it is. */
bool pipeline_end(struct pipeline *pipeline, struct job *arrivals);
