/* The handshake of the control socket. The token comes later, in its first message. */
#include <string.h>

#include "server/api/text.h"
#include "server/control/control_thread.h"
#include "server/http/access.h"
#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/http/timeouts.h"

static void close_socket(void *handle)
{
    MHD_upgrade_action(handle, MHD_UPGRADE_ACTION_CLOSE);
}

/* With TLS, `fd` is one end of a pair, and the library encrypts what passes through it. */
static void hand_over(void *thread, struct MHD_Connection *connection, void *request,
                      const char *unread, size_t size, MHD_socket fd,
                      struct MHD_UpgradeResponseHandle *handle)
{
    (void)request;
    timeout_exempt(connection, true);
    control_thread_add(thread, (struct upgraded_socket){fd, close_socket, handle}, unread, size);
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
    struct MHD_Response *response =
        MHD_create_response_for_upgrade(hand_over, request->http->control_thread);
    response_add_header(response, "Upgrade", "websocket");
    response_add_header(response, "Sec-WebSocket-Accept", "%s", accept);
    reply_send(request, MHD_HTTP_SWITCHING_PROTOCOLS, response);
    return 0;
}
