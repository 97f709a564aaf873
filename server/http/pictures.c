#include "server/http/pictures.h"

#include <errno.h>
#include <inttypes.h>

#include "base/clock.h"
#include "lib/analysis.h"
#include "server/http/parameters.h"
#include "server/http/reply.h"

static bool has_tag(enum job_kind kind)
{
    return kind == JOB_SNAPSHOT || kind == JOB_SEGMENTS || kind == JOB_HISTOGRAM;
}

static int submit(struct request *request, enum job_kind kind, struct error *err)
{
    int status = parameters_read_view(request, false, err);
    if (status >= 0)
        status = parameters_read_wait(request, err);
    return status < 0 ? status : request_submit(request, kind, err);
}

int pictures_start_png(struct request *request, struct error *err)
{
    int compression = COMPRESSION_FAST;
    if (parameter_choice(request, "compression", compression_names, &compression, err) < 0)
        return -EINVAL;
    request->job.format = compression == COMPRESSION_BEST ? FILE_BEST_PNG : FILE_PNG;
    return submit(request, JOB_SNAPSHOT, err);
}

int pictures_start_jpeg(struct request *request, struct error *err)
{
    request->job.format = FILE_JPEG;
    return parameters_read_quality(request, err) < 0 ? -EINVAL : submit(request, JOB_SNAPSHOT, err);
}

int pictures_start_changes(struct request *request, struct error *err)
{
    if (parameter_u64(request, "after", &request->job.since, err) < 0 ||
        parameter_u64(request, "since", &request->job.since, err) < 0)
        return -EINVAL;
    return submit(request, JOB_CHANGES, err);
}

static int start_diff(struct request *request, enum job_kind kind, struct error *err)
{
    if (parameter_int(request, "threshold", 0, THRESHOLD_MAX, &request->job.threshold, err) < 0)
        return -EINVAL;
    if (request->body.size == 0)
        return error_set(
            err, -EINVAL,
            "the body is empty: send a baseline PNG, as curl --data-binary @FILE does");
    request->job.baseline_png = &request->body;
    return submit(request, kind, err);
}

int pictures_start_diff(struct request *request, struct error *err)
{
    return start_diff(request, JOB_DIFF, err);
}

int pictures_start_diff_png(struct request *request, struct error *err)
{
    int mode = DIFF_ABSOLUTE;
    if (parameter_choice(request, "mode", diff_mode_names, &mode, err) < 0)
        return -EINVAL;
    request->job.diff_mode = mode;
    return start_diff(request, JOB_DIFF_PICTURE, err);
}

static int start_analysis(struct request *request, enum job_kind kind, struct error *err)
{
    struct segment_limits *limits = &request->job.segment_limits;
    *limits = (struct segment_limits){DEFAULT_DARK_BELOW, DEFAULT_NEUTRAL_BELOW};
    const int most = SEGMENT_LIMIT_MAX;
    if (parameter_int(request, "dark_below", 0, most, &limits->dark_below, err) < 0 ||
        parameter_int(request, "neutral_below", 0, most, &limits->neutral_below, err) < 0)
        return -EINVAL;
    return submit(request, kind, err);
}

int pictures_start_histogram(struct request *request, struct error *err)
{
    return start_analysis(request, JOB_HISTOGRAM, err);
}

int pictures_start_segments(struct request *request, struct error *err)
{
    return start_analysis(request, JOB_SEGMENTS, err);
}

int pictures_start_screen(struct request *request, struct error *err)
{
    return request_submit(request, JOB_SCREEN, err);
}

/* The job keeps the file until the request is over, so it is sent from where it lies. */
static struct MHD_Response *response_of_file(const struct picture_file *file)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(file->bytes.size, file->bytes.data, MHD_RESPMEM_PERSISTENT);
    response_add_header(response, "Content-Type",
                        file->format == FILE_JPEG ? "image/jpeg" : "image/png");
    return response;
}

static void add_facts(struct MHD_Response *response, const struct job *job)
{
    const struct picture_facts *facts = &job->facts;
    if (has_tag(job->kind))
        response_add_header(response, "ETag", "%s", facts->tag);
    response_add_header(response, "X-Frame-Seq", "%" PRIu64, facts->seq);
    response_add_header(response, "X-Frame-Time", "%" PRId64 ".%06" PRId64,
                        facts->time_us / US_PER_S, facts->time_us % US_PER_S);
    response_add_header(response, "X-Source-Rect", "%d,%d,%d,%d", facts->source.x, facts->source.y,
                        facts->source.width, facts->source.height);
    if (job->outcome != WAIT_PENDING)
        response_add_header(response, "X-Wait", job->outcome == WAIT_MET ? "met" : "timeout");
}

void pictures_finish(struct request *request)
{
    const struct job *job = &request->job;
    /* A 304 goes out without its body, but libmicrohttpd states a length, which must be true. */
    struct MHD_Response *response =
        job->file ? response_of_file(job->file) : response_of_json(json_incref(job->json));
    bool known = has_tag(job->kind) && request_has_tag(request, job->facts.tag);
    if (job->file && !known && !request_is(request, "HEAD"))
        stats_count(loop_stats(request->site->loop), COUNTER_SENT_BYTES, job->file->bytes.size);
    if (job->facts.seq)
        add_facts(response, job);
    reply_send(request, known ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK, response);
}
