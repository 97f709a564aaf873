/* Reads or writes the clipboard, in its turn among the batches of actions. */

#include "server/api/json_text.h"
#include "server/jobs/jobs.h"

struct clipboard_job {
    struct job job;
    struct queued_input input;
};

static bool has_read_whole(const struct job *job)
{
    const struct seat_task *task = &job->input->task;
    return task->kind == SEAT_READ_CLIPBOARD && !task->clipboard.max_bytes;
}

static int check_content(struct job *job, struct error *err)
{
    const struct clipboard_task *task = job->answer.clipboard;
    const struct bytes *data = &task->content.data;
    if (!has_read_whole(job) || task->content.format != CLIPBOARD_TEXT)
        return 1;
    if (!(task->formats & 1U << CLIPBOARD_TEXT))
        return error_set(err, FAULT_NOT_ACCEPTABLE, "the clipboard has no PNG");
    /* A guess at the charset could give other letters than were copied. */
    if (!text_is_utf8(data->data, data->size))
        return error_set(err, FAULT_UNSUPPORTED,
                         "the clipboard's text is not UTF-8, and its owner names no other charset");
    return 1;
}

static struct job *clipboard_job_new(enum seat_task_kind task_kind,
                                     const struct clipboard_task *task)
{
    static const struct step steps[] = {
        {input_queue_await_turn}, {input_queue_perform}, {check_content, has_read_whole}, {0}};
    static const struct job_kind kind = {.steps = steps};
    struct clipboard_job *own = job_new(&kind, sizeof *own);
    if (!own)
        return NULL;
    struct clipboard_task *copy = &own->input.task.clipboard;
    *copy = *task;
    copy->content.data = (struct bytes){0};
    own->input.task.kind = task_kind;
    own->job.answer.clipboard = copy;
    own->job.input = &own->input;
    if (clipboard_copy(&copy->content, &task->content, &own->job.answer.error) == 0)
        return &own->job;
    job_free(&own->job);
    return NULL;
}

struct job *clipboard_read_job_new(const struct clipboard_task *task)
{
    return clipboard_job_new(SEAT_READ_CLIPBOARD, task);
}

struct job *clipboard_write_job_new(const struct clipboard_task *task)
{
    return clipboard_job_new(SEAT_WRITE_CLIPBOARD, task);
}
