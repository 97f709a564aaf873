/* A clip of the recorded past. */
#include <errno.h>

#include "server/jobs/kind.h"

struct replay_job {
    struct job job;
    double seconds;
    bool gzip;
    struct clip *clip;
    struct account *account;
};

static int cut(struct job *job, struct error *err)
{
    struct replay_job *replay = (struct replay_job *)job;
    return clip_cut(replay->clip, replay->account, err);
}

static int gather(struct job *job, struct error *err)
{
    struct replay_job *replay = (struct replay_job *)job;
    const struct replay *past = job->room->feeds->replay;
    struct budget *budget = job->room->scene->budget;
    if (!past)
        return error_set(err, -ENOENT, "no history is kept: start tilecast with --history SECONDS");
    if (!pool_has_room(job->room->pool))
        return 0;
    int status = budget_check_replies(budget, err);
    if (status == 0)
        status = replay_gather(past, replay->seconds, replay->gzip, &replay->clip, err);
    if (status < 0)
        return status;
    replay->account = &budget->replies;
    job->answer.outlet = clip_outlet(replay->clip);
    job_delegate(job, cut);
    return 1;
}

struct job *replay_job_new(double seconds, bool gzip)
{
    static const struct step steps[] = {{gather, job_always}, {job_await_worker, NULL}, {0}};
    static const struct job_kind kind = {.steps = steps};
    struct replay_job *replay = job_new(&kind, sizeof *replay);
    if (!replay)
        return NULL;
    replay->seconds = seconds;
    replay->gzip = gzip;
    return &replay->job;
}
