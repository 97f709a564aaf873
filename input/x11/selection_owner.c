#include "input/x11/selection.h"

#include <stdlib.h>
#include <xcb/xfixes.h>

#include "input/x11/windows.h"

#define PIECE_BYTES (128 << 10) /* well within the longest request that any server takes */
#define MAX_MULTIPLE 256        /* conversions in one request */
#define MAX_OWN_TARGETS 8
/* In WM_NORMAL_HINTS. */
#define HINT_HAS_INCREMENTS (1 << 6)
#define HINT_WIDTH_INCREMENT 9

static bool is_about_window(const xcb_generic_event_t *event, const void *window)
{
    return event_type(event) == XCB_PROPERTY_NOTIFY &&
           ((const xcb_property_notify_event_t *)event)->window == *(const xcb_window_t *)window;
}

/* The server tells its time only in events. 0 if it does not. */
static xcb_timestamp_t server_time(struct x11_client *client)
{
    x11_client_set_property(client, client->window, client->atoms[ATOM_TILECAST], XCB_ATOM_STRING,
                            8, "", 0);
    xcb_property_notify_event_t *event = (void *)x11_client_await(
        client, clock_now_us() + X11_TIMEOUT_US, is_about_window, &client->window);
    xcb_timestamp_t time = event ? event->time : 0;
    free(event);
    return time;
}

void selection_owner_connect(struct selection_owner *owner)
{
    struct x11_client *client = owner->client;
    const uint32_t claims = XCB_XFIXES_SELECTION_EVENT_MASK_SET_SELECTION_OWNER;
    const uint32_t exits = XCB_XFIXES_SELECTION_EVENT_MASK_SELECTION_WINDOW_DESTROY |
                           XCB_XFIXES_SELECTION_EVENT_MASK_SELECTION_CLIENT_CLOSE;
    if (client->conn.has.xfixes) {
        xcb_connection_t *xcb = client->conn.xcb;
        xcb_xfixes_select_selection_input(xcb, client->window, XCB_ATOM_PRIMARY, claims);
        xcb_xfixes_select_selection_input(xcb, client->window, client->atoms[ATOM_CLIPBOARD],
                                          claims | exits);
    }
    owner->primary_changed_time = server_time(client);
}

/* X ignores the claim if another was made later than `time`. */
static void claim(struct selection_owner *owner, enum selection selection, xcb_timestamp_t time)
{
    struct x11_client *client = owner->client;
    owner->times[selection] = time;
    xcb_set_selection_owner(client->conn.xcb, client->window, selection_atom(client, selection),
                            time);
    x11_client_sync(client);
}

int selection_write(struct selection_owner *owner, enum selection selection,
                    const struct clipboard_content *content, struct error *err)
{
    int status = clipboard_copy(&owner->contents[selection], content, err);
    if (status < 0)
        return status;
    claim(owner, selection, server_time(owner->client));
    return x11_client_check(owner->client, err);
}

int selection_offer_primary(struct selection_owner *owner, const struct clipboard_content *content,
                            struct error *err)
{
    struct x11_client *client = owner->client;
    int status = clipboard_copy(&owner->contents[SELECTION_PRIMARY], content, err);
    if (status < 0)
        return status;
    owner->primary_offered_time = server_time(client);
    /* With the earliest time that X accepts, so that a program which has yet to read the keys that
     * select its text still wins. */
    xcb_window_t window = window_with_selection(&client->conn, XCB_ATOM_PRIMARY);
    if (!window || window == client->window)
        claim(owner, SELECTION_PRIMARY, owner->primary_changed_time);
    return x11_client_check(client, err);
}

static bool is_shift_down(struct x11_connection *conn)
{
    xcb_query_pointer_reply_t *reply = X11_ASK(conn, query_pointer, conn->screen->root);
    bool is_down = reply && reply->mask & XCB_MOD_MASK_SHIFT;
    free(reply);
    return is_down;
}

/* A terminal asks to be resized by whole characters. */
static bool is_in_terminal(struct x11_connection *conn, xcb_window_t window)
{
    bool found = false;
    for (; window && !found; window = window_parent(conn, window)) {
        xcb_get_property_reply_t *reply =
            X11_ASK(conn, get_property, false, window, XCB_ATOM_WM_NORMAL_HINTS,
                    XCB_ATOM_WM_SIZE_HINTS, 0, HINT_WIDTH_INCREMENT + 1);
        if (reply && reply->format == 32 && reply->value_len > HINT_WIDTH_INCREMENT) {
            const uint32_t *hints = xcb_get_property_value(reply);
            found = hints[0] & HINT_HAS_INCREMENTS && hints[HINT_WIDTH_INCREMENT] > 1;
        }
        free(reply);
    }
    return found;
}

/* Shift+Insert pastes the primary selection in a terminal, and the clipboard elsewhere. GTK, Tk and
 * Swing unselect their text when they lose the primary one, and would then replace nothing. */
static bool should_claim_for_insert(struct x11_client *client)
{
    struct x11_connection *conn = &client->conn;
    xcb_window_t focus = window_with_focus(conn);
    bool has_selection = window_owner(client, focus) ==
                         window_owner(client, window_with_selection(conn, XCB_ATOM_PRIMARY));
    return is_shift_down(conn) && (!has_selection || is_in_terminal(conn, focus));
}

void selection_before_paste(struct selection_owner *owner, bool is_middle_button)
{
    if (!owner->primary_offered_time || !x11_is_up(&owner->client->conn) ||
        !(is_middle_button || should_claim_for_insert(owner->client)))
        return;
    /* Events that come with the time may show that our text is out of date. */
    xcb_timestamp_t now = server_time(owner->client);
    if (owner->primary_offered_time)
        claim(owner, SELECTION_PRIMARY, now);
}

/* In place. What Latin-1 lacks becomes "?". */
static void narrow_to_latin1(struct bytes *text)
{
    size_t size = 0;
    for (size_t i = 0; i < text->size; i++) {
        uint8_t byte = text->data[i];
        if (byte < 0x80)
            text->data[size++] = byte;
        else if (byte >= 0xc4)
            text->data[size++] = '?';
        else if (byte >= 0xc0 && i + 1 < text->size)
            text->data[size++] = (uint8_t)(byte << 6 | (text->data[i + 1] & 0x3f));
    }
    text->size = size;
}

static void end_transfer(struct transfer *transfer)
{
    bytes_free(&transfer->data);
    transfer->window = XCB_NONE;
}

static bool send_data(struct selection_owner *owner, struct x11_client *client,
                      const xcb_selection_request_event_t *request, const struct bytes *data)
{
    bool is_any = request->target == client->atoms[ATOM_TEXT];
    struct transfer transfer = {.window = request->requestor,
                                .property = request->property,
                                .type = is_any ? client->atoms[ATOM_UTF8_STRING] : request->target};
    if (bytes_append(&transfer.data, data->data, data->size, &(struct error){0}) < 0)
        return false;
    if (transfer.type == XCB_ATOM_STRING)
        narrow_to_latin1(&transfer.data);
    if (transfer.data.size <= PIECE_BYTES) {
        x11_client_set_property(client, transfer.window, transfer.property, transfer.type, 8,
                                transfer.data.data, transfer.data.size);
        end_transfer(&transfer);
        return true;
    }
    for (int i = 0; i < MAX_TRANSFERS; i++) { /* one that the program gave up on */
        struct transfer *other = &owner->transfers[i];
        if (other->window == transfer.window && other->property == transfer.property)
            end_transfer(other);
    }
    struct transfer *place = &owner->transfers[owner->transfer_count++ % MAX_TRANSFERS];
    end_transfer(place);
    *place = transfer;
    xcb_change_window_attributes(client->conn.xcb, transfer.window, XCB_CW_EVENT_MASK,
                                 &(uint32_t){XCB_EVENT_MASK_PROPERTY_CHANGE});
    x11_client_set_property(client, transfer.window, transfer.property, client->atoms[ATOM_INCR],
                            32, &(uint32_t){(uint32_t)transfer.data.size}, 1);
    return true;
}

static size_t list_targets(const xcb_atom_t *atoms, enum clipboard_format format,
                           xcb_atom_t out[MAX_OWN_TARGETS])
{
    const xcb_atom_t all[CLIPBOARD_FORMAT_COUNT][MAX_OWN_TARGETS] = {
        [CLIPBOARD_TEXT] = {atoms[ATOM_UTF8_STRING], atoms[ATOM_PLAIN_UTF8], atoms[ATOM_PLAIN],
                            atoms[ATOM_TEXT], XCB_ATOM_STRING},
        [CLIPBOARD_PNG] = {atoms[ATOM_PNG]}};
    size_t count = 0;
    out[count++] = atoms[ATOM_TARGETS];
    out[count++] = atoms[ATOM_TIMESTAMP];
    for (const xcb_atom_t *type = all[format]; *type; type++)
        out[count++] = *type;
    out[count++] = atoms[ATOM_MULTIPLE];
    return count;
}

static bool convert(struct selection_owner *owner, struct x11_client *client,
                    const xcb_selection_request_event_t *request)
{
    const xcb_atom_t *atoms = client->atoms;
    enum selection selection =
        request->selection == XCB_ATOM_PRIMARY ? SELECTION_PRIMARY : SELECTION_CLIPBOARD;
    const struct clipboard_content *content = &owner->contents[selection];
    xcb_atom_t targets[MAX_OWN_TARGETS];
    size_t count = list_targets(atoms, content->format, targets);
    bool known = false;
    for (size_t i = 0; i < count; i++)
        known |= request->target == targets[i];
    if (!known || request->target == atoms[ATOM_MULTIPLE] ||
        request->selection != selection_atom(client, selection))
        return false;
    if (request->target == atoms[ATOM_TARGETS])
        x11_client_set_property(client, request->requestor, request->property, XCB_ATOM_ATOM, 32,
                                targets, count);
    else if (request->target == atoms[ATOM_TIMESTAMP])
        x11_client_set_property(client, request->requestor, request->property, XCB_ATOM_INTEGER, 32,
                                &owner->times[selection], 1);
    else
        return send_data(owner, client, request, &content->data);
    return true;
}

/* The property lists pairs of a target and a property. One that is refused loses its property. */
static bool convert_multiple(struct selection_owner *owner, struct x11_client *client,
                             const xcb_selection_request_event_t *request)
{
    struct x11_connection *conn = &client->conn;
    xcb_get_property_reply_t *list =
        X11_ASK(conn, get_property, false, request->requestor, request->property,
                XCB_GET_PROPERTY_TYPE_ANY, 0, 2 * MAX_MULTIPLE);
    bool is_valid = list && list->format == 32 && list->bytes_after == 0;
    if (is_valid) {
        xcb_atom_t *pairs = xcb_get_property_value(list);
        for (uint32_t i = 0; i + 1 < list->value_len; i += 2) {
            xcb_selection_request_event_t part = *request;
            part.target = pairs[i];
            part.property = pairs[i + 1];
            if (!part.property || !convert(owner, client, &part))
                pairs[i + 1] = XCB_NONE;
        }
        x11_client_set_property(client, request->requestor, request->property, list->type, 32,
                                pairs, list->value_len);
    }
    free(list);
    return is_valid;
}

static void answer(struct selection_owner *owner, struct x11_client *client,
                   xcb_selection_request_event_t request)
{
    if (!request.property) /* as the oldest programs ask */
        request.property = request.target;
    bool converted = request.target == client->atoms[ATOM_MULTIPLE]
                         ? convert_multiple(owner, client, &request)
                         : convert(owner, client, &request);
    xcb_selection_notify_event_t notice = {.response_type = XCB_SELECTION_NOTIFY,
                                           .time = request.time,
                                           .requestor = request.requestor,
                                           .selection = request.selection,
                                           .target = request.target,
                                           .property = converted ? request.property : XCB_NONE};
    x11_client_send_event(client, request.requestor, &notice, sizeof notice);
}

/* The program deletes each piece to ask for the next. An empty one is the last. */
static void send_next_piece(struct selection_owner *owner, struct x11_client *client,
                            const xcb_property_notify_event_t *event)
{
    for (int i = 0; i < MAX_TRANSFERS && event->state == XCB_PROPERTY_DELETE; i++) {
        struct transfer *transfer = &owner->transfers[i];
        if (transfer->window != event->window || transfer->property != event->atom)
            continue;
        size_t size =
            (size_t)min_int((int)(transfer->data.size - transfer->sent_bytes), PIECE_BYTES);
        x11_client_set_property(client, transfer->window, transfer->property, transfer->type, 8,
                                transfer->data.data + transfer->sent_bytes, size);
        transfer->sent_bytes += size;
        if (size == 0)
            end_transfer(transfer);
    }
}

static void note_change(struct selection_owner *owner,
                        const xcb_xfixes_selection_notify_event_t *change)
{
    if (change->selection != XCB_ATOM_PRIMARY) {
        if (change->owner != owner->client->window)
            clipboard_note_change(owner->client->options->clipboard, !change->owner);
        return;
    }
    owner->primary_changed_time = change->selection_timestamp;
    bool is_later = (int32_t)(change->selection_timestamp - owner->primary_offered_time) > 0;
    if (is_later && change->owner && change->owner != owner->client->window)
        owner->primary_offered_time = 0;
}

void selection_owner_observe(struct selection_owner *owner, const xcb_generic_event_t *event)
{
    const struct x11_extensions *has = &owner->client->conn.has;
    if (event_type(event) == XCB_SELECTION_REQUEST)
        answer(owner, owner->client, *(const xcb_selection_request_event_t *)event);
    else if (event_type(event) == XCB_PROPERTY_NOTIFY)
        send_next_piece(owner, owner->client, (const void *)event);
    else if (has->xfixes &&
             event_type(event) == has->first_xfixes_event + XCB_XFIXES_SELECTION_NOTIFY)
        note_change(owner, (const void *)event);
}

void selection_owner_free(struct selection_owner *owner)
{
    for (int i = 0; i < SELECTION_COUNT; i++)
        bytes_free(&owner->contents[i].data);
    for (int i = 0; i < MAX_TRANSFERS; i++)
        end_transfer(&owner->transfers[i]);
    *owner = (struct selection_owner){owner->client};
}
