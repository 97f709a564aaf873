#include "capture/atspi/bus.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/portable.h"
#include "capture/x11/connection.h"
#include "capture/x11/connector.h"

#define ADDRESS_SIZE 256
#define TIMEOUT_US (5 * US_PER_S)

/* Returns false if the time has run out, or the wait is cancelled. */
static bool await(int fd, int events, int cancel_fd, int64_t until_us)
{
    struct pollfd fds[] = {{fd, (short)events}, {cancel_fd, POLLIN}};
    return poll(fds, COUNT_OF(fds), clock_ms_until(until_us)) > 0 && !fds[1].revents;
}

static void read_root_property(struct x11_connection *conn, char address[ADDRESS_SIZE])
{
    xcb_atom_t name = x11_atom(conn, "AT_SPI_BUS", false);
    if (!name)
        return;
    xcb_get_property_reply_t *reply =
        x11_reply(conn, xcb_get_property(conn->xcb, false, conn->screen->root, name,
                                         XCB_ATOM_STRING, 0, ADDRESS_SIZE / 4)
                            .sequence);
    if (reply)
        snprintf(address, ADDRESS_SIZE, "%.*s", xcb_get_property_value_length(reply),
                 (const char *)xcb_get_property_value(reply));
    free(reply);
}

static void ask_x11(const char *display, int cancel_fd, char address[ADDRESS_SIZE])
{
    struct error err;
    struct connector *connector;
    if (connector_start(&connector, display, &err) < 0)
        return;
    await(connector_fd(connector), POLLIN, cancel_fd, clock_now_us() + TIMEOUT_US);
    xcb_connection_t *xcb;
    int screen_number;
    int status = connector_result(connector, &xcb, &screen_number, &err);
    connector_release(connector);
    struct x11_connection conn = {0};
    if (status == 0 && x11_connection_open(&conn, xcb, screen_number, cancel_fd, &err) == 0)
        read_root_property(&conn, address);
    x11_connection_close(&conn);
}

struct address_query {
    char *address;
    bool is_answered;
};

static int take_address(sd_bus_message *reply, void *context, sd_bus_error *unused)
{
    (void)unused;
    struct address_query *query = context;
    const char *address;
    if (!sd_bus_message_get_error(reply) && sd_bus_message_read(reply, "s", &address) > 0)
        snprintf(query->address, ADDRESS_SIZE, "%s", address);
    query->is_answered = true;
    return 1;
}

/* It starts no bus, since one that is not running yet has no programs either. */
static void ask_session(int cancel_fd, struct address_query query)
{
    sd_bus *session = NULL;
    sd_bus_message *call = NULL;
    int64_t until_us = clock_now_us() + TIMEOUT_US;
    bool is_asking = sd_bus_open_user(&session) >= 0 &&
                     sd_bus_message_new_method_call(session, &call, "org.a11y.Bus", "/org/a11y/bus",
                                                    "org.a11y.Bus", "GetAddress") >= 0 &&
                     sd_bus_message_set_auto_start(call, false) >= 0 &&
                     sd_bus_call_async(session, NULL, call, take_address, &query, 0) >= 0;
    while (is_asking && bus_dispatch(session) && !query.is_answered)
        is_asking = await(sd_bus_get_fd(session), sd_bus_get_events(session), cancel_fd, until_us);
    sd_bus_message_unref(call);
    sd_bus_close_unref(session);
}

/* Addresses come from other programs, and some kinds would run a command or reach a host. */
static sd_bus *open_local(const char *address, bool is_bus)
{
    sd_bus *bus = NULL;
    bool is_open = strncmp(address, "unix:", 5) == 0 && !strchr(address, ';') &&
                   sd_bus_new(&bus) >= 0 && sd_bus_set_address(bus, address) >= 0 &&
                   sd_bus_set_bus_client(bus, is_bus) >= 0 && sd_bus_start(bus) >= 0;
    return is_open ? bus : sd_bus_close_unref(bus);
}

int bus_open_for_display(sd_bus **out, const struct display_address *display, int cancel_fd,
                         struct error *err)
{
    int status = dbus_load(err);
    if (status < 0)
        return status;
    char address[ADDRESS_SIZE] = "";
    if (display->kind == DISPLAY_X11)
        ask_x11(display->name, cancel_fd, address);
    *out = open_local(address, true);
    const char *variable = getenv("AT_SPI_BUS_ADDRESS");
    if (!*out && variable)
        *out = open_local(variable, true);
    if (!*out) {
        ask_session(cancel_fd, (struct address_query){address});
        *out = open_local(address, true);
    }
    return *out ? 0
                : error_set(err, FAULT_UNSUPPORTED,
                            "this display has no accessibility bus, so it has no elements: use "
                            "`tilecast run --desktop`, or start at-spi-bus-launcher (of the "
                            "package at-spi2-core) before the programs");
}

pid_t bus_peer(sd_bus *bus)
{
    struct ucred peer = {0};
    getsockopt(sd_bus_get_fd(bus), SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer.pid;
}

sd_bus *bus_open_direct(const char *address, pid_t pid)
{
    sd_bus *bus = open_local(address, false);
    return bus && bus_peer(bus) == pid ? bus : sd_bus_close_unref(bus);
}

bool bus_dispatch(sd_bus *bus)
{
    int status;
    while ((status = sd_bus_process(bus, NULL)) > 0)
        continue;
    return status == 0 && sd_bus_is_open(bus) > 0;
}
