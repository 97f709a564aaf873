#include "capture/x11/dial.h"

#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum listener {
    LISTENER_NONE,
    LISTENER_FULL,
    LISTENER_REFUSES,
};

struct dial {
    atomic_int holders; /* the caller and the thread */
    atomic_bool over;   /* the next three are set */
    xcb_connection_t *xcb;
    int screen_number;
    enum listener listener;
    int over_fd;
    char display[];
};

static bool authority_is_default;

void dial_prepare(void)
{
    const char *home = getenv("HOME");
    char path[PATH_MAX];
    authority_is_default = !getenv("XAUTHORITY");
    if (home && snprintf(path, sizeof path, "%s/.Xauthority", home) < (int)sizeof path)
        setenv("XAUTHORITY", path, false);
}

/* These give a connected socket, or -1. */
static int call(const struct sockaddr *address, size_t size)
{
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || connect(fd, address, (socklen_t)size) == 0)
        return fd;
    close(fd);
    return -1;
}

static int call_locally(int number)
{
    int fd = -1;
    for (int abstract = 0; abstract <= 1 && fd < 0; abstract++) {
        struct sockaddr_un address = {.sun_family = AF_UNIX};
        int length = snprintf(address.sun_path + abstract, sizeof address.sun_path - 1,
                              "/tmp/.X11-unix/X%d", number);
        fd = call((struct sockaddr *)&address,
                  offsetof(struct sockaddr_un, sun_path) + (size_t)length + 1);
    }
    return fd;
}

static int call_by_tcp(const char *host, int number)
{
    char port[24];
    snprintf(port, sizeof port, "%ld", (long)X_TCP_PORT + number);
    struct addrinfo *addresses;
    if (getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses))
        return -1;
    int fd = -1;
    for (const struct addrinfo *next = addresses; next && fd < 0; next = next->ai_next)
        fd = call(next->ai_addr, next->ai_addrlen);
    freeaddrinfo(addresses);
    return fd;
}

static int call_display(const char *display)
{
    char *host;
    int number;
    if (!xcb_parse_display(display, &host, &number, NULL))
        return -1;
    bool local = !*host || strcmp(host, "unix") == 0;
    int fd = local ? call_locally(number) : call_by_tcp(host, number);
    free(host);
    return fd;
}

/* XCB only prints a server's reason for a refusal, so this asks for it again. A full server says
 * so at once. Any other refuses version 0, and so never counts us as a client that came and went,
 * which could make it reset. */
static enum listener find_listener(const char *display)
{
    int fd = call_display(display);
    if (fd < 0)
        return LISTENER_NONE;
    xcb_setup_request_t greeting = {.byte_order = 'l'};
    xcb_setup_failed_t head;
    char reason[UINT8_MAX + 1] = "";
    send(fd, &greeting, sizeof greeting, MSG_NOSIGNAL);
    if (recv(fd, &head, sizeof head, MSG_WAITALL) == sizeof head)
        recv(fd, reason, head.reason_len, MSG_WAITALL);
    close(fd);
    return strstr(reason, "number of clients") ? LISTENER_FULL : LISTENER_REFUSES;
}

static void *attempt(void *context)
{
    struct dial *dial = context;
    dial->xcb = xcb_connect(dial->display, &dial->screen_number);
    /* XCB gives the same error for a refusal and for no server. One that listens may have started
     * just now, or be on its way out, so it has to refuse twice and still be there. */
    if (xcb_connection_has_error(dial->xcb) == XCB_CONN_ERROR &&
        find_listener(dial->display) != LISTENER_NONE) {
        xcb_disconnect(dial->xcb);
        dial->xcb = xcb_connect(dial->display, &dial->screen_number);
        if (xcb_connection_has_error(dial->xcb))
            dial->listener = find_listener(dial->display);
    }
    atomic_store(&dial->over, true);
    eventfd_write(dial->over_fd, 1);
    dial_release(dial);
    return NULL;
}

int dial_start(struct dial **out, const char *display, struct error *err)
{
    size_t name_bytes = strlen(display) + 1;
    struct dial *dial = calloc(1, sizeof *dial + name_bytes);
    if (!dial)
        return error_no_memory(err);
    memcpy(dial->display, display, name_bytes);
    atomic_init(&dial->holders, 2);
    dial->over_fd = eventfd(0, EFD_CLOEXEC);
    pthread_t thread;
    int code = dial->over_fd < 0 ? errno : pthread_create(&thread, NULL, attempt, dial);
    if (dial->over_fd < 0 || code) {
        atomic_store(&dial->holders, 1);
        dial_release(dial);
        return error_set(err, FAULT_FAILED, "cannot connect to display %s: %s", display,
                         strerror(code));
    }
    pthread_detach(thread);
    *out = dial;
    return 0;
}

int dial_fd(const struct dial *dial)
{
    return dial->over_fd;
}

static int explain_refusal(const char *display, struct error *err)
{
    const char *file = authority_is_default ? NULL : getenv("XAUTHORITY");
    return error_set(err, FAULT_REFUSED,
                     "display %s refused the connection: set XAUTHORITY to a readable file with "
                     "its cookie (XAUTHORITY is %s)",
                     display, file ? file : "not set");
}

int dial_result(struct dial *dial, xcb_connection_t **xcb, int *screen_number, struct error *err)
{
    if (!atomic_load(&dial->over))
        return FAULT_PENDING;
    int failure = xcb_connection_has_error(dial->xcb);
    if (failure == XCB_CONN_CLOSED_INVALID_SCREEN)
        return error_set(err, FAULT_FAILED, "display %s has no such screen", dial->display);
    if (dial->listener == LISTENER_FULL)
        return error_set(err, FAULT_REFUSED,
                         "display %s has reached its maximum number of clients: close some "
                         "programs, or start X with a larger -maxclients",
                         dial->display);
    if (dial->listener == LISTENER_REFUSES)
        return explain_refusal(dial->display, err);
    if (failure)
        return error_set(err, FAULT_FAILED, "no X server is running on display %s", dial->display);
    *xcb = dial->xcb;
    *screen_number = dial->screen_number;
    dial->xcb = NULL;
    return 0;
}

void dial_release(struct dial *dial)
{
    if (!dial || atomic_fetch_sub(&dial->holders, 1) > 1)
        return;
    xcb_disconnect(dial->xcb);
    if (dial->over_fd >= 0)
        close(dial->over_fd);
    free(dial);
}
