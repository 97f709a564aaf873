#include "server/http/pictures.h"

#include <inttypes.h>
#include <stdio.h>

#include "lib/analysis.h"
#include "server/http/parameters.h"
#include "server/http/reply.h"

int pictures_start_png(struct request *request, struct error *err)
{
    enum file_format format;
    if (parameters_read_compression(request, &format, err) < 0)
        return FAULT_INVALID;
    struct picture_request picture;
    int status = parameters_read_picture(request, &picture, err);
    return status < 0 ? status
                      : request_submit(request, snapshot_job_new(&picture, format, 0), err);
}

int pictures_start_jpeg(struct request *request, struct error *err)
{
    int quality;
    if (parameters_read_quality(request, &quality, err) < 0)
        return FAULT_INVALID;
    struct picture_request picture;
    int status = parameters_read_picture(request, &picture, err);
    return status < 0
               ? status
               : request_submit(request, snapshot_job_new(&picture, FILE_JPEG, quality), err);
}

int pictures_start_changes(struct request *request, struct error *err)
{
    struct picture_request picture;
    int status = parameters_read_picture(request, &picture, err);
    if (status < 0)
        return status;
    uint64_t since = picture.wait.after;
    if (parameter_u64(request, "since", &since, err) < 0)
        return FAULT_INVALID;
    return request_submit(request, changes_job_new(&picture, since), err);
}

static int start_diff(struct request *request, struct diff_job_options order, struct error *err)
{
    if (request->body.size == 0)
        return error_set(
            err, FAULT_INVALID,
            "the body is empty: send a baseline PNG, as curl --data-binary @FILE does");
    order.baseline_png = &request->body;
    struct picture_request picture;
    int status = parameters_read_diff(request, &picture, &order.options, err);
    return status < 0 ? status : request_submit(request, diff_job_new(&picture, &order), err);
}

int pictures_start_diff(struct request *request, struct error *err)
{
    return start_diff(request, (struct diff_job_options){0}, err);
}

int pictures_start_diff_png(struct request *request, struct error *err)
{
    int mode = DIFF_ABSOLUTE;
    if (parameter_choice(request, "mode", diff_mode_names, &mode, err) < 0)
        return FAULT_INVALID;
    return start_diff(request, (struct diff_job_options){.options.mode = mode, .as_picture = true},
                      err);
}

static int start_colours(struct request *request,
                         struct job *(*job_new)(const struct picture_request *,
                                                struct segment_limits),
                         struct error *err)
{
    struct segment_limits limits = {DEFAULT_DARK_BELOW, DEFAULT_NEUTRAL_BELOW};
    const int most = SEGMENT_LIMIT_MAX;
    if (parameter_int(request, "dark_below", 0, most, &limits.dark_below, err) < 0 ||
        parameter_int(request, "neutral_below", 0, most, &limits.neutral_below, err) < 0)
        return FAULT_INVALID;
    struct picture_request picture;
    int status = parameters_read_picture(request, &picture, err);
    return status < 0 ? status : request_submit(request, job_new(&picture, limits), err);
}

int pictures_start_histogram(struct request *request, struct error *err)
{
    return start_colours(request, histogram_job_new, err);
}

int pictures_start_segments(struct request *request, struct error *err)
{
    return start_colours(request, segments_job_new, err);
}

int pictures_start_screen(struct request *request, struct error *err)
{
    return request_submit(request, screen_job_new(), err);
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

static void add_facts(struct MHD_Response *response, const struct answer *answer)
{
    static const char *const outcomes[] = {
        [WAIT_MET] = "met", [WAIT_TIMED_OUT] = "timeout", [WAIT_UNCHANGED] = "unchanged"};
    static const char *const programs[] = {
        [PROGRAMS_IDLE] = "idle", [PROGRAMS_BUSY] = "busy", [PROGRAMS_UNKNOWN] = "unknown"};
    const struct picture_facts *facts = &answer->facts;
    response_add_header(response, "X-Frame-Seq", "%" PRIu64, facts->seq);
    int64_t date_us = clock_date_us(facts->time_us);
    response_add_header(response, "X-Frame-Time", TIME_FORMAT, TIME_ARGUMENTS(date_us));
    response_add_header(response, "X-Source-Rect", "%d,%d,%d,%d", facts->source.x, facts->source.y,
                        facts->source.width, facts->source.height);
    if (answer->outcome != WAIT_PENDING)
        response_add_header(response, "X-Wait", "%s", outcomes[answer->outcome]);
    if (answer->wait.programs != PROGRAMS_NOT_ASKED)
        response_add_header(response, "X-Programs", "%s", programs[answer->wait.programs]);
}

/* `tag` may be NULL. */
static void send_answer(struct request *request, const struct answer *answer, const char *tag)
{
    /* A 304 goes out without its body, but libmicrohttpd states a length, which must be true. */
    struct MHD_Response *response =
        answer->file ? response_of_file(answer->file) : response_of_json(json_incref(answer->json));
    if (answer->file && reply_has_body(request, tag))
        stats_count(loop_stats(request->http->loop), COUNTER_SENT_BYTES, answer->file->bytes.size);
    if (tag)
        response_add_header(response, "ETag", "%s", tag);
    if (answer->facts.seq)
        add_facts(response, answer);
    reply_send(request, MHD_HTTP_OK, response);
}

void pictures_finish(struct request *request, const struct answer *answer)
{
    send_answer(request, answer, NULL);
}

void pictures_finish_tagged(struct request *request, const struct answer *answer)
{
    char tag[32];
    snprintf(tag, sizeof tag, "\"%" PRIu64 "\"", answer->facts.version);
    send_answer(request, answer, tag);
}
