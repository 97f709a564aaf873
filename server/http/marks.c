#include "server/http/marks.h"

#include <stdio.h>

#include "codec/format.h"
#include "server/api/json_text.h"
#include "server/api/text.h"
#include "server/http/origins.h"
#include "server/http/reply.h"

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

int marks_start(struct request *request, struct error *err)
{
    char text[MARK_BODY_MAX_BYTES + 1];
    int status = origins_check(request, err);
    if (status >= 0)
        status = read_text(&request->body, text, err);
    return status < 0 ? status : request_submit(request, mark_job_new(text), err);
}

void marks_finish(struct request *request, const struct answer *answer)
{
    /* By hand, since it has more digits than the numbers of other replies. */
    char *text;
    int64_t date_us = clock_date_us(answer->facts.time_us);
    if (asprintf(&text, "{\"time\":" TIME_FORMAT "}\n", TIME_ARGUMENTS(date_us)) >= 0)
        reply_send(request, MHD_HTTP_OK, response_of_text(text, "application/json"));
}
