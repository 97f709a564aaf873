#include "server/recorder.h"
#include "base/thread.h"

#include <stdatomic.h>
#include <stdlib.h>

#define BUFFER_BYTES (128 << 10)

struct recorder {
    struct recorder_options options;
    struct loop *loop;
    struct view_params view;
    pthread_t thread;
    atomic_bool has_failed;

    /* These belong to the thread, once it runs. */
    struct job *job; /* its answer has the stream */
    struct waiter waiter;
    struct estimator *estimator; /* with a bitrate */
    struct error gap;            /* why pictures are missing, if any are */
    uint8_t buffer[BUFFER_BYTES];
};

static void fail(struct recorder *recorder, const struct error *why)
{
    if (!atomic_exchange(&recorder->has_failed, true))
        recorder->options.on_failure(recorder->options.context, why);
}

static int copy_stream(struct recorder *recorder, struct error *err)
{
    struct reply_body *stream = job_answer(recorder->job)->body;
    struct recording_writer *writer = recorder->options.writer;
    for (ssize_t size; (size = stream->read(stream, recorder->buffer, BUFFER_BYTES)) >= 0;) {
        if (size == 0) {
            waiter_wait(&recorder->waiter);
            continue;
        }
        uint64_t before = writer->written_bytes;
        if (recording_add(writer, (struct message){recorder->buffer, (size_t)size}, err) < 0)
            return FAULT_FAILED;
        if (recorder->estimator)
            estimator_count(recorder->estimator, writer->written_bytes - before);
    }
    if (recorder->gap.text[0])
        return error_set(err, FAULT_FAILED, "pictures are missing from %s: %s", writer->output.name,
                         recorder->gap.text);
    return 0;
}

static void close_stream(struct recorder *recorder)
{
    job_free(recorder->job);
    estimator_unref(recorder->estimator);
}

static void *run(void *context)
{
    struct recorder *recorder = context;
    struct error err;
    int status = copy_stream(recorder, &err);
    close_stream(recorder);
    if (status < 0)
        fail(recorder, &err);
    return NULL;
}

/* Borrows the job, which is NULL if memory ran out. */
static int run_job(struct loop *loop, struct job *job, struct waiter *waiter, struct error *err)
{
    if (!job)
        return error_no_memory(err);
    const struct answer *answer = loop_run_job(loop, job, waiter);
    *err = answer->error;
    return answer->status;
}

static int open_stream(struct recorder *recorder, int bitrate_kbps, struct error *err)
{
    if (bitrate_kbps &&
        !(recorder->estimator = estimator_new((struct estimator_options){bitrate_kbps})))
        return error_no_memory(err);
    recorder->job = recording_job_new(&recorder->view, recorder->estimator, &recorder->gap);
    return run_job(recorder->loop, recorder->job, &recorder->waiter, err);
}

int recorder_start(struct recorder **out, struct recorder_options options,
                   const struct settings *settings, struct loop *loop, struct error *err)
{
    struct recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder)
        return error_no_memory(err);
    recorder->options = options;
    recorder->loop = loop;
    recorder->view = settings_default_view(settings, true);
    waiter_init(&recorder->waiter, -1);
    int status = open_stream(recorder, settings->bitrate_kbps, err);
    if (status == 0)
        status = thread_start(&recorder->thread, "tilecast-record", run, recorder, err);
    if (status < 0) {
        close_stream(recorder);
        free(recorder);
        return error_set(err, status, "cannot record: %s", err->text);
    }
    *out = recorder;
    return 0;
}

static void miss_end(struct recorder *recorder, struct error cause)
{
    error_describe(&cause, "the end of the recording is missing: %s", cause.text);
    fail(recorder, &cause);
}

/* Any job about a view makes the loop grab, and the recorder's feed runs before it is answered. */
void recorder_grab_last_picture(struct recorder *recorder)
{
    if (recorder->has_failed)
        return;
    struct waiter waiter;
    struct error err;
    waiter_init(&waiter, -1);
    struct job *job = facts_job_new(&recorder->view);
    if (run_job(recorder->loop, job, &waiter, &err) < 0)
        miss_end(recorder, err);
    job_free(job);
}

void recorder_finish(struct recorder *recorder, const struct error *cause)
{
    if (!recorder)
        return;
    pthread_join(recorder->thread, NULL);
    if (cause)
        miss_end(recorder, *cause);
    struct error err;
    if (!recorder->has_failed && recording_end(recorder->options.writer, &err) < 0)
        fail(recorder, &err);
    free(recorder);
}
