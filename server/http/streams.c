#include "server/http/streams.h"

#include <errno.h>
#include <netinet/tcp.h>

#include "server/http/parameters.h"
#include "server/http/reply.h"
#include "server/loop/channel.h"
#include "server/loop/clip.h"
#include "server/settings/values.h"

#define HTTP_1_0_BLOCK_BYTES (64 << 10)
#define STALLED_TIMEOUT_S 60u
#define REPLAY_MAX_S 1e9

/* What waits in the kernel is stale by the time a slow client gets it, and cannot be skipped. */
#define UNSENT_MAX_BYTES (16 << 10)

int streams_start_tiles(struct request *request, struct error *err)
{
    struct job *job = &request->job;
    job->gzip = request_accepts_gzip(request);
    int status = parameters_read_view(request, true, err);
    if (status >= 0)
        status = value_bool("stats", request_parameter(request, "stats"), &job->wants_stats, err);
    return status < 0 ? status : request_submit(request, JOB_STREAM, err);
}

int streams_start_mjpeg(struct request *request, struct error *err)
{
    int status = parameters_read_view(request, true, err);
    if (status >= 0)
        status = parameters_read_quality(request, err);
    return status < 0 ? status : request_submit(request, JOB_MJPEG, err);
}

int streams_start_replay(struct request *request, struct error *err)
{
    struct job *job = &request->job;
    job->gzip = request_accepts_gzip(request);
    job->seconds = REPLAY_MAX_S;
    const char *seconds = request_parameter(request, "seconds");
    if (value_positive("seconds", seconds, REPLAY_MAX_S, &job->seconds, err) < 0)
        return -EINVAL;
    return request_submit(request, JOB_REPLAY, err);
}

static ssize_t read_body(void *context, uint64_t position, char *buffer, size_t capacity)
{
    (void)position;
    struct request *request = context;
    const struct job *job = &request->job;
    ssize_t size = job->clip ? clip_read(job->clip, (uint8_t *)buffer, capacity)
                             : subscriber_read(job->subscriber, (uint8_t *)buffer, capacity);
    if (size > 0)
        stats_count(loop_stats(request->site->loop), COUNTER_SENT_BYTES, (uint64_t)size);
    return size < 0 ? MHD_CONTENT_READER_END_OF_STREAM : size;
}

static void add_type(struct MHD_Response *response, const struct job *job)
{
    if (job->kind == JOB_MJPEG) {
        response_add_header(response, "Content-Type",
                            "multipart/x-mixed-replace; boundary=" MJPEG_BOUNDARY);
        return;
    }
    response_add_header(response, "Content-Type", "application/x-tilecast");
    response_add_header(response, "Vary", "Accept-Encoding");
    if (job->gzip)
        response_add_header(response, "Content-Encoding", "gzip");
    if (job->kind == JOB_REPLAY)
        response_add_header(response, "Content-Disposition", "attachment; filename=replay.tcs");
}

void streams_finish(struct request *request)
{
    struct MHD_Response *response = MHD_create_response_from_callback(
        MHD_SIZE_UNKNOWN, HTTP_1_0_BLOCK_BYTES, read_body, request, NULL);
    add_type(response, &request->job);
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
