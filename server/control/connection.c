#include "server/control/connection.h"

#include <errno.h>
#include <gnutls/gnutls.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "input/seat.h"
#include "server/api/faults.h"
#include "server/api/json_text.h"

#define HELLO_MAX_BYTES (20 << 10) /* the longest token that a header takes, all of it escaped */
#define HELLO_TIMEOUT_S 10
#define READ_BYTES                                                                                 \
    (32 << 10) /* over a TLS record, so none of one is left where poll cannot see it */
#define STRANGER_OUTPUT_MAX_BYTES 4096
#define OUTPUT_MAX_BYTES ((size_t)3 * CLIPBOARD_MAX_MB << 20)

/* A browser answers pings even for a tab that it has put to sleep, and they keep proxies from
 * cutting an idle connection. */
#define PING_INTERVAL_US (15 * US_PER_S)
#define SILENCE_MAX_US (60 * US_PER_S)

/* Closing a socket with input unread could make the client lose our last message. */
#define LINGER_US US_PER_S

struct connection *connection_new(struct upgraded_socket socket, const char *head)
{
    struct connection *connection = malloc(sizeof *connection);
    if (!connection)
        return NULL;
    int64_t now_us = clock_now_us();
    *connection = (struct connection){.socket = socket,
                                      .reader.max_bytes = HELLO_MAX_BYTES,
                                      .opened_us = now_us,
                                      .heard_us = now_us,
                                      .pinged_us = now_us};
    connection->has_ended =
        bytes_append(&connection->output, head, strlen(head), &(struct error){0}) < 0;
    return connection;
}

void connection_free(struct connection *connection)
{
    connection->socket.close(connection->socket.context);
    websocket_reader_free(&connection->reader);
    bytes_free(&connection->output);
    free(connection);
}

/* A client that does not read is dropped. */
static void queue_frame(struct connection *connection, enum websocket_opcode opcode,
                        const void *payload, size_t size)
{
    if (!connection || !connection_is_open(connection))
        return;
    size_t limit = connection->session ? OUTPUT_MAX_BYTES : STRANGER_OUTPUT_MAX_BYTES;
    connection->has_ended =
        connection->output.size > limit ||
        websocket_write(&connection->output, opcode, payload, size, &(struct error){0}) < 0;
}

void connection_send_text(struct connection *connection, const char *text)
{
    queue_frame(connection, WEBSOCKET_TEXT, text, strlen(text));
}

void connection_send(struct connection *connection, json_t *json, const struct bytes *data)
{
    char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    struct bytes whole = {0};
    struct error err;
    if (text && !data)
        connection_send_text(connection, text);
    else if (text && bytes_append(&whole, text, strlen(text), &err) == 0 &&
             bytes_append(&whole, "\n", 1, &err) == 0 &&
             bytes_append(&whole, data->data, data->size, &err) == 0)
        queue_frame(connection, WEBSOCKET_BINARY, whole.data, whole.size);
    else if (connection)
        connection->has_ended = true;
    bytes_free(&whole);
    free(text);
}

json_t *message_of_fault(const char *type, int fault, const struct error *err)
{
    return json_pack("{ss so ss}", "type", type, "error", json_of_error(err), "state",
                     fault_report(fault, err).state);
}

static void begin_closing(struct connection *connection)
{
    static const uint8_t normal_closure[] = {1000 >> 8, 1000 & 0xff};
    queue_frame(connection, WEBSOCKET_CLOSE, normal_closure, sizeof normal_closure);
    if (!connection->closing_us)
        connection->closing_us = clock_now_us();
}

void connection_refuse(struct connection *connection, int fault, const struct error *err)
{
    connection_send(connection, message_of_fault("refusal", fault, err), NULL);
    begin_closing(connection);
}

static void take_bytes(struct connection *connection, const uint8_t *data, size_t size,
                       message_handler *handle, void *context)
{
    while (size > 0 && connection_is_open(connection)) {
        struct websocket_message message = {0};
        struct error err;
        int status = websocket_read(&connection->reader, &data, &size, &message, &err);
        if (status < 0)
            connection_refuse(connection, status, &err);
        else if (message.opcode == WEBSOCKET_CLOSE)
            begin_closing(connection);
        else if (message.opcode == WEBSOCKET_PING)
            queue_frame(connection, WEBSOCKET_PONG, message.payload.data, message.payload.size);
        else if (status > 0 && message.opcode != WEBSOCKET_PONG)
            handle(context, connection, &message);
        bytes_free(&message.payload);
    }
}

static bool would_block(const struct upgraded_socket *socket, ssize_t result)
{
    if (socket->tls)
        return result == GNUTLS_E_AGAIN || result == GNUTLS_E_INTERRUPTED;
    return result < 0 && errno == EAGAIN;
}

void connection_read(struct connection *connection, message_handler *handle, void *context)
{
    const struct upgraded_socket *socket = &connection->socket;
    uint8_t data[READ_BYTES];
    ssize_t size = socket->tls ? gnutls_record_recv(socket->tls, data, sizeof data)
                               : recv(socket->fd, data, sizeof data, 0);
    if (size > 0) {
        connection->heard_us = clock_now_us();
        take_bytes(connection, data, (size_t)size, handle, context);
    } else if (!would_block(socket, size)) {
        connection->has_ended = true;
    }
}

static void send_output(struct connection *connection)
{
    const struct upgraded_socket *socket = &connection->socket;
    struct bytes *output = &connection->output;
    if (!output->size)
        return;
    const uint8_t *rest = output->data + connection->sent_bytes;
    size_t left = output->size - connection->sent_bytes;
    ssize_t size = socket->tls ? gnutls_record_send(socket->tls, rest, left)
                               : send(socket->fd, rest, left, MSG_NOSIGNAL);
    if (size < 0) {
        connection->has_ended |= !would_block(socket, size);
    } else if ((connection->sent_bytes += (size_t)size) == output->size) {
        bytes_free(output);
        connection->sent_bytes = 0;
        if (connection->closing_us)
            shutdown(socket->fd, SHUT_WR);
    }
}

int64_t connection_flush(struct connection *connection)
{
    int64_t now_us = clock_now_us();
    int64_t hello_due_us = connection->opened_us + HELLO_TIMEOUT_S * US_PER_S;
    struct error err;
    if (!connection->session && now_us >= hello_due_us)
        connection_refuse(connection,
                          error_set(&err, FAULT_TIMEOUT, "no hello came in %d s", HELLO_TIMEOUT_S),
                          &err);
    if (now_us >= connection->pinged_us + PING_INTERVAL_US) {
        queue_frame(connection, WEBSOCKET_PING, NULL, 0);
        connection->pinged_us = now_us;
    }
    send_output(connection);
    connection->is_behind = connection->output.size > 0;
    int64_t end_us = connection->closing_us ? connection->closing_us + LINGER_US
                     : connection->session  ? connection->heard_us + SILENCE_MAX_US
                                            : hello_due_us;
    connection->has_ended |= now_us >= end_us;
    return earlier_us(end_us, connection->pinged_us + PING_INTERVAL_US);
}
