#include "capture/portal/remote.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "capture/portal/portal.h"

#define MUTTER "org.gnome.Mutter.RemoteDesktop"

static int not_shared(struct error *err)
{
    return error_set(err, FAULT_OFFLINE, "the screen is not shared");
}

int remote_wake_fd(const struct portal *portal)
{
    return portal->wake_fd;
}

int remote_grant(struct portal *portal, struct grant *out, struct error *err)
{
    pthread_mutex_lock(&portal->lock);
    *out = portal->grant;
    bool stands = portal->stage == PORTAL_GRANTED && out->serial;
    pthread_mutex_unlock(&portal->lock);
    return stands ? 0 : not_shared(err);
}

/* It runs within portal_serve, under the lock. */
static int on_reply(sd_bus_message *reply, void *context, sd_bus_error *unused)
{
    (void)unused;
    struct portal *portal = context;
    struct remote_replies *replies = &portal->replies;
    const sd_bus_error *error = sd_bus_message_get_error(reply);
    int fd;
    if (error && !replies->first_error.text[0]) {
        error_describe(&replies->first_error, "the portal says: %s",
                       error->message ? error->message : error->name);
    } else if (!error && sd_bus_message_read(reply, "h", &fd) > 0) {
        if (replies->fd >= 0)
            close(replies->fd);
        replies->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    }
    if (--replies->awaited == 0)
        eventfd_write(portal->wake_fd, 1);
    return 1;
}

void remote_call(struct portal *portal, const char *interface, const char *method,
                 const char *types, ...)
{
    va_list arguments;
    va_start(arguments, types);
    sd_bus_message *call = NULL;
    pthread_mutex_lock(&portal->lock);
    if (portal->stage == PORTAL_GRANTED &&
        sd_bus_message_new_method_call(portal->bus, &call, PORTAL_NAME, PORTAL_PATH, interface,
                                       method) >= 0 &&
        sd_bus_message_append(call, "o", portal->session) >= 0 &&
        sd_bus_message_appendv(call, types, arguments) >= 0 &&
        sd_bus_call_async(portal->bus, NULL, call, on_reply, portal, 0) >= 0)
        portal->replies.awaited++;
    else
        not_shared(&portal->replies.first_error);
    sd_bus_message_unref(call);
    pthread_mutex_unlock(&portal->lock);
    va_end(arguments);
}

static void ask_mutter(struct portal *portal);

static int on_mutter_reply(sd_bus_message *reply, void *context, sd_bus_error *unused)
{
    (void)unused;
    struct portal *portal = context;
    const char *path;
    int flag;
    if (sd_bus_message_read(reply, "o", &path) > 0) {
        snprintf(portal->mutter_session, sizeof portal->mutter_session, "%s", path);
        ask_mutter(portal);
    } else if (sd_bus_message_read(reply, "v", "b", &flag) > 0) {
        portal->replies.caps_lock = flag ? CAPS_LOCK_ON : CAPS_LOCK_OFF;
    }
    if (--portal->replies.awaited == 0)
        eventfd_write(portal->wake_fd, 1);
    return 1;
}

static void ask_mutter(struct portal *portal)
{
    int status =
        *portal->mutter_session
            ? sd_bus_call_method_async(portal->bus, NULL, MUTTER, portal->mutter_session,
                                       "org.freedesktop.DBus.Properties", "Get", on_mutter_reply,
                                       portal, "ss", MUTTER ".Session", "CapsLockState")
            : sd_bus_call_method_async(portal->bus, NULL, MUTTER, "/org/gnome/Mutter/RemoteDesktop",
                                       MUTTER, "CreateSession", on_mutter_reply, portal, "");
    portal->replies.awaited += status >= 0;
}

void remote_ask_caps_lock(struct portal *portal)
{
    pthread_mutex_lock(&portal->lock);
    if (portal->stage == PORTAL_GRANTED)
        ask_mutter(portal);
    pthread_mutex_unlock(&portal->lock);
}

struct remote_replies remote_collect(struct portal *portal)
{
    pthread_mutex_lock(&portal->lock);
    struct remote_replies replies = portal->replies;
    if (!replies.awaited)
        portal->replies = (struct remote_replies){.fd = -1};
    pthread_mutex_unlock(&portal->lock);
    return replies;
}

bool remote_next_transfer(struct portal *portal, uint32_t *serial)
{
    pthread_mutex_lock(&portal->lock);
    bool any = portal->transfer_count > 0;
    if (any)
        *serial = portal->transfers[--portal->transfer_count];
    pthread_mutex_unlock(&portal->lock);
    return any;
}
