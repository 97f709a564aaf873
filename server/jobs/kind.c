#include "server/jobs/kind.h"

#include <stdlib.h>

#include "server/scene/windows.h"

void *job_new(const struct job_kind *kind, size_t size)
{
    struct job *job = calloc(1, size);
    if (job)
        job->kind = kind;
    return job;
}

const struct answer *job_answer(const struct job *job)
{
    return &job->answer;
}

void job_free(struct job *job)
{
    if (!job)
        return;
    struct answer *answer = &job->answer;
    if (answer->body)
        answer->body->close(answer->body);
    picture_file_unref(&answer->file);
    json_decref(answer->json);
    if (job->input)
        driver_task_free(&job->input->task);
    if (job->admitted_to)
        budget_leave_slot(job->admitted_to, job->slot);
    free(job);
}

bool job_always(const struct job *job)
{
    (void)job;
    return true;
}

bool job_must_find_window(const struct job *job)
{
    return windows_must_ask(&job->params);
}

int job_find_window(struct job *job, struct error *err)
{
    struct scene *scene = job->jobs->scene;
    uint32_t window;
    int status = windows_find(scene, &job->params, &window, err);
    if (status < 0 || window == job->shared->window)
        return status < 0 ? status : 1;
    struct shared_surface *shared = surfaces_hold(scene, window);
    if (!shared)
        return error_no_memory(err);
    surfaces_release(scene, job->shared);
    job->shared = shared;
    return 1;
}

static void work_on(void *context)
{
    struct job *job = context;
    job->answer.status = job->work(job, &job->answer.error);
    job->with_worker = false;
}

void job_delegate(struct job *job, int (*work)(struct job *job, struct error *err))
{
    job->work = work;
    job->task = (struct task){work_on, .context = job};
    job->with_worker = true;
    pool_submit(job->jobs->pool, &job->task);
}

int job_await_worker(struct job *job, struct error *err)
{
    (void)err;
    if (job->with_worker)
        return 0;
    return job->answer.status < 0 ? job->answer.status : 1;
}

int job_give_json(struct job *job, json_t *json, struct error *err)
{
    job->answer.json = json;
    return json ? 1 : error_no_memory(err);
}

int job_give_png(struct job *job, int status, struct bytes *png, struct error *err)
{
    struct picture_file *file =
        status < 0 ? NULL : picture_file_new(FILE_PNG, &job->jobs->scene->budget->replies);
    if (!file) {
        bytes_free(png);
        return status < 0 ? status : error_no_memory(err);
    }
    file->bytes = *png;
    picture_file_finish(file, 0);
    job->answer.file = file;
    return 1;
}
