/* The images, elements or windows that match a target: now, or once there are some or none. */
#include "server/jobs/view_job.h"

struct find_job {
    struct view_job view_job;
    struct target target;
    enum presence presence;
    struct lookup lookup;
};

/* However short the timeout, there is one look. */
static int prepare(struct view_job *view_job, struct error *err)
{
    struct lookup *lookup = &((struct find_job *)view_job)->lookup;
    if (!lookup->since_us)
        lookup->since_us = view_job->job.fresh_us;
    return lookup_update(lookup, &view_job->job, err);
}

/* While a look is under way, the last one counts. */
static int matches(struct view_job *view_job, struct error *err)
{
    struct find_job *find = (struct find_job *)view_job;
    int status = lookup_update(&find->lookup, &view_job->job, err);
    return status < 0 ? status : lookup_is_met(&find->lookup, find->presence);
}

static int explain_mismatch(struct view_job *view_job, struct error *err)
{
    struct find_job *find = (struct find_job *)view_job;
    return lookup_explain(&find->lookup, find->presence, view_job->wait.options.timeout_ms, err);
}

static int answer(struct view_job *view_job, struct error *err)
{
    struct lookup *lookup = &((struct find_job *)view_job)->lookup;
    struct job *job = &view_job->job;
    bool is_other_wait = job->answer.outcome && !view_job->wait.options.until_match;
    int status = is_other_wait ? lookup_update(lookup, job, err) : 1;
    if (status <= 0)
        return status;
    if (!view_job->view) /* its window has closed */
        lookup->count = 0;
    if (lookup->reports_nearest && !lookup_knows_nearest(lookup))
        return 0;
    job->answer.tree = lookup->tree ? element_tree_ref(lookup->tree) : NULL;
    return job_give_json(job, lookup_report(lookup), err);
}

static void drop_engine(struct view_job *view_job)
{
    lookup_drop_engine(&((struct find_job *)view_job)->lookup);
}

static void release(struct view_job *view_job)
{
    lookup_release(&((struct find_job *)view_job)->lookup);
}

struct job *find_job_new(const struct picture_request *request, const struct find_options *options)
{
    static const struct view_job_ops kind = {prepare, matches,     explain_mismatch,
                                             answer,  drop_engine, release};
    struct find_job *find = view_job_new(&kind, sizeof *find, request);
    if (!find)
        return NULL;
    bool awaits_absence = request->wait.until_match && options->presence == PRESENCE_GONE;
    find->view_job.matches_each_turn = true;
    find->view_job.is_met_without_window = awaits_absence;
    find->target = *options->target;
    find->presence = options->presence;
    find->lookup = (struct lookup){.target = &find->target,
                                   .keeps_best = options->keeps_best,
                                   .allows_no_list = options->allows_no_list,
                                   .reports_nearest = !awaits_absence};
    return &find->view_job.job;
}
