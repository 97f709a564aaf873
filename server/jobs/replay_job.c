/* A clip of the recorded past. */

#include "server/jobs/jobs.h"

struct replay_job {
    struct job job;
    struct clip_range range;
    bool gzip;
    struct clip *clip;
    struct account *account;
};

static int cut(struct job *job, struct error *err)
{
    struct replay_job *replay = (struct replay_job *)job;
    return clip_cut(replay->clip, replay->account, err);
}

static int place(struct clip_range range, int64_t now_us, int64_t *start_us, int64_t *end_us,
                 struct error *err)
{
    bool has_from = range.from_us != CLIP_ABSENT, has_to = range.to_us != CLIP_ABSENT,
         has_length = range.length_us != CLIP_ABSENT;
    range.from_us -= has_from ? clock_date_offset_us() : 0;
    range.to_us -= has_to ? clock_date_offset_us() : 0;
    *end_us = has_to                   ? range.to_us
              : has_from && has_length ? range.from_us + range.length_us
                                       : now_us;
    *start_us = has_from ? range.from_us : has_length ? *end_us - range.length_us : REPLAY_OLDEST;
    if (*start_us > now_us)
        return error_set(err, FAULT_INVALID,
                         "that time is %.1f s in the future: give seconds since 1970, as in "
                         "X-Frame-Time",
                         (double)(*start_us - now_us) / US_PER_S);
    *end_us = earlier_us(*end_us, now_us);
    return 0;
}

static int gather(struct job *job, struct error *err)
{
    struct replay_job *replay = (struct replay_job *)job;
    const struct replay *history = job->jobs->feeds->replay;
    struct budget *budget = job->jobs->scene->budget;
    if (!history)
        return error_set(err, FAULT_NO_HISTORY,
                         "no history is kept: start tilecast with --history SECONDS");
    if (!pool_has_room(job->jobs->pool))
        return 0;
    struct clip_form form = {replay->gzip, .has_steps = job->caller.has_control};
    if (form.has_steps)
        timeline_catch_up(job->jobs->feeds);
    int64_t now_us = clock_now_us(), start_us, end_us;
    int status = place(replay->range, now_us, &start_us, &end_us, err);
    if (status == 0)
        status = budget_check_replies(budget, err);
    if (status == 0)
        status = replay_gather(history, now_us, start_us, end_us, form, &replay->clip, err);
    if (status < 0)
        return status;
    replay->account = &budget->replies;
    job->answer.body = clip_body(replay->clip);
    job->answer.missing_us = clip_missing_us(replay->clip);
    job_delegate(job, cut);
    return 1;
}

struct job *replay_job_new(struct clip_range range, bool gzip)
{
    static const struct step steps[] = {{gather, job_always}, {job_await_worker}, {0}};
    static const struct job_kind kind = {steps, .needs_pixels = true};
    struct replay_job *replay = job_new(&kind, sizeof *replay);
    if (!replay)
        return NULL;
    replay->range = range;
    replay->gzip = gzip;
    return &replay->job;
}
