/* What a seat may do with the portal's session, from its own thread. No call waits. */
#pragma once

#include "capture/monitors.h"

#define REMOTE_DESKTOP "org.freedesktop.portal.RemoteDesktop"
#define REMOTE_CLIPBOARD "org.freedesktop.portal.Clipboard"
#define REMOTE_KEYBOARD 1U
#define REMOTE_POINTER 2U
#define REMOTE_TYPES_SIZE 1024

/* What the user has allowed, and how things stand. */
struct grant {
    uint64_t serial; /* another for each session; 0 until there is a picture */
    uint32_t devices;
    bool has_clipboard, owns_clipboard;
    bool knows_clipboard;                    /* KDE tells of it only once it changes */
    char clipboard_types[REMOTE_TYPES_SIZE]; /* of text and PNG, each ending in a NUL */
    bool is_clipboard_filled;                /* with any type */
    unsigned clipboard_changes;              /* by others */
    struct logical_monitor monitors[MONITORS_MAX];
    struct rect granted[MONITORS_MAX]; /* their logical places, as the portal has them */
    bool has_positions;                /* else those are guesses */
    uint32_t nodes[MONITORS_MAX];
    int monitor_count;
};

enum caps_lock {
    CAPS_LOCK_UNKNOWN,
    CAPS_LOCK_OFF,
    CAPS_LOCK_ON,
};

struct remote_replies {
    int awaited;
    struct error first_error; /* empty for none */
    int fd;                   /* from the last reply that had one, or -1 */
    enum caps_lock caps_lock;
};

/* It is readable when there is a reply, a transfer, a change of the clipboard or a new grant. */
int remote_wake_fd(const struct portal *portal);

/* FAULT_OFFLINE while nothing is shared. */
int remote_grant(struct portal *portal, struct grant *out, struct error *err);

/* Calls a method, with the session before the arguments. `types` is as sd-bus has it. */
void remote_call(struct portal *portal, const char *interface, const char *method,
                 const char *types, ...);

/* Its answer comes with the replies. The portal has no such call, so only GNOME gives one. */
void remote_ask_caps_lock(struct portal *portal);

/* Once none is awaited, the error and the descriptor pass to the caller. */
struct remote_replies remote_collect(struct portal *portal);

/* Whether a program has asked for the clipboard that we own. */
bool remote_next_transfer(struct portal *portal, uint32_t *serial);
