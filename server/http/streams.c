#include "server/http/streams.h"

#include <errno.h>
#include <netinet/tcp.h>

#include "server/http/parameters.h"
#include "server/http/reply.h"
#include "server/values/values.h"

#define HTTP_1_0_BLOCK_BYTES (64 << 10)
#define STALLED_TIMEOUT_S 60u
#define MJPEG_BOUNDARY "tilecast-picture"

/* What waits in the kernel is stale by the time a slow client gets it, and cannot be skipped. */
#define UNSENT_MAX_BYTES (16 << 10)

int streams_start_tiles(struct request *request, struct error *err)
{
    struct view_params view;
    bool wants_stats = false, gzip = request_accepts_gzip(request);
    int status = parameters_read_view(request, true, &view, err);
    if (status >= 0)
        status = value_bool("stats", request_parameter(request, "stats"), &wants_stats, err);
    return status < 0 ? status
                      : request_submit(request, stream_job_new(&view, gzip, wants_stats), err);
}

int streams_start_mjpeg(struct request *request, struct error *err)
{
    struct view_params view;
    int quality, status = parameters_read_view(request, true, &view, err);
    if (status >= 0)
        status = parameters_read_quality(request, &quality, err);
    return status < 0 ? status
                      : request_submit(request, mjpeg_job_new(&view, quality, MJPEG_BOUNDARY), err);
}

int streams_start_replay(struct request *request, struct error *err)
{
    struct clip_terms terms;
    int status = parameters_read_clip(request, &terms, err);
    return status < 0
               ? status
               : request_submit(request, replay_job_new(terms, request_accepts_gzip(request)), err);
}

static ssize_t read_body(void *context, uint64_t position, char *buffer, size_t capacity)
{
    (void)position;
    struct request *request = context;
    struct outlet *outlet = job_answer(request->job)->outlet;
    ssize_t size = outlet->read(outlet, (uint8_t *)buffer, capacity);
    if (size > 0)
        stats_count(loop_stats(request->site->loop), COUNTER_SENT_BYTES, (uint64_t)size);
    return size < 0 ? MHD_CONTENT_READER_END_OF_STREAM : size;
}

static struct MHD_Response *response_of_outlet(struct request *request, const char *type)
{
    struct MHD_Response *response = MHD_create_response_from_callback(
        MHD_SIZE_UNKNOWN, HTTP_1_0_BLOCK_BYTES, read_body, request, NULL);
    response_add_header(response, "Content-Type", "%s", type);
    return response;
}

static struct MHD_Response *response_of_tiles(struct request *request)
{
    struct MHD_Response *response = response_of_outlet(request, "application/x-tilecast");
    response_add_header(response, "Vary", "Accept-Encoding");
    if (request_accepts_gzip(request))
        response_add_header(response, "Content-Encoding", "gzip");
    return response;
}

static void send_stream(struct request *request, struct MHD_Response *response)
{
    response_add_header(response, "X-Accel-Buffering", "no");
    if (response && request_is(request, "HEAD")) {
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
    send_stream(request, response_of_tiles(request));
}

void streams_finish_mjpeg(struct request *request, const struct answer *answer)
{
    (void)answer;
    send_stream(request,
                response_of_outlet(request, "multipart/x-mixed-replace; boundary=" MJPEG_BOUNDARY));
}

void streams_finish_replay(struct request *request, const struct answer *answer)
{
    (void)answer;
    struct MHD_Response *response = response_of_tiles(request);
    response_add_header(response, "Content-Disposition", "attachment; filename=replay.tcs");
    send_stream(request, response);
}
