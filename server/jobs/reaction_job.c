/* A batch of actions, and then the picture once the screen has answered. */
#include "server/jobs/input_job.h"
#include "server/jobs/snapshot_job.h"

struct reaction_job {
    struct snapshot_job snapshot;
    struct input input;
};

static int act(struct look *look, struct error *err)
{
    int status = wait_expect_reaction(look->job.room->scene, &look->wait, err);
    if (status < 0 || !look->job.errand)
        return status < 0 ? status : 1;
    return input_start(&((struct reaction_job *)look)->input, &look->job, err);
}

static void start_waiting(struct job *job)
{
    wait_count_from(&((struct look *)job)->wait, clock_now_us());
}

struct job *reaction_job_new(const struct look_terms *look, struct input_terms *terms,
                             enum file_format format, int quality)
{
    static const struct look_kind kind = {.prepare = act, .answer = snapshot_answer};
    struct reaction_job *own = look_new(&kind, sizeof *own, look);
    if (!own)
        return NULL;
    struct job *job = &own->snapshot.look.job;
    snapshot_init(&own->snapshot, format, quality);
    if (terms)
        input_init(&own->input, job, terms);
    own->input.errand.after = start_waiting;
    return job;
}
