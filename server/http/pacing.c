#include "server/http/pacing.h"

#include <string.h>

#include "server/api/text.h"
#include "server/api/values.h"
#include "server/http/parameters.h"
#include "server/http/reply.h"

/* The first that we know, since a later client may list more. */
static int read_codec(const char *list, enum draft_codec *out, struct error *err)
{
    static const char *const names[] = {
        [DRAFT_NONE] = "none", [DRAFT_VP8] = "vp8", [DRAFT_JPEG] = "jpeg"};
    *out = DRAFT_NONE;
    for (const char *at = list; at && *(at += strspn(at, ", ")); at += strcspn(at, ", ")) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            *out = (enum draft_codec)i;
            if (span_is((struct span){at, strcspn(at, ", ")}, names[i]))
                return 0;
        }
    }
    return list && list[strspn(list, ", ")]
               ? value_refuse(err, "draft", list, "vp8, jpeg, both with a comma, or none")
               : 0;
}

int pacing_start(struct request *request, struct draft_options *drafts, struct error *err)
{
    struct estimator_options options = {0};
    bool pieces = true;
    if (read_codec(request_parameter(request, "draft"), &drafts->codec, err) < 0 ||
        parameter_int(request, "bitrate", BITRATE_MIN_KBPS, BITRATE_MAX_KBPS, &options.bitrate_kbps,
                      err) < 0 ||
        value_bool("receipts", request_parameter(request, "receipts"), &options.receipts, err) <
            0 ||
        value_bool("pieces", request_parameter(request, "pieces"), &pieces, err) < 0)
        return FAULT_INVALID;
    drafts->whole = !pieces;
    if (!drafts->codec && !options.bitrate_kbps && !options.receipts)
        return 0;
    if (!(request->estimator = estimator_new(options)))
        return error_no_memory(err);
    request->next_paced = request->http->paced;
    request->http->paced = request;
    return 0;
}

void pacing_end(struct request *request)
{
    if (!request->estimator)
        return;
    struct request **link = &request->http->paced;
    while (*link != request)
        link = &(*link)->next_paced;
    *link = request->next_paced;
    estimator_unref(request->estimator);
}

static bool is_varint(json_int_t number)
{
    return number >= 0 && number < VARINT_LIMIT;
}

int pacing_take_receipt(struct request *request, struct error *err)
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
