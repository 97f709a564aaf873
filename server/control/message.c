#include "server/control/message.h"

#include <string.h>

#include "base/clock.h"
#include "server/api/actions.h"

#define GAP_MAX_MS 1e10 /* some months */

static const char *const type_names[CONTROL_EVENT] = {
    [CONTROL_HELLO] = "hello",     [CONTROL_START] = "start", [CONTROL_TAKE] = "take",
    [CONTROL_RELEASE] = "release", [CONTROL_VIEW] = "view",   [CONTROL_CALL] = "call",
};

static int classify(struct control_message *message, struct error *err)
{
    const json_t *gap = json_array_get(message->json, 0);
    double gap_ms = json_number_value(gap);
    if (json_is_number(gap) && gap_ms >= 0 && gap_ms <= GAP_MAX_MS &&
        json_array_size(message->json) <= 2) {
        message->type = CONTROL_EVENT;
        message->gap_us = (int64_t)(gap_ms * US_PER_MS);
        return 0;
    }
    for (message->type = 0; message->type < CONTROL_EVENT; message->type++) {
        if (strcmp(control_message_text(message, "type"), type_names[message->type]) == 0)
            return 0;
    }
    return error_set(err, FAULT_INVALID,
                     "expected [MILLISECONDS, ACTION], or an object whose \"type\" is hello, "
                     "start, take, release, view or call");
}

int control_message_read(struct control_message *out, const struct websocket_message *message,
                         struct error *err)
{
    const struct bytes *payload = &message->payload;
    *out = (struct control_message){0};
    size_t size = payload->size;
    uint8_t *newline =
        message->opcode == WEBSOCKET_BINARY && size ? memchr(payload->data, '\n', size) : NULL;
    if (newline) {
        size = (size_t)(newline - payload->data);
        out->data = (struct bytes){newline + 1, payload->size - size - 1};
    }
    if (size > CONTROL_JSON_MAX_BYTES)
        return error_set(err, FAULT_BODY_TOO_LARGE,
                         "a message's JSON is over the limit of %d bytes", CONTROL_JSON_MAX_BYTES);
    /* jansson's own text for an error would quote the message, which may hold a secret. */
    out->json = json_loadb((char *)payload->data, size,
                           JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, NULL);
    if (!out->json)
        return error_set(err, FAULT_INVALID, "a message is not valid JSON");
    int status = classify(out, err);
    if (status < 0)
        json_decref(out->json);
    return status;
}

static bool is_event(const struct action *action)
{
    return action->kind <= ACTION_UP && action->kind != ACTION_DRAG && !action->target_count;
}

int control_message_batch(const struct control_message *message, struct batch *out,
                          struct error *err)
{
    json_t *actions = json_pack("[O*]", json_array_get(message->json, 1));
    int status = batch_from_json(out, actions, err);
    json_decref(actions);
    if (status < 0)
        batch_unblame(err);
    else if (out->count && !is_event(out->actions))
        return error_set(
            err, FAULT_INVALID,
            "an event is a move, click, scroll, type, key, down or up, with no target");
    return status;
}

const char *control_message_text(const struct control_message *message, const char *name)
{
    const char *text = json_string_value(json_object_get(message->json, name));
    return text ? text : "";
}
