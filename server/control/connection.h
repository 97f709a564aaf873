/* One WebSocket: its socket, what has been read of a message, and what waits to be sent. */
#pragma once

#include <jansson.h>
#include <sys/queue.h>

#include "server/control/websocket.h"

/* A socket that HTTP has handed over. */
struct upgraded_socket {
    int fd;                       /* it does not block */
    void *tls;                    /* its GnuTLS session, or NULL */
    void (*close)(void *context); /* from any thread */
    void *context;
};

struct connection {
    TAILQ_ENTRY(connection) link;
    struct upgraded_socket socket;
    struct session *session; /* once it has said hello, and until it closes */
    struct websocket_reader reader;
    struct bytes output;
    size_t sent_bytes; /* of `output` */
    bool is_behind;    /* the socket has not taken all of that */
    int64_t opened_us, heard_us, pinged_us;
    int64_t closing_us; /* since when it only waits for the client to close; or 0 */
    bool has_ended;
};

typedef void message_handler(void *context, struct connection *connection,
                             const struct websocket_message *message);

/* It will first send `head`, the reply to the handshake. NULL if memory runs out, and the socket is
 * then still the caller's. */
struct connection *connection_new(struct upgraded_socket socket, const char *head);
void connection_free(struct connection *connection);

/* Reads a bounded amount without blocking, and hands over each text or binary message. */
void connection_read(struct connection *connection, message_handler *handle, void *context);

/* Sends what the socket will take, pings, and ends a connection whose time is up. Returns when to
 * call it again, at the latest. */
int64_t connection_flush(struct connection *connection);

/* These queue a message. They take the JSON, and do nothing else for a NULL connection. With
 * `data`, the message is binary. */
void connection_send(struct connection *connection, json_t *json, const struct bytes *data);
void connection_send_text(struct connection *connection, const char *text);

/* A message of that type, with the "error" and "state" of an HTTP reply. */
json_t *message_of_fault(const char *type, int fault, const struct error *err);

/* Tells the client why, and closes. */
void connection_refuse(struct connection *connection, int fault, const struct error *err);

static inline bool connection_is_open(const struct connection *connection)
{
    return !connection->closing_us && !connection->has_ended;
}
