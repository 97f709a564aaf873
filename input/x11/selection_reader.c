#include "input/x11/selection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "capture/text.h"

#define WHOLE_TIMEOUT_S 20
#define MAX_BYTES ((size_t)CLIPBOARD_MAX_MB << 20)
#define MAX_TARGETS 256

struct selection_reader {
    struct x11_client *client;
    xcb_window_t window; /* a new one each time, so that no late answer passes for the next */
    xcb_atom_t selection;
    int64_t deadline_us;
    int64_t patience_us; /* for the first answer, and for each piece */
    struct bytes *data;  /* the owner's last answer */
    xcb_atom_t type;     /* of that answer, or XCB_NONE if it refused */
};

struct atom_name {
    char text[128];
};

static bool is_notice(const xcb_generic_event_t *event, const void *context)
{
    return event_type(event) == XCB_SELECTION_NOTIFY &&
           ((const xcb_selection_notify_event_t *)event)->requestor ==
               ((const struct selection_reader *)context)->window;
}

static bool is_piece(const xcb_generic_event_t *event, const void *context)
{
    const xcb_property_notify_event_t *change = (const void *)event;
    return event_type(event) == XCB_PROPERTY_NOTIFY && change->state == XCB_PROPERTY_NEW_VALUE &&
           change->window == ((const struct selection_reader *)context)->window;
}

static int await_owner(struct selection_reader *reader, event_test *test, struct error *err)
{
    int64_t now_us = clock_now_us();
    xcb_generic_event_t *event =
        now_us < reader->deadline_us
            ? x11_client_await(reader->client, now_us + reader->patience_us, test, reader)
            : NULL;
    int status = x11_client_check(reader->client, err);
    if (status == 0 && !event)
        status =
            error_set(err, FAULT_TIMEOUT, "the program that owns the clipboard does not answer");
    free(event);
    return status;
}

/* Takes what the owner has left on our window. */
static int take_piece(struct selection_reader *reader, struct error *err)
{
    struct x11_connection *conn = &reader->client->conn;
    const xcb_atom_t *atoms = reader->client->atoms;
    xcb_get_property_reply_t *reply =
        X11_ASK(conn, get_property, true, reader->window, atoms[ATOM_TILECAST],
                XCB_GET_PROPERTY_TYPE_ANY, 0, MAX_BYTES / 4 + 1);
    reader->type = reply ? reply->type : XCB_NONE;
    int status = x11_client_check(reader->client, err);
    if (reply && status == 0 && reader->type != atoms[ATOM_INCR])
        status = bytes_append(reader->data, xcb_get_property_value(reply),
                              (size_t)xcb_get_property_value_length(reply), err);
    free(reply);
    if (reader->data->size > MAX_BYTES)
        return error_set(err, FAULT_BODY_TOO_LARGE, "the clipboard is over the limit of %d MB",
                         CLIPBOARD_MAX_MB);
    return status;
}

static int fetch(struct selection_reader *reader, xcb_atom_t target, struct error *err)
{
    const xcb_atom_t *atoms = reader->client->atoms;
    reader->data->size = 0;
    xcb_convert_selection(reader->client->conn.xcb, reader->window, reader->selection, target,
                          atoms[ATOM_TILECAST], XCB_CURRENT_TIME);
    int status = await_owner(reader, is_notice, err);
    if (status < 0 || (status = take_piece(reader, err)) < 0)
        return status;
    for (bool more = reader->type == atoms[ATOM_INCR]; more;) {
        size_t size_before = reader->data->size;
        if ((status = await_owner(reader, is_piece, err)) < 0 ||
            (status = take_piece(reader, err)) < 0)
            return status;
        more = reader->data->size > size_before || reader->type == XCB_NONE;
    }
    return 0;
}

static struct atom_name name_of(struct x11_connection *conn, xcb_atom_t atom)
{
    struct atom_name name = {""};
    xcb_get_atom_name_reply_t *reply = X11_ASK(conn, get_atom_name, atom);
    if (reply)
        snprintf(name.text, sizeof name.text, "%.*s", xcb_get_atom_name_name_length(reply),
                 xcb_get_atom_name_name(reply));
    free(reply);
    return name;
}

static int decode(const char *type, struct bytes *text, struct error *err)
{
    if (strcmp(type, "COMPOUND_TEXT") != 0 || text->size == 0)
        return clipboard_decode(type, text, err);
    size_t size = text->size;
    char *utf8;
    if (text_of_compound(&utf8, text->data, &size, err) < 0)
        return error_set(err, FAULT_UNSUPPORTED, "the clipboard cannot be read: %s", err->text);
    bytes_free(text);
    *text = (struct bytes){(uint8_t *)utf8, size, size};
    return 0;
}

/* Asks for each type of that format that the owner lists, the best first, until it gives one. */
static int fetch_format(struct selection_reader *reader, enum clipboard_format format,
                        struct error *err)
{
    struct x11_connection *conn = &reader->client->conn;
    int status = fetch(reader, reader->client->atoms[ATOM_TARGETS], err);
    if (status < 0)
        return status;
    /* A simple owner lists nothing, or gives its text whatever it is asked for. */
    xcb_atom_t targets[MAX_TARGETS] = {reader->client->atoms[ATOM_UTF8_STRING], XCB_ATOM_STRING};
    int count = 2, ranks[MAX_TARGETS];
    bool is_list =
        reader->type == XCB_ATOM_ATOM || reader->type == reader->client->atoms[ATOM_TARGETS];
    if (is_list && reader->data->size > 0) {
        count = min_int((int)(reader->data->size / sizeof *targets), MAX_TARGETS);
        memcpy(targets, reader->data->data, (size_t)count * sizeof *targets);
    }
    for (int i = 0; i < count; i++)
        ranks[i] = clipboard_type_rank(format, name_of(conn, targets[i]).text);
    reader->patience_us = clipboard_patience_us(format);
    for (int rank = 0; rank < CLIPBOARD_NO_RANK; rank++) {
        for (int i = 0; i < count; i++) {
            if (ranks[i] != rank)
                continue;
            if ((status = fetch(reader, targets[i], err)) < 0)
                return status;
            if (format == CLIPBOARD_PNG)
                return 0;
            struct atom_name type = name_of(conn, reader->type);
            if (clipboard_type_rank(format, type.text) < CLIPBOARD_NO_RANK)
                return decode(type.text, reader->data, err);
        }
    }
    reader->data->size = 0;
    return x11_client_check(reader->client, err);
}

int selection_read(struct x11_client *client, enum selection selection,
                   struct clipboard_content *out, struct error *err)
{
    struct selection_reader reader = {.client = client,
                                      .window = x11_client_create_window(client),
                                      .selection = selection_atom(client, selection),
                                      .deadline_us = clock_now_us() + WHOLE_TIMEOUT_S * US_PER_S,
                                      .patience_us = clipboard_patience_us(CLIPBOARD_TEXT),
                                      .data = &out->data};
    int status = fetch_format(&reader, out->format, err);
    xcb_destroy_window(client->conn.xcb, reader.window);
    return status;
}
