/* The routes whose replies have no known length. */
#include <netinet/tcp.h>

#include "server/fanout/reply_body.h"
#include "server/formats/player_page.h"
#include "server/http/negotiation.h"
#include "server/http/query.h"
#include "server/http/reply.h"
#include "server/http/routes.h"

#define HTTP_1_0_BLOCK_BYTES (64 << 10)
#define STALLED_TIMEOUT_S 60u

/* What waits in the kernel is stale by the time a slow client gets it, and cannot be skipped. */
#define UNSENT_MAX_BYTES (16 << 10)

/* Settles the request's coding, and returns whether the loop is to give gzip. */
static int choose_gzip(struct request *request, struct error *err)
{
    if (request->coding == CODING_ZSTD) {
        request->zstd = zstd_body_new(loop_budget(request->http->loop));
        if (!request->zstd)
            request->coding = negotiate_coding(request, CODING_GZIP, err);
    }
    if (request->coding < 0)
        return error_set(err, FAULT_BUSY, "%d clients have zstd already: allow gzip too",
                         ZSTD_CLIENTS_MAX);
    return request->coding == CODING_GZIP;
}

/* Only a client that is paced needs a bandwidth estimator. Receipts find it in the list. */
static int start_pacing(struct request *request, struct error *err)
{
    const struct parameters *params = &request->params;
    if (!params->draft && !params->bitrate_kbps && !params->receipts)
        return 0;
    request->estimator =
        estimator_new((struct estimator_options){params->bitrate_kbps, params->receipts});
    if (!request->estimator)
        return error_no_memory(err);
    request->next_paced = request->http->paced;
    request->http->paced = request;
    return 0;
}

void streams_release(struct request *request)
{
    if (request->estimator) {
        struct request **link = &request->http->paced;
        while (*link != request)
            link = &(*link)->next_paced;
        *link = request->next_paced;
        estimator_unref(request->estimator);
    }
    zstd_body_free(request->zstd);
    if (request->page)
        request->page->close(request->page);
}

static int read_held_picture(const struct request *request, struct held_picture *out,
                             struct error *err)
{
    const uint8_t *body = request->body.data;
    size_t size = request->body.size;
    if (size == 0)
        return 0;
    if (request->params.recording)
        return error_set(err, FAULT_INVALID, "a recording cannot resume: it needs a whole picture");
    if (size > HELD_HEAD_BYTES)
        *out = (struct held_picture){body[0] | body[1] << 8, body[2] | body[3] << 8,
                                     body + HELD_HEAD_BYTES};
    if (!out->width || !out->height ||
        size != HELD_HEAD_BYTES + format_checksums_bytes(out->width, out->height))
        return error_set(err, FAULT_INVALID,
                         "the body has %zu bytes: expected a width and a height of 2 bytes each, "
                         "and then %d for each tile",
                         size, TILE_CHECKSUM_BYTES);
    return 0;
}

int streams_start_tiles(struct request *request, struct error *err)
{
    const struct parameters *params = &request->params;
    struct held_picture held = {0};
    int status = read_held_picture(request, &held, err);
    if (status == 0)
        status = start_pacing(request, err);
    int gzip = status < 0 ? status : choose_gzip(request, err);
    if (gzip < 0)
        return gzip;
    struct draft_options drafts = {.codec = params->draft,
                                   .whole = !params->pieces || params->recording,
                                   .is_recorded = params->recording};
    struct job *job =
        stream_job_new(&params->picture.view, gzip, params->stats, request->estimator, drafts);
    if (job)
        stream_job_resume(job, held);
    return request_submit(request, job, err);
}

int streams_start_mjpeg(struct request *request, struct error *err)
{
    const struct parameters *params = &request->params;
    /* A browser names the types of an <img> or a page. Programs and scripts take any. */
    bool is_browser =
        negotiate_names_type(request, "image/") || negotiate_names_type(request, "text/html");
    bool lengths = query_get(request, "length") ? params->length : !is_browser;
    return request_submit(request, mjpeg_job_new(&params->picture.view, params->quality, lengths),
                          err);
}

int streams_start_replay(struct request *request, struct error *err)
{
    int gzip = choose_gzip(request, err);
    return gzip < 0 ? gzip
                    : request_submit(request, replay_job_new(request->params.clip, gzip), err);
}

int streams_start_replay_page(struct request *request, struct error *err)
{
    request->zstd = zstd_body_new(loop_budget(request->http->loop));
    return request_submit(request, replay_job_new(request->params.clip, !request->zstd), err);
}

static struct reply_body *coded_body(struct request *request)
{
    struct reply_body *shared = job_answer(request->job)->body;
    return request->zstd ? zstd_body_around(request->zstd, shared) : shared;
}

static ssize_t read_body(void *context, uint64_t position, char *buffer, size_t capacity)
{
    (void)position;
    struct request *request = context;
    ssize_t size = request->reply_body->read(request->reply_body, (uint8_t *)buffer, capacity);
    if (size > 0)
        stats_count(loop_stats(request->http->loop), COUNTER_SENT_BYTES, (uint64_t)size);
    if (size > 0 && request->estimator)
        estimator_count(request->estimator, (size_t)size);
    return size < 0 ? MHD_CONTENT_READER_END_OF_STREAM : size;
}

static struct MHD_Response *response_of_body(struct request *request, const char *type)
{
    request->reply_body = request->page ? request->page : coded_body(request);
    struct MHD_Response *response = MHD_create_response_from_callback(
        MHD_SIZE_UNKNOWN, HTTP_1_0_BLOCK_BYTES, read_body, request, NULL);
    response_add_header(response, "Content-Type", "%s", type);
    return response;
}

static struct MHD_Response *response_of_tiles(struct request *request)
{
    struct MHD_Response *response = response_of_body(request, "application/x-tilecast");
    response_add_header(response, "Vary", "Accept-Encoding");
    if (request->coding != CODING_IDENTITY)
        response_add_header(response, "Content-Encoding", "%s", coding_names[request->coding]);
    return response;
}

static void send_stream(struct request *request, struct MHD_Response *response)
{
    response_add_header(response, "X-Accel-Buffering", "no");
    if (response && !reply_has_body(request, NULL)) {
        /* libmicrohttpd 0.9.75 would otherwise send a last chunk after the head. */
        MHD_set_response_options(response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT, MHD_RO_END);
    } else {
        const int limit = UNSENT_MAX_BYTES;
        setsockopt(request_socket(request), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &limit, sizeof limit);
        MHD_set_connection_option(request->connection, MHD_CONNECTION_OPTION_TIMEOUT,
                                  STALLED_TIMEOUT_S);
    }
    reply_send(request, MHD_HTTP_OK, response);
}

void streams_finish_tiles(struct request *request, const struct answer *answer)
{
    (void)answer;
    request_free_body(request);
    send_stream(request, response_of_tiles(request));
}

void streams_finish_mjpeg(struct request *request, const struct answer *answer)
{
    (void)answer;
    struct MHD_Response *response =
        response_of_body(request, "multipart/x-mixed-replace; boundary=" MJPEG_BOUNDARY);
    response_add_header(response, "Vary", "Accept");
    send_stream(request, response);
}

static void send_clip(struct request *request, struct MHD_Response *response,
                      const struct answer *answer)
{
    if (answer->missing_us > 0)
        response_add_header(response, "X-Clip-Missing", "%.6f",
                            (double)answer->missing_us / US_PER_S);
    send_stream(request, response);
}

void streams_finish_replay(struct request *request, const struct answer *answer)
{
    struct MHD_Response *response = response_of_tiles(request);
    response_add_header(response, "Content-Disposition", "attachment; filename=replay.tcs");
    send_clip(request, response, answer);
}

void streams_finish_replay_page(struct request *request, const struct answer *answer)
{
    request->page = page_body_new(coded_body(request));
    if (!request->page)
        return;
    struct MHD_Response *response = response_of_body(request, "text/html; charset=utf-8");
    response_add_header(response, "Content-Security-Policy",
                        PLAYER_PAGE_POLICY "; frame-ancestors 'none'");
    response_add_header(response, "Content-Disposition", "inline; filename=replay.html");
    send_clip(request, response, answer);
}
