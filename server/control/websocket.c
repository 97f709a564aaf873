#include "server/control/websocket.h"

#include <resolv.h>
#include <sha1.h>
#include <string.h>

#define KEY_BYTES 16
#define MASK_BYTES 4

/* In a frame's first byte, and then in its second. */
#define FINAL 0x80
#define RESERVED 0x70
#define OPCODE 0x0f
#define MASKED 0x80
#define LENGTH 0x7f

/* These two stand for a length that follows. */
#define LENGTH_16 126
#define LENGTH_64 127

bool websocket_accept(const char *key, char out[WEBSOCKET_ACCEPT_SIZE])
{
    static const char guid[] = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
    uint8_t digest[SHA1_DIGEST_LENGTH];
    if (b64_pton(key, digest, sizeof digest) != KEY_BYTES)
        return false;
    SHA1_CTX hash;
    SHA1Init(&hash);
    SHA1Update(&hash, (const uint8_t *)key, strlen(key));
    SHA1Update(&hash, (const uint8_t *)guid, strlen(guid));
    SHA1Final(digest, &hash);
    return b64_ntop(digest, sizeof digest, out, WEBSOCKET_ACCEPT_SIZE) > 0;
}

static size_t length_bytes(const uint8_t *head)
{
    return (head[1] & LENGTH) == LENGTH_64 ? 8 : (head[1] & LENGTH) == LENGTH_16 ? 2 : 0;
}

static bool has_head(const struct websocket_reader *reader)
{
    size_t mask_bytes = reader->head[1] & MASKED ? MASK_BYTES : 0;
    return reader->head_size == 2 + length_bytes(reader->head) + mask_bytes;
}

static bool is_control(const struct websocket_reader *reader)
{
    return (reader->head[0] & OPCODE) >= WEBSOCKET_CLOSE;
}

static int begin_frame(struct websocket_reader *reader, struct error *err)
{
    const uint8_t *head = reader->head;
    enum websocket_opcode opcode = head[0] & OPCODE;
    uint64_t length = length_bytes(head) ? 0 : head[1] & LENGTH;
    for (size_t i = 0; i < length_bytes(head); i++)
        length = length << 8 | head[2 + i];
    if (!(head[1] & MASKED))
        return error_set(err, FAULT_INVALID, "a WebSocket frame is not masked");
    if (head[0] & RESERVED || opcode > (is_control(reader) ? WEBSOCKET_PONG : WEBSOCKET_BINARY))
        return error_set(err, FAULT_INVALID, "a WebSocket frame is of an unknown kind");
    if (is_control(reader)) {
        if (!(head[0] & FINAL) || length > WEBSOCKET_CONTROL_MAX)
            return error_set(err, FAULT_INVALID, "a WebSocket control frame is too long");
    } else if (!opcode == !reader->opcode) {
        return error_set(err, FAULT_INVALID, "the fragments of a message are out of order");
    } else if (length > reader->max_bytes - reader->message.size) {
        return error_set(err, FAULT_BODY_TOO_LARGE, "a message is over the limit of %zu bytes",
                         reader->max_bytes);
    } else if (opcode) {
        reader->opcode = opcode;
    }
    reader->length = length;
    reader->taken = 0;
    return 0;
}

static int take_payload(struct websocket_reader *reader, const uint8_t **data, size_t *size,
                        struct error *err)
{
    struct bytes *payload = is_control(reader) ? &reader->control : &reader->message;
    const uint8_t *mask = reader->head + reader->head_size - MASK_BYTES;
    size_t left = reader->length - reader->taken, count = left < *size ? left : *size;
    if (bytes_reserve(payload, count, err) < 0)
        return FAULT_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        payload->data[payload->size++] = (*data)[i] ^ mask[reader->taken++ % MASK_BYTES];
    *data += count;
    *size -= count;
    return 0;
}

/* Returns whether that ends a message. */
static bool end_frame(struct websocket_reader *reader, struct websocket_message *out)
{
    reader->head_size = 0;
    if (is_control(reader)) {
        *out = (struct websocket_message){reader->head[0] & OPCODE, reader->control};
        reader->control = (struct bytes){0};
    } else if (reader->head[0] & FINAL) {
        *out = (struct websocket_message){reader->opcode, reader->message};
        reader->message = (struct bytes){0};
        reader->opcode = 0;
    }
    return reader->head[0] & FINAL;
}

int websocket_read(struct websocket_reader *reader, const uint8_t **data, size_t *size,
                   struct websocket_message *out, struct error *err)
{
    while (*size > 0) {
        int status;
        if (has_head(reader)) {
            status = take_payload(reader, data, size, err);
        } else {
            reader->head[reader->head_size++] = *(*data)++;
            --*size;
            status = has_head(reader) ? begin_frame(reader, err) : 0;
        }
        if (status < 0)
            return status;
        if (has_head(reader) && reader->taken == reader->length && end_frame(reader, out))
            return 1;
    }
    return 0;
}

void websocket_reader_free(struct websocket_reader *reader)
{
    bytes_free(&reader->message);
    bytes_free(&reader->control);
}

int websocket_write(struct bytes *out, enum websocket_opcode opcode, const void *payload,
                    size_t size, struct error *err)
{
    size_t length = size > UINT16_MAX ? LENGTH_64 : size >= LENGTH_16 ? LENGTH_16 : size;
    uint8_t head[10] = {(uint8_t)(FINAL | opcode), (uint8_t)length};
    size_t head_size = 2 + length_bytes(head);
    for (size_t i = 2; i < head_size; i++)
        head[i] = (uint8_t)((uint64_t)size >> 8 * (head_size - 1 - i));
    if (bytes_reserve(out, head_size + size, err) < 0)
        return FAULT_NO_MEMORY;
    bytes_append(out, head, head_size, err);
    return bytes_append(out, payload, size, err);
}
