/* A session of the desktop portal. The source's thread opens, serves and closes it. The seat's
 * thread sends input through it, by capture/portal/remote.h. */
#pragma once

#include <pthread.h>
#include <systemd/sd-bus.h>

#include "capture/portal/remote.h"

#define PORTAL_NAME "org.freedesktop.portal.Desktop"
#define PORTAL_PATH "/org/freedesktop/portal/desktop"
#define TRANSFERS_MAX 8
#define RESTORE_TOKEN_SIZE 128

enum portal_stage {
    PORTAL_CLOSED,
    PORTAL_PREPARING,
    PORTAL_ASKING, /* there may be a dialog */
    PORTAL_GRANTED,
    PORTAL_FAILED,
    PORTAL_REFUSED,
    PORTAL_ENDED,   /* from the other side, which does not say why */
    PORTAL_STOPPED, /* by the user, as the source has found */
};

struct portal {
    bool wants_control;
    struct logger log;
    int wake_fd; /* an eventfd, for the seat */

    pthread_mutex_t lock; /* for the rest, which only the source's thread reads without it */
    sd_bus *bus;
    enum portal_stage stage;
    struct error why; /* it has failed */
    int step;
    bool controls;
    char token[RESTORE_TOKEN_SIZE]; /* the one that this session is asked for with, or empty */
    bool has_token;                 /* it has given one for the next */
    uint32_t cursor_mode;
    char session[256];
    char mutter_session[256]; /* one that is never started, for its state of Caps Lock */
    int pipewire_fd;          /* for the source to take, once it is granted */

    struct grant grant;
    struct remote_replies replies;
    uint32_t transfers[TRANSFERS_MAX];
    int transfer_count;
};

/* FAULT_NO_LIBRARY with no library for D-Bus. */
int portal_init(struct portal *portal, const struct source_options *options, struct error *err);
void portal_release(struct portal *portal);

/* Begins to ask. A failure shows in the stage. */
void portal_open(struct portal *portal);
/* It takes away a dialog too. */
void portal_close(struct portal *portal);
/* Takes in what has come. */
void portal_serve(struct portal *portal);
/* Tells the seat how the monitors lie in pixels. */
void portal_set_monitors(struct portal *portal, const struct logical_monitor *monitors);

/* Calls `take` on each entry of an a{sv}, with the message at its variant. That returns 0 to skip
 * it. */
int portal_read_entries(sd_bus_message *message, void *context,
                        int (*take)(void *context, const char *key, sd_bus_message *message));

/* The calls that lead to a session. Both run under the lock. */
void handshake_begin(struct portal *portal);
/* Takes the Response signal of the request that is under way. */
void handshake_on_response(struct portal *portal, sd_bus_message *signal);
