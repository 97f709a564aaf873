#include "capture/portal/portal.h"

#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/dbus.h"

int portal_init(struct portal *portal, const struct source_options *options, struct error *err)
{
    int status = dbus_load(err);
    if (status < 0)
        return status;
    *portal = (struct portal){
        options->controls,         options->log,      eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        PTHREAD_MUTEX_INITIALIZER, .pipewire_fd = -1, .replies.fd = -1};
    return portal->wake_fd < 0
               ? error_set(err, FAULT_FAILED, "cannot ask the portal: %s", strerror(errno))
               : 0;
}

void portal_release(struct portal *portal)
{
    portal_close(portal);
    if (portal->replies.fd >= 0)
        close(portal->replies.fd);
    close(portal->wake_fd);
}

int portal_read_entries(sd_bus_message *message, void *context,
                        int (*take)(void *context, const char *key, sd_bus_message *message))
{
    if (sd_bus_message_enter_container(message, 'a', "{sv}") <= 0)
        return 0;
    for (const char *key; sd_bus_message_enter_container(message, 'e', "sv") > 0;) {
        if (sd_bus_message_read(message, "s", &key) > 0 && take(context, key, message) <= 0)
            sd_bus_message_skip(message, "v");
        if (sd_bus_message_exit_container(message) < 0)
            break;
    }
    return sd_bus_message_exit_container(message);
}

static int take_types(struct grant *grant, sd_bus_message *message)
{
    /* GNOME wraps the list in a struct. */
    int depth = sd_bus_message_enter_container(message, 'v', "as") > 0 ? 1 : 0;
    if (!depth && sd_bus_message_enter_container(message, 'v', "(as)") > 0)
        depth = 1 + sd_bus_message_enter_container(message, 'r', "as");
    if (!depth)
        return 0;
    sd_bus_message_enter_container(message, 'a', "s");
    size_t used = 0;
    for (const char *type; sd_bus_message_read(message, "s", &type) > 0;) {
        size_t size = strlen(type) + 1;
        grant->is_clipboard_filled = true;
        if (used + size < REMOTE_TYPES_SIZE &&
            (strcasestr(type, "text") || strstr(type, "STRING") || strcasestr(type, "png"))) {
            memcpy(grant->clipboard_types + used, type, size);
            used += size;
        }
    }
    for (; depth >= 0; depth--)
        sd_bus_message_exit_container(message);
    return 1;
}

static int take_ownership(void *context, const char *key, sd_bus_message *message)
{
    struct grant *grant = context;
    int flag;
    if (strcmp(key, "mime_types") == 0)
        return take_types(grant, message);
    if (strcmp(key, "session_is_owner") != 0 || sd_bus_message_read(message, "v", "b", &flag) <= 0)
        return 0;
    grant->owns_clipboard = flag;
    return 1;
}

static int on_signal(sd_bus_message *signal, void *context, sd_bus_error *unused)
{
    (void)unused;
    struct portal *portal = context;
    const char *name = sd_bus_message_get_member(signal), *text, *owner;
    if (strcmp(name, "Response") == 0) {
        handshake_on_response(portal, signal);
    } else if (strcmp(name, "Closed") == 0 && portal->stage < PORTAL_FAILED) {
        portal->stage = PORTAL_ENDED;
    } else if (strcmp(name, "NameOwnerChanged") == 0 && portal->stage < PORTAL_FAILED &&
               sd_bus_message_read(signal, "ss", &text, &owner) > 0 && *owner) {
        portal->stage = PORTAL_FAILED;
        error_describe(&portal->why, "the desktop portal has gone away");
    } else if (strcmp(name, "SelectionOwnerChanged") == 0 && sd_bus_message_skip(signal, "o") > 0) {
        memset(portal->grant.clipboard_types, 0, REMOTE_TYPES_SIZE);
        portal->grant.owns_clipboard = portal->grant.is_clipboard_filled = false;
        portal->grant.knows_clipboard = true;
        portal_read_entries(signal, &portal->grant, take_ownership);
        portal->grant.clipboard_changes += !portal->grant.owns_clipboard;
        eventfd_write(portal->wake_fd, 1);
    } else if (strcmp(name, "SelectionTransfer") == 0 && portal->transfer_count < TRANSFERS_MAX &&
               sd_bus_message_read(signal, "osu", &owner, &text,
                                   &portal->transfers[portal->transfer_count]) > 0) {
        portal->transfer_count++;
        eventfd_write(portal->wake_fd, 1);
    }
    return 0;
}

static void lose_bus(struct portal *portal, int status)
{
    portal->stage = PORTAL_FAILED;
    error_describe(
        &portal->why, "cannot reach the session's D-Bus, where the desktop portal is: %s",
        status == -ENOMEDIUM ? "DBUS_SESSION_BUS_ADDRESS is not set" : strerror(-status));
}

void portal_open(struct portal *portal)
{
    static const char *const matches[] = {
        "type='signal',sender='" PORTAL_NAME "',path_namespace='" PORTAL_PATH "'",
        "type='signal',sender='org.freedesktop.DBus',member='NameOwnerChanged',arg0='" PORTAL_NAME
        "'"};
    pthread_mutex_lock(&portal->lock);
    int status = sd_bus_open_user(&portal->bus);
    for (size_t i = 0; i < COUNT_OF(matches) && status >= 0; i++)
        status = sd_bus_add_match_async(portal->bus, NULL, matches[i], on_signal, NULL, portal);
    if (status < 0)
        lose_bus(portal, status);
    else
        handshake_begin(portal);
    pthread_mutex_unlock(&portal->lock);
}

void portal_close(struct portal *portal)
{
    pthread_mutex_lock(&portal->lock);
    portal->bus = sd_bus_close_unref(portal->bus);
    if (portal->pipewire_fd >= 0)
        close(portal->pipewire_fd);
    portal->pipewire_fd = -1;
    portal->stage = PORTAL_CLOSED;
    portal->grant = (struct grant){0};
    portal->has_token = false;
    portal->mutter_session[0] = '\0';
    portal->transfer_count = 0;
    if (portal->replies.awaited)
        error_describe(&portal->replies.first_error, "the screen is no longer shared");
    portal->replies.awaited = 0;
    eventfd_write(portal->wake_fd, 1);
    pthread_mutex_unlock(&portal->lock);
}

void portal_serve(struct portal *portal)
{
    pthread_mutex_lock(&portal->lock);
    int status = portal->bus != NULL;
    while (status > 0)
        status = sd_bus_process(portal->bus, NULL);
    if (status < 0)
        lose_bus(portal, status);
    pthread_mutex_unlock(&portal->lock);
}

void portal_set_monitors(struct portal *portal, const struct logical_monitor *monitors)
{
    pthread_mutex_lock(&portal->lock);
    memcpy(portal->grant.monitors, monitors,
           (size_t)portal->grant.monitor_count * sizeof *monitors);
    portal->grant.serial = portal->grant.serial ? portal->grant.serial : clock_next_serial();
    eventfd_write(portal->wake_fd, 1);
    pthread_mutex_unlock(&portal->lock);
}
