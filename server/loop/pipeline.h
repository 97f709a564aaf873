/* The parts that the loop's thread owns, and the order of their work in one turn. */
#pragma once

#include "server/jobs/jobs.h"

/* Whether the screen is blank. */
struct blank_watch {
    bool blank;
    uint64_t seq; /* of the picture that was checked */
    int64_t due_us;
};

struct pipeline {
    struct scheduler scheduler;
    struct scene scene;
    struct feeds feeds;
    struct jobs jobs;
    struct blank_watch blank;
    int64_t used_us, trim_due_us; /* when it last had a client, and next gives memory back */

    struct server_status status;                             /* as last published */
    uint64_t earlier_uploaded_bytes, earlier_readback_bytes; /* of an engine that failed */
    bool announced; /* changes of the source are logged from now on */
};

/* Start it zeroed, but for wake_fd and the scene's settings, budget and stats. Close it after
 * a failure too, and do not move it. */
int pipeline_open(struct pipeline *pipeline, int cancel_fd, struct error *err);
void pipeline_close(struct pipeline *pipeline);

/* Does what is due, with a list of new jobs, and sets the scheduler. An error is fatal. */
int pipeline_turn(struct pipeline *pipeline, struct job *arrivals, struct error *err);

/* Logs the source and the engine. */
void pipeline_announce(struct pipeline *pipeline);

/* Ends every stream and fails every job, the new ones too. Returns false if some worker would take
 * too long to wait for. A job that such a worker holds is left as it is. */
bool pipeline_end(struct pipeline *pipeline, struct job *arrivals);
