#include "capture/x11/connector.h"

#include <errno.h>

#include <netdb.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <unistd.h>

#include "capture/display_address.h"

enum listener {
    LISTENER_NONE,
    LISTENER_FULL,
    LISTENER_REFUSES,
};

struct connector {
    atomic_int references; /* the caller and the thread */
    atomic_bool is_done;   /* the next three are set */
    xcb_connection_t *xcb;
    int screen_number;
    enum listener listener;
    int done_fd;
    char display[];
};

/* These give a connected socket, or -1. */

static int connect_by_tcp(const char *host, int number)
{
    char port[24];
    snprintf(port, sizeof port, "%ld", (long)X_TCP_PORT + number);
    struct addrinfo *addresses;
    if (getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses))
        return -1;
    int fd = -1;
    for (const struct addrinfo *next = addresses; next && fd < 0; next = next->ai_next) {
        fd = socket(next->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (fd >= 0 && connect(fd, next->ai_addr, next->ai_addrlen) < 0) {
            close(fd);
            fd = -1;
        }
    }
    freeaddrinfo(addresses);
    return fd;
}

static int connect_display(const char *display)
{
    char *host;
    int number;
    if (!xcb_parse_display(display, &host, &number, NULL))
        return -1;
    int fd = !*host || strcmp(host, "unix") == 0 ? x11_socket_connect(display, 0)
                                                 : connect_by_tcp(host, number);
    free(host);
    return fd;
}

/* XCB only prints a server's reason for a refusal, so this asks for it again. A full server says
 * so at once. Any other refuses version 0, and so never counts us as a client that came and went,
 * which could make it reset. */
static enum listener find_listener(const char *display)
{
    int fd = connect_display(display);
    if (fd < 0)
        return LISTENER_NONE;
    xcb_setup_request_t request = {.byte_order = 'l'};
    xcb_setup_failed_t head;
    char reason[UINT8_MAX + 1] = "";
    send(fd, &request, sizeof request, MSG_NOSIGNAL);
    if (recv(fd, &head, sizeof head, MSG_WAITALL) == sizeof head)
        recv(fd, reason, head.reason_len, MSG_WAITALL);
    close(fd);
    return strstr(reason, "number of clients") ? LISTENER_FULL : LISTENER_REFUSES;
}

static void *attempt(void *context)
{
    struct connector *connector = context;
    connector->xcb = xcb_connect(connector->display, &connector->screen_number);
    /* XCB gives the same error for a refusal and for no server. One that listens may have started
     * just now, or be on its way out, so it has to refuse twice and still be there. */
    if (xcb_connection_has_error(connector->xcb) == XCB_CONN_ERROR &&
        find_listener(connector->display) != LISTENER_NONE) {
        xcb_disconnect(connector->xcb);
        connector->xcb = xcb_connect(connector->display, &connector->screen_number);
        if (xcb_connection_has_error(connector->xcb))
            connector->listener = find_listener(connector->display);
    }
    atomic_store(&connector->is_done, true);
    eventfd_write(connector->done_fd, 1);
    connector_release(connector);
    return NULL;
}

int connector_start(struct connector **out, const char *display, struct error *err)
{
    size_t name_bytes = strlen(display) + 1;
    struct connector *connector = calloc(1, sizeof *connector + name_bytes);
    if (!connector)
        return error_no_memory(err);
    memcpy(connector->display, display, name_bytes);
    atomic_init(&connector->references, 2);
    connector->done_fd = eventfd(0, EFD_CLOEXEC);
    pthread_t thread;
    int code = connector->done_fd < 0 ? errno : pthread_create(&thread, NULL, attempt, connector);
    if (connector->done_fd < 0 || code) {
        atomic_store(&connector->references, 1);
        connector_release(connector);
        return error_set(err, FAULT_FAILED, "cannot connect to display %s: %s", display,
                         strerror(code));
    }
    pthread_detach(thread);
    *out = connector;
    return 0;
}

int connector_fd(const struct connector *connector)
{
    return connector->done_fd;
}

static int explain_refusal(const char *display, struct error *err)
{
    const char *file = getenv("XAUTHORITY");
    return error_set(err, FAULT_REFUSED,
                     "display %s refused the connection: set XAUTHORITY to a readable file with "
                     "its cookie (XAUTHORITY is %s)",
                     display, file ? file : "not set");
}

int connector_result(struct connector *connector, xcb_connection_t **xcb, int *screen_number,
                     struct error *err)
{
    if (!atomic_load(&connector->is_done))
        return FAULT_PENDING;
    int failure = xcb_connection_has_error(connector->xcb);
    if (failure == XCB_CONN_CLOSED_INVALID_SCREEN)
        return error_set(err, FAULT_FAILED, "display %s has no such screen", connector->display);
    if (connector->listener == LISTENER_FULL)
        return error_set(err, FAULT_REFUSED,
                         "display %s has reached its maximum number of clients: close some "
                         "programs, or start X with a larger -maxclients",
                         connector->display);
    if (connector->listener == LISTENER_REFUSES)
        return explain_refusal(connector->display, err);
    if (failure)
        return error_set(err, FAULT_FAILED, "no X server is running on display %s",
                         connector->display);
    *xcb = connector->xcb;
    *screen_number = connector->screen_number;
    connector->xcb = NULL;
    return 0;
}

void connector_release(struct connector *connector)
{
    if (!connector || atomic_fetch_sub(&connector->references, 1) > 1)
        return;
    xcb_disconnect(connector->xcb);
    if (connector->done_fd >= 0)
        close(connector->done_fd);
    free(connector);
}
