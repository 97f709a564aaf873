/* The server's side of the WebSocket protocol, RFC 6455, with no extensions. It does no I/O. */
#pragma once

#include <stdbool.h>

#include "base/bytes.h"

#define WEBSOCKET_ACCEPT_SIZE 29
#define WEBSOCKET_CONTROL_MAX 125

enum websocket_opcode {
    WEBSOCKET_CONTINUATION,
    WEBSOCKET_TEXT,
    WEBSOCKET_BINARY,
    WEBSOCKET_CLOSE = 8,
    WEBSOCKET_PING,
    WEBSOCKET_PONG,
};

/* Zero it, and set `max_bytes`, which may change between messages. */
struct websocket_reader {
    size_t max_bytes; /* of a message */

    uint8_t head[14];
    size_t head_size;
    size_t length, taken;         /* of the frame's payload */
    enum websocket_opcode opcode; /* of the message under way, or 0 */
    struct bytes message;
    struct bytes control; /* such a frame may come between two of a message */
};

struct websocket_message {
    enum websocket_opcode opcode;
    struct bytes payload; /* text has not been checked for UTF-8 */
};

/* The answer to a Sec-WebSocket-Key. Returns false if that is not 16 bytes in base64. */
bool websocket_accept(const char *key, char out[WEBSOCKET_ACCEPT_SIZE]);

/* Takes bytes off the front of *data, up to the end of a message or a control frame. It returns 1
 * if it has given one, whose payload the caller frees, and 0 if it needs more. After an error the
 * reader can only be freed. Memory grows with what has come, never with what a frame announces. */
int websocket_read(struct websocket_reader *reader, const uint8_t **data, size_t *size,
                   struct websocket_message *out, struct error *err);
void websocket_reader_free(struct websocket_reader *reader);

/* Appends a whole frame, or nothing. */
int websocket_write(struct bytes *out, enum websocket_opcode opcode, const void *payload,
                    size_t size, struct error *err);
