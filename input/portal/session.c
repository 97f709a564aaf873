/* The portal's session: its replies, and the clipboard through it. */
#include "input/portal/portal_seat.h"

#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

int remote_session_await_replies(struct remote_session *session, int *fd, struct error *err)
{
    int64_t due_us = clock_now_us() + PORTAL_TIMEOUT_US;
    int reply_fd = remote_wake_fd(session->portal);
    struct remote_replies replies;
    while (eventfd_read(reply_fd, &(eventfd_t){0}),
           (replies = remote_collect(session->portal)).awaited) {
        if (clock_now_us() >= due_us)
            return error_set(err, FAULT_OFFLINE, "the desktop portal is not answering");
        int status = wayland_poll(&session->client, due_us, reply_fd, -1, err);
        if (status < 0)
            return status;
    }
    session->caps_lock = replies.caps_lock;
    bool failed = replies.first_error.text[0];
    if (fd && !failed && replies.fd >= 0)
        *fd = replies.fd;
    else if (replies.fd >= 0)
        close(replies.fd);
    else if (fd && remote_grant(session->portal, &(struct grant){0}, err) == 0)
        return error_set(err, FAULT_FAILED, "the desktop portal gave no pipe%s%s",
                         failed ? ": " : "", replies.first_error.text);
    else if (fd)
        return FAULT_OFFLINE;
    return failed ? error_set(err, FAULT_OFFLINE, "%s", replies.first_error.text) : 0;
}

int remote_session_sync(struct remote_session *session, struct error *err)
{
    int status = remote_session_await_replies(session, NULL, err);
    /* The compositor may answer us before it has passed on the last event, but not twice. */
    for (int i = 0; i < 2 && status == 0 && session->client.compositor.display; i++)
        status = wayland_sync(&session->client, err);
    return status;
}

int remote_session_pace(struct remote_session *session, uint32_t device, size_t index,
                        struct error *err)
{
    struct wayland_client *client = &session->client;
    if (!(session->grant.devices & device))
        return error_set(err, FAULT_UNSUPPORTED,
                         "the desktop portal lacks %s, or did not grant the %s", REMOTE_DESKTOP,
                         device == REMOTE_KEYBOARD ? "keyboard" : "mouse");
    int status = index == REMOTE_SINGLE ? wayland_pace(client, err)
                                        : wayland_pace_series(client, index, err);
    return status == 0 && client->events == 0 ? remote_session_await_replies(session, NULL, err)
                                              : status;
}

static int check(const struct remote_session *session, enum selection selection, struct error *err)
{
    if (!session->grant.has_clipboard)
        return error_set(err, FAULT_UNSUPPORTED, "the desktop portal lacks %s, or did not grant it",
                         REMOTE_CLIPBOARD);
    if (selection == SELECTION_PRIMARY)
        return error_set(err, FAULT_UNSUPPORTED, "the desktop portal has no primary selection");
    return 0;
}

int portal_read_selection(struct seat *seat, enum selection selection,
                          struct clipboard_content *out, struct error *err)
{
    struct remote_session *session = (struct remote_session *)seat;
    const struct grant *grant = &session->grant;
    int status = check(session, selection, err), fd = -1;
    if (status < 0)
        return status;
    if (grant->owns_clipboard)
        return out->format == session->offered.format ? clipboard_copy(out, &session->offered, err)
                                                      : 0;
    const char *best = grant->knows_clipboard ? "" : offered_types[out->format][0];
    for (const char *type = grant->clipboard_types; *type; type += strlen(type) + 1)
        best = type_is_better(out->format, type, best) ? type : best;
    if (!*best)
        return 0;
    remote_call(session->portal, REMOTE_CLIPBOARD, "SelectionRead", "s", best);
    status = remote_session_await_replies(session, &fd, err);
    if (status < 0) /* a guess is refused if it is wrong */
        return status == FAULT_FAILED && !grant->knows_clipboard ? 0 : status;
    return wayland_receive(&session->client, fd, best, out, err);
}

int portal_write_selection(struct seat *seat, enum selection selection,
                           const struct clipboard_content *content, struct error *err)
{
    struct remote_session *session = (struct remote_session *)seat;
    int status = check(session, selection, err);
    if (status < 0 || (status = clipboard_copy(&session->offered, content, err)) < 0)
        return status;
    const char *const *types = offered_types[content->format];
    int count = 0;
    while (types[count])
        count++;
    remote_call(session->portal, REMOTE_CLIPBOARD, "SetSelection", "a{sv}", 1, "mime_types", "as",
                count, types[0], types[1], types[2]);
    return remote_session_await_replies(session, NULL, err);
}

void remote_session_serve_clipboard(struct remote_session *session)
{
    struct error err;
    for (uint32_t serial; remote_next_transfer(session->portal, &serial);) {
        int fd = -1;
        remote_call(session->portal, REMOTE_CLIPBOARD, "SelectionWrite", "u", serial);
        if (remote_session_await_replies(session, &fd, &err) == 0)
            transfers_add(&session->client.transfers, fd, &session->offered.data);
        transfers_advance(&session->client.transfers);
        remote_call(session->portal, REMOTE_CLIPBOARD, "SelectionWriteDone", "ub", serial, fd >= 0);
        remote_session_await_replies(session, NULL, &err);
    }
}
