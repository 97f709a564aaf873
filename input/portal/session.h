/* A seat's hold on the portal's session, and the clipboard through it. */
#pragma once

#include "capture/portal/remote.h"
#include "input/wayland/client.h"

struct remote_session {
    struct portal *portal;
    struct wayland_client client; /* its compositor may be unconnected */
    struct grant grant;
    struct bytes offered;
    enum caps_lock caps_lock; /* by the last replies */
};

#define REMOTE_NOTIFY(session, method, types, ...)                                                 \
    remote_call((session)->portal, REMOTE_DESKTOP, method, "a{sv}" types, 0, __VA_ARGS__)

/* Waits for the replies to all calls. `fd` gets that of the last, and may be NULL. */
int remote_session_await_replies(struct remote_session *session, int *fd, struct error *err);

/* Like wayland_pace_series for that index, or like wayland_pace for REMOTE_SINGLE.
 * FAULT_UNSUPPORTED unless the device is granted. */
#define REMOTE_SINGLE SIZE_MAX
int remote_session_pace(struct remote_session *session, uint32_t device, size_t index,
                        struct error *err);

/* Like a seat's read_selection and write_selection. */
int remote_session_read(struct remote_session *session, enum selection selection, struct bytes *out,
                        struct error *err);
int remote_session_write(struct remote_session *session, enum selection selection,
                         const struct bytes *text, struct error *err);

/* Gives the offered text to those that have asked for it. */
void remote_session_serve_clipboard(struct remote_session *session);
