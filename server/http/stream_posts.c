/* What clients add to streams: marks, and receipts for what has arrived. */
#include <stdio.h>

#include "codec/format.h"
#include "server/api/json_text.h"
#include "server/api/text.h"
#include "server/http/origins.h"
#include "server/http/reply.h"
#include "server/http/routes.h"

static int read_text(const struct bytes *body, char text[MARK_BODY_MAX_BYTES + 1],
                     struct error *err)
{
    snprintf(text, MARK_BODY_MAX_BYTES + 1, "%.*s", (int)body->size,
             body->size ? (char *)body->data : "");
    if (strlen(text) != body->size || !text_is_utf8(text, body->size))
        return error_set(err, FAULT_INVALID, "the body is not UTF-8 text");
    struct span span = span_of(text);
    span_skip(&span, "\xef\xbb\xbf");
    span = span_trimmed(span.start);
    if (span.length == 0)
        return error_set(err, FAULT_INVALID,
                         "the body is empty: send the mark's text, as curl -d TEXT does");
    if (span.length > MARK_MAX_BYTES)
        return error_set(err, FAULT_BODY_TOO_LARGE,
                         "the text has %zu bytes, over a mark's limit of %d", span.length,
                         MARK_MAX_BYTES);
    memmove(text, span.start, span.length);
    text[span.length] = '\0';
    return 0;
}

int mark_start(struct request *request, struct error *err)
{
    char text[MARK_BODY_MAX_BYTES + 1];
    int status = origins_check(request, err);
    if (status >= 0)
        status = read_text(&request->body, text, err);
    return status < 0 ? status : request_submit(request, mark_job_new(text), err);
}

void mark_finish(struct request *request, const struct answer *answer)
{
    /* By hand, since it has more digits than the numbers of other replies. */
    char *text;
    int64_t date_us = clock_date_us(answer->facts.time_us);
    if (asprintf(&text, "{\"time\":" TIME_FORMAT "}\n", TIME_ARGUMENTS(date_us)) >= 0)
        reply_send(request, MHD_HTTP_OK, response_of_text(text, "application/json"));
}

static bool is_varint(json_int_t number)
{
    return number >= 0 && number < VARINT_LIMIT;
}

int receipt_take(struct request *request, struct error *err)
{
    json_t *receipt = json_loadb((char *)request->body.data, request->body.size, 0, NULL),
           *arrivals = NULL;
    json_int_t id = 0, number, time_us;
    bool good = json_unpack(receipt, "{sI so}", "link", &id, "arrivals", &arrivals) == 0 &&
                json_is_array(arrivals);
    /* A stream that has just ended is no fault of its client's. */
    const struct request *stream = request->http->paced;
    while (stream && estimator_id(stream->estimator) != (uint64_t)id)
        stream = stream->next_paced;
    for (size_t i = 0; good && i < json_array_size(arrivals); i++) {
        good = json_unpack(json_array_get(arrivals, i), "[II]", &number, &time_us) == 0 &&
               is_varint(number) && is_varint(time_us);
        if (good && stream)
            estimator_receive(stream->estimator, (uint64_t)number, time_us, clock_now_us());
    }
    json_decref(receipt);
    if (!good)
        return error_set(err, FAULT_INVALID,
                         "expected {\"link\": N, \"arrivals\": [[NUMBER, MICROSECONDS], ...]}");
    reply_send(request, MHD_HTTP_NO_CONTENT, response_of_nothing());
    return 0;
}
