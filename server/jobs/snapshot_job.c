#include "server/jobs/snapshot_job.h"

#include "server/scene/png_prefetch.h"
#include "server/scene/view_files.h"

int snapshot_answer(struct view_job *view_job, struct error *err)
{
    const struct snapshot_job *snapshot = (struct snapshot_job *)view_job;
    const struct jobs *jobs = view_job->job.jobs;
    if (snapshot->format == FILE_PNG)
        png_prefetch_grant(view_job->view);
    struct file_request extra = {snapshot->format, snapshot->quality, jobs->pool,
                                 .now = wait_is_asked(&view_job->wait.options)};
    return view_file_get(jobs->scene, view_job->view, &extra, &view_job->job.answer.file, err);
}

void snapshot_init(struct snapshot_job *snapshot, enum file_format format, int quality)
{
    snapshot->view_job.makes_file = true;
    snapshot->view_job.needs_worker = format != FILE_PNG;
    snapshot->format = format;
    snapshot->quality = format == FILE_JPEG ? quality : 0;
}

struct job *snapshot_job_new(const struct picture_request *view_job, enum file_format format,
                             int quality)
{
    static const struct view_job_ops kind = {.answer = snapshot_answer};
    struct snapshot_job *snapshot = view_job_new(&kind, sizeof *snapshot, view_job);
    if (!snapshot)
        return NULL;
    snapshot_init(snapshot, format, quality);
    return &snapshot->view_job.job;
}
