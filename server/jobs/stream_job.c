/* Joins a client to the feed of a view. */
#include "server/jobs/view_job.h"

struct stream_job {
    struct view_job view_job;
    struct feed_spec spec;
    struct subscription subscription;
    bool is_recorder;
};

static enum step_reader steps_for(const struct stream_job *stream)
{
    const struct pacing *pacing = &stream->subscription.pacing;
    if (stream->spec.kind != &tile_feed_kind ||
        !(stream->is_recorder || stream->view_job.job.caller.has_control))
        return STEPS_NONE;
    return !pacing->estimator           ? STEPS_PATCHED
           : pacing->drafts.is_recorded ? STEPS_WHOLE
                                        : STEPS_BARE;
}

static int answer(struct view_job *view_job, struct error *err)
{
    struct stream_job *stream = (struct stream_job *)view_job;
    struct job *job = &view_job->job;
    stream->spec.view = view_job->view;
    stream->subscription.caller = job->caller;
    stream->subscription.steps = steps_for(stream);
    int status =
        feeds_join(job->jobs->feeds, &stream->spec, stream->subscription, &job->answer.body, err);
    return status < 0 ? status : 1;
}

static struct stream_job *make(const struct feed_kind *feed_kind, const struct view_params *view)
{
    static const struct view_job_ops kind = {.answer = answer};
    struct stream_job *stream =
        view_job_new(&kind, sizeof *stream, &(struct picture_request){.view = *view});
    if (stream) {
        stream->view_job.job.slot = SLOT_STREAM;
        stream->spec = (struct feed_spec){feed_kind, .fps = view->fps};
    }
    return stream;
}

struct job *stream_job_new(const struct view_params *view, bool gzip, bool wants_stats,
                           struct estimator *estimator, struct draft_options drafts)
{
    struct stream_job *stream = make(&tile_feed_kind, view);
    if (!stream)
        return NULL;
    stream->view_job.job.params.shape = view_shape_for_stream(view->shape);
    stream->subscription.encoding = gzip ? ENCODING_GZIP : ENCODING_PLAIN;
    stream->subscription.wants_stats = wants_stats;
    stream->subscription.pacing = (struct pacing){estimator, drafts};
    return &stream->view_job.job;
}

void stream_job_resume(struct job *job, struct held_picture held)
{
    ((struct stream_job *)job)->subscription.held = held;
}

struct job *recording_job_new(const struct view_params *view, struct estimator *estimator,
                              struct error *gap)
{
    struct draft_options drafts = {
        .codec = estimator ? DRAFT_VP8 : DRAFT_NONE, .whole = true, .is_recorded = true};
    struct job *job = stream_job_new(view, false, false, estimator, drafts);
    if (!job)
        return NULL;
    job->slot = SLOT_NONE;
    ((struct stream_job *)job)->is_recorder = true;
    ((struct stream_job *)job)->subscription.gap = estimator ? NULL : gap;
    return job;
}

struct job *mjpeg_job_new(const struct view_params *view, int quality, bool has_lengths)
{
    struct stream_job *stream = make(&mjpeg_feed_kind, view);
    if (!stream)
        return NULL;
    stream->spec.quality = quality;
    stream->spec.has_lengths = has_lengths;
    return &stream->view_job.job;
}
