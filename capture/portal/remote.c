#include "capture/portal/remote.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/doorbell.h"
#include "capture/portal/portal.h"

static int not_shared(struct error *err)
{
    return error_set(err, -ENOTCONN, "the screen is not shared");
}

int remote_doorbell(const struct portal *portal)
{
    return portal->doorbell;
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
        error_set(&replies->first_error, 0, "the portal says: %s",
                  error->message ? error->message : error->name);
    } else if (!error && sd_bus_message_read(reply, "h", &fd) > 0) {
        if (replies->fd >= 0)
            close(replies->fd);
        replies->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    }
    if (--replies->awaited == 0)
        doorbell_ring(portal->doorbell);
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
