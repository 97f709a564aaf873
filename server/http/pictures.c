/* The routes that answer once, about the screen as it is. */
#include <stdio.h>

#include "server/http/reply.h"
#include "server/http/routes.h"

enum file_format pictures_format(const struct request *request)
{
    if (request->route->takes & PARAMS_JPEG)
        return FILE_JPEG;
    return request->params.compression == COMPRESSION_BEST ? FILE_BEST_PNG : FILE_PNG;
}

int pictures_start_snapshot(struct request *request, struct error *err)
{
    const struct parameters *params = &request->params;
    return request_submit(
        request, snapshot_job_new(&params->picture, pictures_format(request), params->quality),
        err);
}

int pictures_start_changes(struct request *request, struct error *err)
{
    const struct parameters *params = &request->params;
    return request_submit(request, changes_job_new(&params->picture, params->since), err);
}

int pictures_start_diff(struct request *request, struct error *err)
{
    if (request->body.size == 0)
        return error_set(
            err, FAULT_INVALID,
            "the body is empty: send a baseline PNG, as curl --data-binary @FILE does");
    struct diff_job_options options = {&request->body, request->params.diff,
                                       .as_picture = request->route->takes & PARAMS_DIFF_IMAGE};
    options.diff.min_score = request->params.min_score;
    return request_submit(request, diff_job_new(&request->params.picture, &options), err);
}

int pictures_start_colours(struct request *request, struct error *err)
{
    const struct parameters *params = &request->params;
    bool as_picture = strcmp(request->route->reply, "image/png") == 0;
    return request_submit(request, colours_job_new(&params->picture, params->colours, as_picture),
                          err);
}

int pictures_start_screen(struct request *request, struct error *err)
{
    return request_submit(request, screen_job_new(), err);
}

int pictures_start_find(struct request *request, struct error *err)
{
    struct parameters *params = &request->params;
    unsigned takes = request->route->takes;
    struct target *target = &params->target;
    target->kind = takes & PARAMS_ELEMENTS  ? TARGET_ELEMENT
                   : takes & PARAMS_WINDOWS ? TARGET_WINDOW
                                            : TARGET_IMAGE;
    target->image = request->body;
    target->min_score = params->min_score;
    if (target->kind == TARGET_IMAGE && request->body.size == 0)
        return error_set(err, FAULT_INVALID,
                         "the body is empty: send a PNG to find, as curl --data-binary @FILE does");
    struct find_options options = {target, params->presence, params->keeps_best};
    return request_submit(request, find_job_new(&params->picture, &options), err);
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

static void add_outcome(struct MHD_Response *response, const struct answer *answer)
{
    static const char *const outcomes[] = {
        [WAIT_MET] = "met", [WAIT_TIMED_OUT] = "timeout", [WAIT_UNCHANGED] = "unchanged"};
    static const char *const programs[] = {
        [PROGRAMS_IDLE] = "idle", [PROGRAMS_BUSY] = "busy", [PROGRAMS_UNKNOWN] = "unknown"};
    if (answer->outcome != WAIT_PENDING)
        response_add_header(response, "X-Wait", "%s", outcomes[answer->outcome]);
    if (answer->wait.programs != PROGRAMS_NOT_ASKED)
        response_add_header(response, "X-Programs", "%s", programs[answer->wait.programs]);
}

static void add_facts(struct MHD_Response *response, const struct picture_facts *facts)
{
    response_add_header(response, "X-Frame-Seq", "%" PRIu64, facts->seq);
    int64_t date_us = clock_date_us(facts->time_us);
    response_add_header(response, "X-Frame-Time", TIME_FORMAT, TIME_ARGUMENTS(date_us));
    response_add_header(response, "X-Source-Rect", "%d,%d,%d,%d", facts->source.x, facts->source.y,
                        facts->source.width, facts->source.height);
}

void pictures_finish(struct request *request, const struct answer *answer)
{
    char version[32];
    snprintf(version, sizeof version, "\"%" PRIu64 "\"", answer->facts.version);
    const char *tag = request->route->has_etag ? version : NULL;
    /* A 304 goes out without its body, but libmicrohttpd states a length, which must be true. */
    struct MHD_Response *response =
        answer->file ? response_of_file(answer->file) : response_of_json(json_incref(answer->json));
    if (answer->file && reply_has_body(request, tag))
        stats_count(loop_stats(request->http->loop), COUNTER_SENT_BYTES, answer->file->bytes.size);
    if (tag)
        response_add_header(response, "ETag", "%s", tag);
    if (answer->facts.seq)
        add_facts(response, &answer->facts);
    add_outcome(response, answer);
    reply_send(request, MHD_HTTP_OK, response);
}
