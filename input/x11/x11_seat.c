/* The seat of an X display, through XTEST. It connects when it is first needed. */
#include <stdlib.h>

#include "input/x11/keyboard.h"
#include "input/x11/offer.h"
#include "input/x11/paste.h"

#define COMMIT_PATIENCE_US (2 * US_PER_S)
#define RETRY_US (500 * US_PER_MS)

enum {
    WHEEL_UP = 4,
    WHEEL_DOWN,
    WHEEL_LEFT,
    WHEEL_RIGHT
};
static const uint8_t button_numbers[BUTTON_COUNT] = {0, 1, 2, 3, 8, 9};

struct x11_seat {
    struct seat seat;
    struct session session;
    struct keyboard keyboard;
    struct offers offers;
    bool clicked; /* since the last key */
};

static struct x11_seat *x11_of(struct seat *seat)
{
    return (struct x11_seat *)seat;
}

static void observe(void *context, const xcb_generic_event_t *event)
{
    struct x11_seat *x11 = context;
    offers_observe(&x11->offers, &x11->session, event);
    echo_observe(&x11->keyboard.echo, &x11->session, event);
}

static void replace_lost_connection(struct x11_seat *x11)
{
    struct link *link = &x11->session.link;
    if (!link->xcb || !link_is_lost(link))
        return;
    echo_close(&x11->keyboard.echo);
    offers_free(&x11->offers);
    link_close(link);
    x11->keyboard.posture = (struct posture){0};
    x11->keyboard.recall_us = 0;
    /* If only the connection has gone, X still has our keys down and our loans in its keymap. */
    if (!*x11->session.options->stopping)
        session_open(&x11->session, &(struct error){0});
}

static int x11_begin(struct seat *seat, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    struct link *link = &x11->session.link;
    if (link->xcb) {
        link_revive(link);
        if (!link->silent)
            session_sync(&x11->session);
    }
    replace_lost_connection(x11);
    return link->xcb ? session_check(&x11->session, err) : session_open(&x11->session, err);
}

static int x11_commit(struct seat *seat, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    keyboard_tidy(&x11->keyboard, COMMIT_PATIENCE_US);
    if (x11->session.link.xcb)
        session_sync(&x11->session);
    return session_check(&x11->session, err);
}

static void x11_move(struct seat *seat, int x, int y)
{
    struct x11_seat *x11 = x11_of(seat);
    keyboard_leave_program(&x11->keyboard);
    session_fake(&x11->session, XCB_MOTION_NOTIFY, 0, x, y);
}

static void x11_button(struct seat *seat, enum button button, bool down)
{
    struct x11_seat *x11 = x11_of(seat);
    keyboard_leave_program(&x11->keyboard);
    session_fake(&x11->session, down ? XCB_BUTTON_PRESS : XCB_BUTTON_RELEASE,
                 button_numbers[button], 0, 0);
    x11->clicked |= down;
}

static void turn_wheel(struct session *session, uint8_t button, int notches)
{
    for (int i = 0; i < notches && link_is_up(&session->link); i++) {
        session_fake(session, XCB_BUTTON_PRESS, button, 0, 0);
        session_fake(session, XCB_BUTTON_RELEASE, button, 0, 0);
    }
}

static void x11_scroll(struct seat *seat, int dx, int dy)
{
    struct x11_seat *x11 = x11_of(seat);
    keyboard_leave_program(&x11->keyboard);
    turn_wheel(&x11->session, dy < 0 ? WHEEL_UP : WHEEL_DOWN, abs(dy));
    turn_wheel(&x11->session, dx < 0 ? WHEEL_LEFT : WHEEL_RIGHT, abs(dx));
}

/* Keys that follow a click are meant for the window that it gives the focus to. */
static struct keyboard *keyboard_after_click(struct x11_seat *x11)
{
    if (x11->clicked && link_is_up(&x11->session.link))
        echo_await_window_manager(&x11->session);
    x11->clicked = false;
    return &x11->keyboard;
}

static int x11_press(struct seat *seat, uint32_t keysym, enum key_meaning meaning,
                     struct error *err)
{
    return keyboard_press(keyboard_after_click(x11_of(seat)), keysym, meaning, err);
}

static void x11_release(struct seat *seat, uint32_t keysym)
{
    keyboard_release(&x11_of(seat)->keyboard, keysym);
}

static int x11_type(struct seat *seat, const uint32_t *keysyms, size_t count, struct error *err)
{
    return keyboard_type(keyboard_after_click(x11_of(seat)), keysyms, count, err);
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

static void x11_idle(struct seat *seat, int64_t until_us)
{
    struct x11_seat *x11 = x11_of(seat);
    struct session *session = &x11->session;
    replace_lost_connection(x11);
    link_revive(&session->link);
    int64_t due_us = keyboard_tidy(&x11->keyboard, 0);
    if (session->link.silent)
        due_us = clock_now_us() + RETRY_US;
    session_idle(session, due_us < until_us ? due_us : until_us);
}

static void x11_close(struct seat *seat)
{
    struct x11_seat *x11 = x11_of(seat);
    keyboard_close(&x11->keyboard);
    if (x11->session.link.xcb)
        session_sync(&x11->session);
    offers_free(&x11->offers);
    link_close(&x11->session.link);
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
};

int x11_seat_open(struct seat **out, const struct seat_options *options, struct error *err)
{
    struct x11_seat *x11 = calloc(1, sizeof *x11);
    if (!x11)
        return error_no_memory(err);
    x11->seat.ops = &x11_ops;
    x11->session = (struct session){.options = options,
                                    .name = options->display ? options->display : getenv("DISPLAY"),
                                    .observe = observe,
                                    .context = x11};
    x11->keyboard.session = &x11->session;
    *out = &x11->seat;
    return 0;
}
