/* Drives a compositor through its virtual keyboard and pointer. */
#include <protocols/virtual-keyboard-unstable-v1.h>
#include <protocols/wlr-virtual-pointer-unstable-v1.h>
#include <stdlib.h>
#include <unistd.h>

#include "capture/cursor.h"
#include "capture/wayland/toplevels.h"
#include "input/wayland/wayland_seat.h"
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#define RETRY_US US_PER_S
/* A seat that had no keyboard or pointer tells its clients of ours, and they must ask for it. */
#define BINDING_US (200 * US_PER_MS)
#define STEPS_A_UNIT 256
#define UNITS_A_NOTCH 15

static void disconnect(struct wayland_seat *wayland)
{
    virtual_keyboard_close(&wayland->keyboard);
    data_control_close(&wayland->data_control);
    if (wayland->pointer)
        zwlr_virtual_pointer_v1_destroy(wayland->pointer);
    wayland->pointer = NULL;
    wayland->is_attached = false;
    compositor_disconnect(&wayland->client.compositor);
}

static uint32_t now_ms(void)
{
    return (uint32_t)(clock_now_us() / US_PER_MS);
}

/* wlroots lets go of a dead client's keys, but not of its buttons. So a file beside the
 * compositor's socket has a byte for each button, which is 1 while it is down. Its holder locks
 * that byte. */
static int open_held_buttons(const struct wayland_seat *wayland)
{
    struct sockaddr_un socket = wayland_socket(&wayland->client);
    const char *name = basename(socket.sun_path);
    char path[2 * sizeof socket.sun_path];
    snprintf(path, sizeof path, "%.*stilecast-buttons-%s", (int)(name - socket.sun_path),
             socket.sun_path, name);
    return *path == '/' ? open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600) : -1;
}

static void send_button(struct wayland_seat *wayland, enum button which, bool down)
{
    struct flock lock = {down ? F_RDLCK : F_UNLCK, SEEK_SET, which, 1};
    if (pwrite(wayland->held_buttons_fd, &(uint8_t){down}, 1, which) == 1)
        fcntl(wayland->held_buttons_fd, F_OFD_SETLK, &lock);
    zwlr_virtual_pointer_v1_button(wayland->pointer, now_ms(), (uint32_t)button_code(which), down);
    zwlr_virtual_pointer_v1_frame(wayland->pointer);
}

static void release_abandoned_buttons(struct wayland_seat *wayland)
{
    if (wayland->held_buttons_fd < 0)
        wayland->held_buttons_fd = open_held_buttons(wayland);
    for (enum button each = BUTTON_LEFT; each < BUTTON_COUNT && wayland->pointer; each++) {
        uint8_t down;
        struct flock lock = {F_WRLCK, SEEK_SET, each, 1};
        if (pread(wayland->held_buttons_fd, &down, 1, each) == 1 && down &&
            fcntl(wayland->held_buttons_fd, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK)
            send_button(wayland, each, false);
    }
}

static int attach(struct wayland_seat *wayland, struct error *err)
{
    struct compositor *compositor = &wayland->client.compositor;
    struct wl_seat *seat = compositor_bind(compositor, &wl_seat_interface, 1);
    void *keyboards = compositor_bind(compositor, &zwp_virtual_keyboard_manager_v1_interface, 1);
    void *pointers = compositor_bind(compositor, &zwlr_virtual_pointer_manager_v1_interface, 1);
    data_control_open(&wayland->data_control, &wayland->client, seat);
    if (pointers)
        wayland->pointer = zwlr_virtual_pointer_manager_v1_create_virtual_pointer(pointers, seat);
    release_abandoned_buttons(wayland);
    wayland->is_attached = true;
    wayland->attempted_us = clock_now_us();
    if (!keyboards || !seat)
        return 0;
    return virtual_keyboard_open(
        &wayland->keyboard, &wayland->client,
        zwp_virtual_keyboard_manager_v1_create_virtual_keyboard(keyboards, seat), err);
}

static int connect_and_sync(struct wayland_seat *wayland, struct error *err)
{
    struct compositor *compositor = &wayland->client.compositor;
    if (compositor->display && compositor_dispatch(compositor, err) < 0)
        disconnect(wayland);
    wayland->attempted_us = wayland->is_attached ? wayland->attempted_us : clock_now_us();
    int status = compositor->display
                     ? 0
                     : compositor_connect(compositor, wayland->client.options->display->name, err);
    if (status < 0 || (status = wayland_sync(&wayland->client, err)) < 0 || wayland->is_attached)
        return status;
    if ((status = attach(wayland, err)) < 0)
        disconnect(wayland);
    return status < 0 ? status : wayland_sync(&wayland->client, err);
}

static int begin(struct seat *seat, struct error *err)
{
    struct wayland_seat *wayland = (struct wayland_seat *)seat;
    int status = connect_and_sync(wayland, err);
    return status < 0 ? status
                      : wayland_pause(&wayland->client, wayland->attempted_us + BINDING_US, err);
}

static int commit(struct seat *seat, struct error *err)
{
    return wayland_sync_all((struct wayland_client *)seat, err);
}

static int report_missing(const struct wl_interface *interface, const char *what, struct error *err)
{
    return error_set(err, FAULT_UNSUPPORTED, "the compositor lacks %s, which %s needs",
                     interface->name, what);
}

static int pace_pointer(struct wayland_seat *wayland, struct error *err)
{
    return wayland->pointer
               ? wayland_pace(&wayland->client, err)
               : report_missing(&zwlr_virtual_pointer_manager_v1_interface, "the mouse", err);
}

static int move(struct seat *seat, int x, int y, struct error *err)
{
    struct wayland_seat *wayland = (struct wayland_seat *)seat;
    struct logical_monitor monitors[MONITORS_MAX];
    int status = pace_pointer(wayland, err);
    int count = outputs_as_monitors(&wayland->client.compositor.outputs, monitors, NULL);
    if (status < 0 || !count)
        return status;
    struct rect all = {0};
    for (int i = 0; i < count; i++)
        all = rect_union(all, monitors[i].logical);
    monitors_lay_out(monitors, count);
    double across, down;
    struct rect logical = monitors[monitors_locate(monitors, count, x, y, &across, &down)].logical;
    /* In two steps within the pixel: the first may only enter a window, and Xwayland would then
     * press at the place of an earlier motion. */
    for (uint32_t short_by = 2; short_by-- > 0;) {
        zwlr_virtual_pointer_v1_motion_absolute(
            wayland->pointer, now_ms(),
            (uint32_t)((logical.x - all.x + across) * STEPS_A_UNIT) - 4 * short_by,
            (uint32_t)((logical.y - all.y + down) * STEPS_A_UNIT),
            (uint32_t)all.width * STEPS_A_UNIT, (uint32_t)all.height * STEPS_A_UNIT);
        zwlr_virtual_pointer_v1_frame(wayland->pointer);
    }
    last_move_note(wayland->client.options->display->last_move, x, y);
    return 0;
}

static int button(struct seat *seat, enum button which, bool down, struct error *err)
{
    struct wayland_seat *wayland = (struct wayland_seat *)seat;
    int status = down ? pace_pointer(wayland, err) : 0;
    if (status == 0 && down && which == BUTTON_MIDDLE)
        status = data_control_claim_primary(&wayland->data_control, err);
    if (status == 0 && wayland->pointer)
        send_button(wayland, which, down);
    return status;
}

static void end_wheel_event(struct wayland_seat *wayland)
{
    zwlr_virtual_pointer_v1_axis_source(wayland->pointer, WL_POINTER_AXIS_SOURCE_WHEEL);
    zwlr_virtual_pointer_v1_frame(wayland->pointer);
}

static int turn_wheel(struct wayland_seat *wayland, uint32_t axis, int notches, struct error *err)
{
    int step = notches < 0 ? -1 : 1;
    bool nudges = notches && xwayland_has_pointer(&wayland->client);
    for (int way = -1; way <= 1 && nudges; way += 2) {
        zwlr_virtual_pointer_v1_axis(wayland->pointer, now_ms(), axis,
                                     wl_fixed_from_double(way * step * WHEEL_NUDGE));
        end_wheel_event(wayland);
    }
    for (int i = 0; i < abs(notches); i++) {
        int status = wayland_pace_notch(&wayland->client, (size_t)i, err);
        if (status < 0)
            return status;
        zwlr_virtual_pointer_v1_axis_discrete(wayland->pointer, now_ms(), axis,
                                              wl_fixed_from_int(step * UNITS_A_NOTCH), step);
        end_wheel_event(wayland);
    }
    return 0;
}

static int scroll(struct seat *seat, int dx, int dy, struct error *err)
{
    struct wayland_seat *wayland = (struct wayland_seat *)seat;
    int status = pace_pointer(wayland, err);
    if (status == 0)
        status = turn_wheel(wayland, WL_POINTER_AXIS_VERTICAL_SCROLL, dy, err);
    return status < 0 ? status : turn_wheel(wayland, WL_POINTER_AXIS_HORIZONTAL_SCROLL, dx, err);
}

static int check_keyboard(const struct wayland_seat *wayland, struct error *err)
{
    return wayland->keyboard.device
               ? 0
               : report_missing(&zwp_virtual_keyboard_manager_v1_interface, "typing", err);
}

static int press(struct seat *seat, uint32_t keysym, enum key_mode mode, struct error *err)
{
    struct wayland_seat *wayland = (struct wayland_seat *)seat;
    int status = check_keyboard(wayland, err);
    if (status == 0 && keysym == XKB_KEY_Insert && virtual_keyboard_holds_shift(&wayland->keyboard))
        status = data_control_claim_primary(&wayland->data_control, err);
    return status < 0 ? status : virtual_keyboard_press(&wayland->keyboard, keysym, mode, err);
}

static int type(struct seat *seat, const uint32_t *keysyms, size_t count, struct error *err)
{
    struct wayland_seat *wayland = (struct wayland_seat *)seat;
    int status = check_keyboard(wayland, err);
    return status < 0 ? status : virtual_keyboard_type(&wayland->keyboard, keysyms, count, err);
}

static int list_windows(struct seat *seat, struct bytes *out, struct error *err)
{
    return toplevels_list(((struct wayland_client *)seat)->options->display->toplevels, out, err);
}

static int change_window(struct seat *seat, const struct window *window, enum window_change change,
                         struct error *err)
{
    static const enum toplevel_request requests[] = {[WINDOW_FOCUS] = TOPLEVEL_ACTIVATE,
                                                     [WINDOW_MINIMISE] = TOPLEVEL_MINIMISE,
                                                     [WINDOW_MAXIMISE] = TOPLEVEL_MAXIMISE,
                                                     [WINDOW_RESTORE] = TOPLEVEL_RESTORE,
                                                     [WINDOW_CLOSE] = TOPLEVEL_CLOSE};
    struct wayland_client *client = (struct wayland_client *)seat;
    int status =
        toplevels_request(client->options->display->toplevels, window->id, requests[change], err);
    return status < 0 ? status : wayland_sync(client, err);
}

/* The devices are made as early as can be, so that the first key need not wait. */
static int idle(struct seat *seat, int64_t until_us, struct error *err)
{
    struct wayland_seat *wayland = (struct wayland_seat *)seat;
    if (!wayland->is_attached && clock_now_us() >= wayland->attempted_us + RETRY_US)
        connect_and_sync(wayland, err);
    if (data_control_claim_due_us(&wayland->data_control) <= clock_now_us())
        data_control_claim_primary(&wayland->data_control, err);
    until_us = earlier_us(until_us, data_control_claim_due_us(&wayland->data_control));
    if (!wayland->is_attached)
        until_us = earlier_us(until_us, wayland->attempted_us + RETRY_US);
    if (wayland_poll(&wayland->client, until_us, wayland->client.options->wake_fd, -1, err) !=
        FAULT_OFFLINE)
        return 0;
    disconnect(wayland);
    return FAULT_OFFLINE;
}

static void close_seat(struct seat *seat)
{
    struct wayland_seat *wayland = (struct wayland_seat *)seat;
    if (wayland->is_attached)
        wayland_sync(&wayland->client, &(struct error){0});
    disconnect(wayland);
    wayland_client_free(&wayland->client);
    if (wayland->held_buttons_fd >= 0)
        close(wayland->held_buttons_fd);
    free(wayland);
}

int wayland_seat_open(struct seat **out, const struct seat_options *options, struct error *err)
{
    static const struct seat_ops ops = {begin,
                                        commit,
                                        move,
                                        button,
                                        scroll,
                                        press,
                                        virtual_keyboard_release,
                                        type,
                                        data_control_read,
                                        data_control_write,
                                        idle,
                                        close_seat,
                                        xwayland_await_drop,
                                        wayland_await_programs,
                                        xwayland_pointed_process,
                                        .offer_primary = data_control_offer_primary,
                                        .list_windows = list_windows,
                                        .change_window = change_window};
    struct wayland_seat *wayland = calloc(1, sizeof *wayland);
    if (!wayland)
        return error_no_memory(err);
    wayland->client.seat.ops = &ops;
    wayland->held_buttons_fd = -1;
    wayland->client.options = options;
    *out = &wayland->client.seat;
    return 0;
}
