/* The seat of an X display, through XTEST. */
#include <stdlib.h>
#include <xkbcommon/xkbcommon-keysyms.h>

#include "input/x11/focus.h"
#include "input/x11/keyboard.h"
#include "input/x11/offer.h"
#include "input/x11/paste.h"
#include "input/x11/pointer.h"
#include "input/x11/primary.h"
#include "input/x11/windows.h"

#define RETRY_US (500 * US_PER_MS)

struct x11_seat {
    struct seat seat;
    struct session session;
    struct programs programs;
    struct keyboard keyboard;
    struct x11_pointer pointer;
    struct offers offers;
    struct primary primary;
    xcb_window_t pressed_window; /* it gets the pointer's events while a button is down */
    bool has_tried_to_connect;
};

static struct x11_seat *x11_of(struct seat *seat)
{
    return (struct x11_seat *)seat;
}

static void observe(void *context, const xcb_generic_event_t *event)
{
    struct x11_seat *x11 = context;
    offers_observe(&x11->offers, &x11->session, event);
    primary_observe(&x11->primary, &x11->session, event);
    programs_observe(&x11->programs, &x11->session, event);
}

static int connect_to_display(struct x11_seat *x11, struct error *err)
{
    x11->has_tried_to_connect = true;
    int status = session_open(&x11->session, err);
    if (status == 0) {
        primary_connect(&x11->primary, &x11->session);
        keyboard_connect(&x11->keyboard);
    }
    return status;
}

static bool drop_lost_connection(struct x11_seat *x11)
{
    struct x11_connection *conn = &x11->session.conn;
    if (!conn->xcb || !x11_is_lost(conn))
        return false;
    programs_stop_asking(&x11->programs);
    x11->programs = (struct programs){0};
    x11->pointer = (struct x11_pointer){.session = &x11->session};
    offers_free(&x11->offers);
    x11_connection_close(conn);
    x11->has_tried_to_connect = false;
    return true;
}

static int x11_begin(struct seat *seat, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    struct x11_connection *conn = &x11->session.conn;
    x11->keyboard.target = XCB_NONE;
    if (conn->xcb) {
        x11_has_recovered(conn);
        if (!conn->silent)
            session_sync(&x11->session);
    }
    drop_lost_connection(x11);
    return conn->xcb ? session_check(&x11->session, err) : connect_to_display(x11, err);
}

static int x11_commit(struct seat *seat, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    keyboard_save(&x11->keyboard);
    if (x11->session.conn.xcb)
        session_sync(&x11->session);
    return session_check(&x11->session, err);
}

/* A held character's Shift is no part of a click. */
static void relax_modifiers(struct x11_seat *x11)
{
    modifiers_relax(&x11->keyboard.modifiers, &x11->session);
}

static int x11_move(struct seat *seat, int x, int y, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    relax_modifiers(x11);
    int status = x11_pointer_settle(&x11->pointer, err);
    if (status == 0)
        session_fake(&x11->session, XCB_MOTION_NOTIFY, 0, x, y);
    return status;
}

static int x11_button(struct seat *seat, enum button button, bool down, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    int status = 0;
    relax_modifiers(x11);
    if (!down) {
        x11_pointer_release(&x11->pointer, button);
    } else if ((status = session_check(&x11->session, err)) == 0) {
        if (button == BUTTON_MIDDLE)
            primary_before_middle_button(&x11->primary, &x11->offers, &x11->session);
        x11->pressed_window = window_under_pointer(&x11->session.conn);
        status = x11_pointer_press(&x11->pointer, button, err);
    }
    keyboard_save(&x11->keyboard);
    return status;
}

static int x11_scroll(struct seat *seat, int dx, int dy, struct error *err)
{
    relax_modifiers(x11_of(seat));
    return x11_pointer_scroll(&x11_of(seat)->pointer, dx, dy, err);
}

static int x11_press(struct seat *seat, uint32_t keysym, enum key_meaning meaning,
                     struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    int status = x11_pointer_settle(&x11->pointer, err);
    if (status == 0 && keysym == XKB_KEY_Insert)
        primary_before_insert_key(&x11->primary, &x11->offers, &x11->session);
    return status < 0 ? status : keyboard_press(&x11->keyboard, keysym, meaning, err);
}

static int x11_release(struct seat *seat, uint32_t keysym, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    int status = x11_is_up(&x11->session.conn) ? x11_pointer_settle(&x11->pointer, err) : 0;
    keyboard_release(&x11->keyboard, keysym);
    return status;
}

static int x11_type(struct seat *seat, const uint32_t *keysyms, size_t count, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    int status = x11_pointer_settle(&x11->pointer, err);
    return status < 0 ? status : keyboard_type(&x11->keyboard, keysyms, count, &seat->typed, err);
}

static void x11_await_drop(struct seat *seat)
{
    await_end_of_drag(&x11_of(seat)->session);
}

static int x11_catch_up(struct seat *seat, int64_t until_us, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    struct session *session = &x11->session;
    struct programs *programs = &x11->programs;
    int status = session_check(session, err);
    if (status < 0 || (status = x11_pointer_settle(&x11->pointer, err)) < 0)
        return status;
    bool is_dragging = x11_pointer_is_pressed(&x11->pointer);
    uint32_t set = programs_note(programs, session, window_under_pointer(&session->conn));
    set |= programs_note(programs, session,
                         is_dragging ? x11->pressed_window : window_with_focus(&session->conn));
    if (programs_await(programs, session, set & programs_taking_pings(programs), until_us))
        return 0;
    status = session_check(session, err);
    return status < 0 ? status
                      : error_set(err, FAULT_TIMEOUT, "a program has stopped taking its input");
}

static int x11_aim(struct seat *seat, uint32_t window, enum device device, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    x11->keyboard.target = device == DEVICE_KEYBOARD ? window : XCB_NONE;
    if (device != DEVICE_KEYBOARD && x11_pointer_is_pressed(&x11->pointer))
        return 0;
    int status = x11_pointer_settle(&x11->pointer, err);
    return status < 0 ? status : focus_aim(&x11->session, window, device, err);
}

static int x11_read_selection(struct seat *seat, enum selection selection, struct bytes *out,
                              struct error *err)
{
    struct session *session = &x11_of(seat)->session;
    return paste_read(session, selection_atom(session, selection), out, err);
}

static int x11_write_selection(struct seat *seat, enum selection selection,
                               const struct bytes *text, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    return offers_make(&x11->offers, &x11->session, selection, text, err);
}

static int x11_offer_primary(struct seat *seat, const struct bytes *text, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    return primary_offer(&x11->primary, &x11->offers, &x11->session, text, err);
}

static int x11_idle(struct seat *seat, int64_t until_us, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    struct session *session = &x11->session;
    if (drop_lost_connection(x11))
        return session_check(session, err);
    /* Keys that a dead server or a lost connection has left down must not wait for a task. */
    if (!x11->has_tried_to_connect && !*session->options->stopping)
        connect_to_display(x11, &(struct error){0});
    x11_has_recovered(&session->conn);
    keyboard_save(&x11->keyboard);
    int64_t due_us = keyboard_tidy(&x11->keyboard);
    if (session->conn.silent)
        due_us = clock_now_us() + RETRY_US;
    session_idle(session, earlier_us(due_us, until_us));
    return 0;
}

static void x11_close(struct seat *seat)
{
    struct x11_seat *x11 = x11_of(seat);
    x11->session.is_closing = true;
    keyboard_close(&x11->keyboard);
    if (x11->session.conn.xcb)
        session_sync(&x11->session);
    programs_stop_asking(&x11->programs);
    offers_free(&x11->offers);
    x11_connection_close(&x11->session.conn);
    free(x11);
}

static const struct seat_ops x11_ops = {
    .begin = x11_begin,
    .commit = x11_commit,
    .move = x11_move,
    .button = x11_button,
    .scroll = x11_scroll,
    .press = x11_press,
    .release = x11_release,
    .type = x11_type,
    .read_selection = x11_read_selection,
    .write_selection = x11_write_selection,
    .idle = x11_idle,
    .close = x11_close,
    .await_drop = x11_await_drop,
    .catch_up = x11_catch_up,
    .aim = x11_aim,
    .offer_primary = x11_offer_primary,
};

int x11_seat_open(struct seat **out, const struct seat_options *options, struct error *err)
{
    struct x11_seat *x11 = calloc(1, sizeof *x11);
    if (!x11)
        return error_no_memory(err);
    x11->seat.ops = &x11_ops;
    x11->session = (struct session){
        .options = options, .name = options->display->name, .observe = observe, .context = x11};
    x11->keyboard.session = x11->pointer.session = &x11->session;
    x11->keyboard.programs = &x11->programs;
    *out = &x11->seat;
    return 0;
}
