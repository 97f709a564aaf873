/* The handshake of the control socket. The token comes later, in its first message. */
#include <netinet/tcp.h>
#include <stdio.h>

#include "server/api/text.h"
#include "server/control/control_thread.h"
#include "server/http/access.h"
#include "server/http/routes.h"
#include "server/http/timeouts.h"

static void give_back(void *connection)
{
    MHD_resume_connection(connection);
}

/* libmicrohttpd leaves a suspended connection alone, so the control thread can have its socket. The
 * library's own upgrade would pass TLS on four bytes at a time, in version 0.9.75. */
static void hand_over(struct request *request, const char *accept)
{
    const union MHD_ConnectionInfo *tls =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_GNUTLS_SESSION);
    struct upgraded_socket socket = {request_socket(request), tls ? tls->tls_session : NULL,
                                     give_back, request->connection};
    setsockopt(socket.fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    char head[256];
    snprintf(head, sizeof head,
             "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
             "Sec-WebSocket-Accept: %s\r\n\r\n",
             accept);
    request->is_upgraded = true;
    timeout_exempt(request->connection, true);
    MHD_suspend_connection(request->connection);
    control_thread_add(request->http->control_thread, socket, head);
}

static bool has_header(const struct request *request, const char *name, const char *value)
{
    const char *given = request_header(request, name);
    return given && span_is(span_trimmed(given), value);
}

int upgrade_start(struct request *request, struct error *err)
{
    if (access_check_control_is_offered(request, err) < 0)
        return FAULT_FORBIDDEN;
    if (!request_is(request, "GET") || !has_header(request, "Upgrade", "websocket"))
        return error_set(err, FAULT_INVALID,
                         "control needs a WebSocket: a proxy must pass on the Upgrade, Connection "
                         "and Host headers, as conf/nginx.conf does");
    const char *key = request_header(request, "Sec-WebSocket-Key");
    char accept[WEBSOCKET_ACCEPT_SIZE];
    if (!has_header(request, "Sec-WebSocket-Version", "13") || !key ||
        !websocket_accept(key, accept))
        return error_set(err, FAULT_INVALID,
                         "expected Sec-WebSocket-Version: 13, and 16 bytes in Sec-WebSocket-Key");
    hand_over(request, accept);
    return 0;
}
