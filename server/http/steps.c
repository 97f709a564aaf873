/* What requests add to a recording's timeline: their steps, and a client's own events. */
#include <stdlib.h>
#include <string.h>

#include "server/api/json_text.h"
#include "server/http/query.h"
#include "server/http/routes.h"

/* A name that is repeated gives a list. The token is no parameter of a route, and so stays out. */
static json_t *arguments_of(const struct request *request)
{
    json_t *arguments = json_object();
    for (const struct pair *pair = request->query; pair->name; pair++) {
        const struct field *field = parameter_find(pair->name, request->route->takes);
        if (!field)
            continue;
        json_t *value = json_string(pair->value ? pair->value : ""),
               *earlier = json_object_get(arguments, field->name);
        if (json_is_array(earlier))
            json_array_append_new(earlier, value);
        else
            json_object_set_new(arguments, field->name,
                                earlier ? json_pack("[Oo]", earlier, value) : value);
    }
    return arguments;
}

/* With whole numbers as they were sent, if they fit an integer. */
static json_t *actions_of(const struct bytes *body)
{
    json_t *actions = json_of_bytes(body->data, body->size, 0, NULL);
    return actions ? actions : json_of_bytes(body->data, body->size, JSON_DECODE_INT_AS_REAL, NULL);
}

void steps_start_record(struct request *request, struct job *job)
{
    const struct route *route = request->route;
    if (request->mcp || !request->params.mark)
        return;
    bool is_batch = route->takes & PARAMS_INPUT;
    json_t *actions = is_batch ? actions_of(&request->body) : NULL;
    bool waits = wait_is_asked(&request->params.picture.wait) || query_get(request, "until");
    bool compares = !is_batch && request_has_body(request);
    if (!json_array_size(actions) && !waits && !compares) {
        json_decref(actions);
        return;
    }
    step_record_start(&request->step, "route", route->path, arguments_of(request), actions);
    request->step.is_checked = true;
    job_lend_record(job, &request->step);
}

/* A test's name can be longer than a mark. */
static void shorten_mark(const json_t *text, char mark[MARK_MAX_BYTES + 1])
{
    const char *whole = json_is_string(text) ? json_string_value(text) : "";
    size_t length = strnlen(whole, MARK_MAX_BYTES);
    while ((whole[length] & 0xc0) == 0x80)
        length--;
    *(char *)mempcpy(mark, whole, length) = '\0';
}

int steps_start_event(struct request *request, struct error *err)
{
    json_error_t syntax;
    json_t *event = json_of_bytes(request->body.data, request->body.size, JSON_ALLOW_NUL, &syntax);
    if (!event)
        return error_set(err, FAULT_INVALID, "the event is not valid JSON, at line %d, column %d",
                         syntax.line, syntax.column);
    const json_t *given_mark = json_object_get(event, "mark");
    bool is_valid = json_string_length(json_object_get(event, "event")) > 0 &&
                    (!given_mark || json_is_string(given_mark) || json_is_null(given_mark));
    char mark[MARK_MAX_BYTES + 1];
    shorten_mark(given_mark, mark);
    json_object_del(event, "mark");
    char *text = is_valid ? json_dumps(event, JSON_COMPACT) : NULL;
    json_decref(event);
    if (!is_valid)
        return error_set(err, FAULT_INVALID,
                         "expected an object whose \"event\" and any \"mark\" are strings, such as "
                         "{\"event\": \"test\", \"name\": \"login\"}");
    int status = request_submit(request, text ? event_job_new(text, mark) : NULL, err);
    free(text);
    return status;
}
