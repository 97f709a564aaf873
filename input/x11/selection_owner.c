#include "input/x11/selection.h"

#include <stdlib.h>

#define PIECE_BYTES (128 << 10) /* well within the longest request that any server takes */
#define MAX_MULTIPLE 256        /* conversions in one request */

xcb_atom_t selection_atom(const struct x11_client *client, enum selection selection)
{
    return selection == SELECTION_PRIMARY ? XCB_ATOM_PRIMARY : client->atoms[ATOM_CLIPBOARD];
}

static bool is_about_window(const xcb_generic_event_t *event, const void *window)
{
    return event_type(event) == XCB_PROPERTY_NOTIFY &&
           ((const xcb_property_notify_event_t *)event)->window == *(const xcb_window_t *)window;
}

xcb_timestamp_t server_time(struct x11_client *client)
{
    x11_client_set_property(client, client->window, client->atoms[ATOM_TILECAST], XCB_ATOM_STRING,
                            8, "", 0);
    xcb_property_notify_event_t *event = (void *)x11_client_await(
        client, clock_now_us() + X11_TIMEOUT_US, is_about_window, &client->window);
    xcb_timestamp_t time = event ? event->time : 0;
    free(event);
    return time;
}

int selection_owner_set_text(struct selection_owner *owner, enum selection selection,
                             const struct bytes *text, struct error *err)
{
    bytes_free(&owner->texts[selection]);
    return bytes_append(&owner->texts[selection], text->data, text->size, err);
}

void selection_owner_claim(struct selection_owner *owner, struct x11_client *client,
                           enum selection selection, xcb_timestamp_t time)
{
    owner->times[selection] = time;
    xcb_set_selection_owner(client->conn.xcb, client->window, selection_atom(client, selection),
                            time);
    x11_client_sync(client);
}

int selection_owner_write(struct selection_owner *owner, struct x11_client *client,
                          enum selection selection, const struct bytes *text, struct error *err)
{
    int status = selection_owner_set_text(owner, selection, text, err);
    if (status < 0)
        return status;
    selection_owner_claim(owner, client, selection, server_time(client));
    return x11_client_check(client, err);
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
    bytes_free(&transfer->text);
    transfer->window = XCB_NONE;
}

static bool send_text(struct selection_owner *owner, struct x11_client *client,
                      const xcb_selection_request_event_t *request, const struct bytes *text)
{
    bool is_any = request->target == client->atoms[ATOM_TEXT];
    struct transfer transfer = {.window = request->requestor,
                                .property = request->property,
                                .type = is_any ? client->atoms[ATOM_UTF8_STRING] : request->target};
    if (bytes_append(&transfer.text, text->data, text->size, &(struct error){0}) < 0)
        return false;
    if (transfer.type == XCB_ATOM_STRING)
        narrow_to_latin1(&transfer.text);
    if (transfer.text.size <= PIECE_BYTES) {
        x11_client_set_property(client, transfer.window, transfer.property, transfer.type, 8,
                                transfer.text.data, transfer.text.size);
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
                            32, &(uint32_t){(uint32_t)transfer.text.size}, 1);
    return true;
}

static bool convert(struct selection_owner *owner, struct x11_client *client,
                    const xcb_selection_request_event_t *request)
{
    const xcb_atom_t *atoms = client->atoms;
    const xcb_atom_t targets[] = {
        atoms[ATOM_TARGETS], atoms[ATOM_TIMESTAMP], atoms[ATOM_UTF8_STRING], atoms[ATOM_PLAIN_UTF8],
        atoms[ATOM_PLAIN],   atoms[ATOM_TEXT],      XCB_ATOM_STRING,         atoms[ATOM_MULTIPLE]};
    enum selection selection =
        request->selection == XCB_ATOM_PRIMARY ? SELECTION_PRIMARY : SELECTION_CLIPBOARD;
    bool known = false;
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        known |= request->target == targets[i];
    if (!known || request->target == atoms[ATOM_MULTIPLE] ||
        request->selection != selection_atom(client, selection))
        return false;
    if (request->target == atoms[ATOM_TARGETS])
        x11_client_set_property(client, request->requestor, request->property, XCB_ATOM_ATOM, 32,
                                targets, COUNT_OF(targets));
    else if (request->target == atoms[ATOM_TIMESTAMP])
        x11_client_set_property(client, request->requestor, request->property, XCB_ATOM_INTEGER, 32,
                                &owner->times[selection], 1);
    else
        return send_text(owner, client, request, &owner->texts[selection]);
    return true;
}

/* The property lists pairs of a target and a property. One that is refused loses its property. */
static bool convert_multiple(struct selection_owner *owner, struct x11_client *client,
                             const xcb_selection_request_event_t *request)
{
    struct x11_connection *conn = &client->conn;
    xcb_get_property_reply_t *list =
        x11_reply(conn, xcb_get_property(conn->xcb, false, request->requestor, request->property,
                                         XCB_GET_PROPERTY_TYPE_ANY, 0, 2 * MAX_MULTIPLE)
                            .sequence);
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
            (size_t)min_int((int)(transfer->text.size - transfer->sent_bytes), PIECE_BYTES);
        x11_client_set_property(client, transfer->window, transfer->property, transfer->type, 8,
                                transfer->text.data + transfer->sent_bytes, size);
        transfer->sent_bytes += size;
        if (size == 0)
            end_transfer(transfer);
    }
}

void selection_owner_observe(struct selection_owner *owner, struct x11_client *client,
                             const xcb_generic_event_t *event)
{
    if (event_type(event) == XCB_SELECTION_REQUEST)
        answer(owner, client, *(const xcb_selection_request_event_t *)event);
    else if (event_type(event) == XCB_PROPERTY_NOTIFY)
        send_next_piece(owner, client, (const xcb_property_notify_event_t *)event);
}

void selection_owner_free(struct selection_owner *owner)
{
    for (int i = 0; i < SELECTION_COUNT; i++)
        bytes_free(&owner->texts[i]);
    for (int i = 0; i < MAX_TRANSFERS; i++)
        end_transfer(&owner->transfers[i]);
    *owner = (struct selection_owner){0};
}
