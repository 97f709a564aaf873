#include "input/x11/paste.h"

#include <errno.h>
#include <stdlib.h>

#define ANSWER_PATIENCE_S 2 /* for the first answer, and for each piece */
#define WHOLE_PATIENCE_S 20
#define MAX_BYTES ((size_t)CLIPBOARD_MAX_MB << 20)

struct paste {
    struct session *session;
    xcb_window_t window; /* a new one each time, so that no late answer passes for the next */
    int64_t deadline_us;
    struct bytes *text;
};

static bool is_notice(const xcb_generic_event_t *event, const void *context)
{
    return event_type(event) == XCB_SELECTION_NOTIFY &&
           ((const xcb_selection_notify_event_t *)event)->requestor ==
               ((const struct paste *)context)->window;
}

static bool is_piece(const xcb_generic_event_t *event, const void *context)
{
    const xcb_property_notify_event_t *change = (const void *)event;
    return event_type(event) == XCB_PROPERTY_NOTIFY && change->state == XCB_PROPERTY_NEW_VALUE &&
           change->window == ((const struct paste *)context)->window;
}

static int await_owner(struct paste *paste, event_test *test, struct error *err)
{
    int64_t now_us = clock_now_us();
    xcb_generic_event_t *event =
        now_us < paste->deadline_us
            ? session_await(paste->session, now_us + ANSWER_PATIENCE_S * US_PER_S, test, paste)
            : NULL;
    int status = session_check(paste->session, err);
    if (status == 0 && !event)
        status = error_set(err, -ETIME, "the program that owns the clipboard does not answer");
    free(event);
    return status;
}

static int append_latin1(struct bytes *text, const uint8_t *letters, size_t count,
                         struct error *err)
{
    int status = bytes_reserve(text, 2 * count, err);
    for (size_t i = 0; i < count && status == 0; i++) {
        if (letters[i] >= 0x80)
            text->data[text->size++] = 0xc0 | letters[i] >> 6;
        text->data[text->size++] = letters[i] >= 0x80 ? letters[i] & 0xbf : letters[i];
    }
    return status;
}

/* Takes what the owner has left on our window, and gives its type: XCB_NONE if there is nothing. */
static int take_piece(struct paste *paste, xcb_atom_t *type, struct error *err)
{
    struct link *link = &paste->session->link;
    const xcb_atom_t *atoms = paste->session->atoms;
    xcb_get_property_reply_t *reply =
        link_reply(link, xcb_get_property(link->xcb, true, paste->window, atoms[ATOM_TILECAST],
                                          XCB_GET_PROPERTY_TYPE_ANY, 0, MAX_BYTES / 4 + 1)
                             .sequence);
    *type = reply ? reply->type : XCB_NONE;
    size_t size = reply ? (size_t)xcb_get_property_value_length(reply) : 0;
    int status = session_check(paste->session, err);
    if (*type == XCB_ATOM_STRING)
        status = append_latin1(paste->text, xcb_get_property_value(reply), size, err);
    else if (*type == atoms[ATOM_UTF8_STRING])
        status = bytes_append(paste->text, xcb_get_property_value(reply), size, err);
    free(reply);
    if (paste->text->size > MAX_BYTES)
        return error_set(err, -EMSGSIZE, "the clipboard is over the limit of %d MB",
                         CLIPBOARD_MAX_MB);
    return status;
}

/* Returns 1 if the owner has it in that form. */
static int fetch(struct paste *paste, xcb_atom_t selection, xcb_atom_t target, struct error *err)
{
    const xcb_atom_t *atoms = paste->session->atoms;
    xcb_atom_t type;
    xcb_convert_selection(paste->session->link.xcb, paste->window, selection, target,
                          atoms[ATOM_TILECAST], XCB_CURRENT_TIME);
    int status = await_owner(paste, is_notice, err);
    if (status < 0 || (status = take_piece(paste, &type, err)) < 0)
        return status;
    for (bool more = type == atoms[ATOM_INCR]; more;) {
        size_t size_before = paste->text->size;
        if ((status = await_owner(paste, is_piece, err)) < 0 ||
            (status = take_piece(paste, &type, err)) < 0)
            return status;
        more = paste->text->size > size_before || type == XCB_NONE;
    }
    return type != XCB_NONE;
}

int paste_read(struct session *session, xcb_atom_t selection, struct bytes *out, struct error *err)
{
    struct paste paste = {session, session_create_window(session),
                          clock_now_us() + WHOLE_PATIENCE_S * US_PER_S, out};
    int status = fetch(&paste, selection, session->atoms[ATOM_UTF8_STRING], err);
    if (status == 0)
        status = fetch(&paste, selection, XCB_ATOM_STRING, err);
    xcb_destroy_window(session->link.xcb, paste.window);
    return min_int(status, 0);
}
