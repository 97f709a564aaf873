/* The seat of an X display, through XTEST. */
#include <stdlib.h>
#include <xkbcommon/xkbcommon-keysyms.h>

#include "capture/x11/windows.h"
#include "input/x11/keyboard.h"
#include "input/x11/manager.h"
#include "input/x11/pointer.h"
#include "input/x11/randr.h"
#include "input/x11/selection.h"
#include "input/x11/windows.h"

#define RETRY_US (500 * US_PER_MS)

struct x11_seat {
    struct seat seat;
    struct x11_client client;
    struct x11_programs programs;
    struct x11_keyboard keyboard;
    struct x11_pointer pointer;
    struct selection_owner owner;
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
    selection_owner_observe(&x11->owner, event);
    programs_observe(&x11->programs, event);
}

static int connect_to_display(struct x11_seat *x11, struct error *err)
{
    x11->has_tried_to_connect = true;
    int status = x11_client_open(&x11->client, err);
    if (status == 0) {
        selection_owner_connect(&x11->owner);
        keyboard_connect(&x11->keyboard);
    }
    return status;
}

static bool drop_lost_connection(struct x11_seat *x11)
{
    struct x11_connection *conn = &x11->client.conn;
    if (!conn->xcb || !x11_is_lost(conn))
        return false;
    programs_stop_asking(&x11->programs);
    x11->programs = (struct x11_programs){&x11->client};
    x11->pointer = (struct x11_pointer){.client = &x11->client};
    selection_owner_free(&x11->owner);
    x11_connection_close(conn);
    x11->has_tried_to_connect = false;
    clipboard_note_change(x11->client.options->clipboard, true);
    return true;
}

static int x11_begin(struct seat *seat, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    struct x11_connection *conn = &x11->client.conn;
    x11->client.target = x11->keyboard.target = XCB_NONE;
    if (conn->xcb) {
        x11_has_recovered(conn);
        if (!conn->silent)
            x11_client_sync(&x11->client);
    }
    drop_lost_connection(x11);
    return conn->xcb ? x11_client_check(&x11->client, err) : connect_to_display(x11, err);
}

static int x11_commit(struct seat *seat, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    keyboard_save(&x11->keyboard);
    if (x11->client.conn.xcb)
        x11_client_sync(&x11->client);
    int status = x11_client_check(&x11->client, err);
    if (status == 0)
        x11->keyboard.keys_taken_us = earlier_us(x11->keyboard.keys_taken_us, clock_now_us());
    /* A click is not given while the window manager holds it, as openbox may until its next event.
     */
    if (status == 0 && !x11_pointer_is_pressed(&x11->pointer))
        status = x11_pointer_await_manager(&x11->pointer, err);
    return status;
}

/* A held character's Shift is no part of a click. */
static void restore_modifiers(struct x11_seat *x11)
{
    modifiers_restore(&x11->keyboard.modifiers, &x11->client);
}

static int x11_move(struct seat *seat, int x, int y, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    restore_modifiers(x11);
    int status = x11_pointer_await_manager(&x11->pointer, err);
    if (status == 0)
        x11_client_fake_input(&x11->client, XCB_MOTION_NOTIFY, 0, x, y);
    return status;
}

static int x11_button(struct seat *seat, enum button button, bool down, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    int status = 0;
    restore_modifiers(x11);
    if (!down) {
        x11_pointer_release(&x11->pointer, button);
    } else if ((status = x11_client_check(&x11->client, err)) == 0 &&
               (status = x11_pointer_await_manager(&x11->pointer, err)) == 0) {
        if (button == BUTTON_MIDDLE)
            selection_before_paste(&x11->owner, true);
        x11->pressed_window = window_under_pointer(&x11->client.conn);
        status = x11_pointer_press(&x11->pointer, button, err);
    }
    keyboard_save(&x11->keyboard);
    return status;
}

static int x11_scroll(struct seat *seat, int dx, int dy, struct error *err)
{
    restore_modifiers(x11_of(seat));
    return x11_pointer_scroll(&x11_of(seat)->pointer, dx, dy, err);
}

static int x11_press(struct seat *seat, uint32_t keysym, enum key_mode mode, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    int status = x11_pointer_await_manager(&x11->pointer, err);
    if (status == 0 && keysym == XKB_KEY_Insert)
        selection_before_paste(&x11->owner, false);
    return status < 0 ? status : keyboard_press(&x11->keyboard, keysym, mode, err);
}

static int x11_release(struct seat *seat, uint32_t keysym, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    int status = x11_is_up(&x11->client.conn) ? x11_pointer_await_manager(&x11->pointer, err) : 0;
    keyboard_release(&x11->keyboard, keysym);
    return status;
}

static int x11_type(struct seat *seat, const uint32_t *keysyms, size_t count, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    int status = x11_pointer_await_manager(&x11->pointer, err);
    return status < 0 ? status : keyboard_type(&x11->keyboard, keysyms, count, &seat->typed, err);
}

static void x11_await_drop(struct seat *seat)
{
    await_end_of_drag(&x11_of(seat)->client);
}

static int x11_await_programs(struct seat *seat, int64_t until_us, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    struct x11_client *client = &x11->client;
    int status = x11_client_check(client, err);
    if (status < 0 || (status = x11_pointer_await_manager_until(&x11->pointer, until_us, err)) < 0)
        return status;
    xcb_window_t other = x11_pointer_is_pressed(&x11->pointer) ? x11->pressed_window
                                                               : window_with_focus(&client->conn);
    return programs_await_pointed(&x11->programs, other, until_us, err);
}

static pid_t x11_pointed_process(struct seat *seat)
{
    return process_under_pointer(&x11_of(seat)->client.conn);
}

static int x11_focus(struct seat *seat, uint32_t window, enum device device, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    x11->client.target = window;
    x11->keyboard.target = device == DEVICE_KEYBOARD ? window : XCB_NONE;
    if (device != DEVICE_KEYBOARD && x11_pointer_is_pressed(&x11->pointer))
        return 0;
    int status = x11_pointer_await_manager(&x11->pointer, err);
    return status < 0 ? status : window_focus(&x11->client, window, device, err);
}

static int x11_read_selection(struct seat *seat, enum selection selection,
                              struct clipboard_content *out, struct error *err)
{
    return selection_read(&x11_of(seat)->client, selection, out, err);
}

static int x11_write_selection(struct seat *seat, enum selection selection,
                               const struct clipboard_content *content, struct error *err)
{
    return selection_write(&x11_of(seat)->owner, selection, content, err);
}

static int x11_offer_primary(struct seat *seat, const struct clipboard_content *content,
                             struct error *err)
{
    return selection_offer_primary(&x11_of(seat)->owner, content, err);
}

static int x11_list_windows(struct seat *seat, struct bytes *out, struct error *err)
{
    struct x11_client *client = &x11_of(seat)->client;
    struct window_list list = {.includes_hidden = true};
    int status = x11_client_check(client, err);
    if (status == 0)
        status = window_list(&client->conn, XCB_NONE, &list, err);
    *out = list.windows;
    return x11_client_explain(client, status, err);
}

static int x11_change_window(struct seat *seat, const struct window *window,
                             enum window_change change, struct error *err)
{
    return manager_change(&x11_of(seat)->client, window, change, err);
}

static int x11_await_manager(struct seat *seat, const struct window *window, struct error *err)
{
    return manager_await(&x11_of(seat)->client, window, err);
}

static int x11_place_window(struct seat *seat, const struct window *window, struct rect place,
                            struct error *err)
{
    return manager_place(&x11_of(seat)->client, window, place, err);
}

/* The window manager then fits the maximised windows to the screen. */
static int x11_resize(struct seat *seat, int width, int height, struct error *err)
{
    struct x11_client *client = &x11_of(seat)->client;
    int status = x11_client_check(client, err);
    if (status == 0)
        status = randr_resize(&client->conn, width, height, err);
    if (status == 0)
        window_manager_sync(client, clock_now_us() + PROGRAM_TIMEOUT_US);
    return x11_client_explain(client, status, err);
}

static int x11_idle(struct seat *seat, int64_t until_us, struct error *err)
{
    struct x11_seat *x11 = x11_of(seat);
    struct x11_client *client = &x11->client;
    if (drop_lost_connection(x11))
        return x11_client_check(client, err);
    /* Keys that a dead server or a lost connection has left down must not wait for a task. */
    if (!x11->has_tried_to_connect && !*client->options->stopping)
        connect_to_display(x11, &(struct error){0});
    x11_has_recovered(&client->conn);
    keyboard_save(&x11->keyboard);
    int64_t due_us = keyboard_restore_when_unused(&x11->keyboard);
    if (client->conn.silent)
        due_us = clock_now_us() + RETRY_US;
    x11_client_idle(client, earlier_us(due_us, until_us));
    return 0;
}

static void x11_close(struct seat *seat)
{
    struct x11_seat *x11 = x11_of(seat);
    x11->client.is_closing = true;
    keyboard_close(&x11->keyboard);
    if (x11->client.conn.xcb)
        x11_client_sync(&x11->client);
    programs_stop_asking(&x11->programs);
    selection_owner_free(&x11->owner);
    x11_connection_close(&x11->client.conn);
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
    .await_programs = x11_await_programs,
    .focus = x11_focus,
    .offer_primary = x11_offer_primary,
    .pointed_process = x11_pointed_process,
    .list_windows = x11_list_windows,
    .change_window = x11_change_window,
    .await_manager = x11_await_manager,
    .place_window = x11_place_window,
    .resize = x11_resize,
};

int x11_seat_open(struct seat **out, const struct seat_options *options, struct error *err)
{
    struct x11_seat *x11 = calloc(1, sizeof *x11);
    if (!x11)
        return error_no_memory(err);
    x11->seat.ops = &x11_ops;
    x11->client = (struct x11_client){
        .options = options, .name = options->display->name, .observe = observe, .context = x11};
    x11->keyboard.client = x11->pointer.client = x11->owner.client = &x11->client;
    x11->programs.client = &x11->client;
    x11->keyboard.programs = &x11->programs;
    *out = &x11->seat;
    return 0;
}
