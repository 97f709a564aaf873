/* Reads what a client says on the control socket. docs/http.md has the protocol. */
#pragma once

#include <jansson.h>

#include "input/batch.h"
#include "server/control/websocket.h"

#define CONTROL_JSON_MAX_BYTES (128 << 10)

enum control_type {
    CONTROL_HELLO,
    CONTROL_START,
    CONTROL_TAKE,
    CONTROL_RELEASE,
    CONTROL_VIEW,
    CONTROL_CALL,
    CONTROL_EVENT,
};

struct control_message {
    enum control_type type;
    json_t *json;
    struct bytes data; /* what follows the line of JSON in a binary message; borrowed from that */
    int64_t gap_us;    /* of an event: since the one before */
};

/* Give it text or binary. On success the caller releases `json`. */
int control_message_read(struct control_message *out, const struct websocket_message *message,
                         struct error *err);

/* An event's action as a batch of one, or an empty batch if it has none. Free it on failure too. */
int control_message_batch(const struct control_message *message, struct batch *out,
                          struct error *err);

/* "" if it is absent, or not a string. */
const char *control_message_text(const struct control_message *message, const char *name);
