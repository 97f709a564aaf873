/* Reads or writes the clipboard, in its turn among the batches of actions. */

#include "server/api/json_text.h"
#include "server/jobs/jobs.h"

struct clipboard_job {
    struct job job;
    struct queued_input input;
};

static bool has_read(const struct job *job)
{
    return job->input->task.kind == SEAT_READ_CLIPBOARD;
}

/* A guess at the charset could give other letters than were copied. */
static int check_text(struct job *job, struct error *err)
{
    if (has_read(job) && !text_is_utf8(job->answer.text->data, job->answer.text->size))
        return error_set(err, FAULT_UNSUPPORTED,
                         "the clipboard's text is not UTF-8, and its owner names no other charset");
    return 1;
}

static struct job *clipboard_job_new(enum seat_task_kind task_kind, enum selection selection)
{
    static const struct step steps[] = {
        {input_queue_await_turn}, {input_queue_perform}, {check_text, has_read}, {0}};
    static const struct job_kind kind = {.steps = steps};
    struct clipboard_job *own = job_new(&kind, sizeof *own);
    if (!own)
        return NULL;
    own->input.task.kind = task_kind;
    own->input.task.selection = selection;
    own->job.answer.text = &own->input.task.text;
    own->job.input = &own->input;
    return &own->job;
}

struct job *clipboard_read_job_new(enum selection selection)
{
    return clipboard_job_new(SEAT_READ_CLIPBOARD, selection);
}

struct job *clipboard_write_job_new(enum selection selection, const void *text, size_t size)
{
    struct job *job = clipboard_job_new(SEAT_WRITE_CLIPBOARD, selection);
    if (!job || bytes_append(&job->input->task.text, text, size, &job->answer.error) < 0) {
        job_free(job);
        return NULL;
    }
    return job;
}
