/* Drives a compositor through its virtual keyboard and pointer. */
#include <protocols/virtual-keyboard-unstable-v1.h>
#include <protocols/wlr-virtual-pointer-unstable-v1.h>
#include <stdlib.h>
#include <unistd.h>

#include "capture/cursor.h"
#include "input/wayland/data_control.h"
#include "input/wayland/held_buttons.h"
#include "input/wayland/keyboard.h"

#define RETRY_US US_PER_S
/* A seat that had no keyboard or pointer tells its clients of ours, and they must ask for it. */
#define BINDING_US (200 * US_PER_MS)
#define STEPS_A_UNIT 256
#define UNITS_A_NOTCH 15

struct wayland_seat {
    struct seat seat;
    struct line line;
    int64_t attempted_us;
    bool is_attached;
    struct virtual_keyboard keyboard;
    struct zwlr_virtual_pointer_v1 *pointer;
    int held_buttons_fd;
    struct data_control data_control;
};

static void hang_up(struct wayland_seat *own)
{
    virtual_keyboard_close(&own->keyboard);
    data_control_close(&own->data_control);
    if (own->pointer)
        zwlr_virtual_pointer_v1_destroy(own->pointer);
    own->pointer = NULL;
    own->is_attached = false;
    compositor_disconnect(&own->line.compositor);
}

static uint32_t now_ms(void)
{
    return (uint32_t)(clock_now_us() / US_PER_MS);
}

static void send_button(struct wayland_seat *own, enum button which, bool down)
{
    held_buttons_note(own->held_buttons_fd, which, down);
    zwlr_virtual_pointer_v1_button(own->pointer, now_ms(), (uint32_t)button_code(which), down);
    zwlr_virtual_pointer_v1_frame(own->pointer);
}

static void release_abandoned_buttons(struct wayland_seat *own)
{
    if (own->held_buttons_fd < 0)
        own->held_buttons_fd = held_buttons_open(own->line.options->display->name);
    for (enum button each = BUTTON_LEFT; each < BUTTON_COUNT && own->pointer; each++) {
        if (held_buttons_is_abandoned(own->held_buttons_fd, each))
            send_button(own, each, false);
    }
}

static int attach(struct wayland_seat *own, struct error *err)
{
    struct compositor *compositor = &own->line.compositor;
    struct wl_seat *seat = compositor_bind(compositor, &wl_seat_interface, 1);
    void *keyboards = compositor_bind(compositor, &zwp_virtual_keyboard_manager_v1_interface, 1);
    void *pointers = compositor_bind(compositor, &zwlr_virtual_pointer_manager_v1_interface, 1);
    data_control_open(&own->data_control, &own->line, seat);
    if (pointers)
        own->pointer = zwlr_virtual_pointer_manager_v1_create_virtual_pointer(pointers, seat);
    release_abandoned_buttons(own);
    own->is_attached = true;
    own->attempted_us = clock_now_us();
    if (!keyboards || !seat)
        return 0;
    return virtual_keyboard_open(
        &own->keyboard, &own->line,
        zwp_virtual_keyboard_manager_v1_create_virtual_keyboard(keyboards, seat), err);
}

static int connect_and_sync(struct wayland_seat *own, struct error *err)
{
    struct compositor *compositor = &own->line.compositor;
    if (compositor->display && compositor_dispatch(compositor, err) < 0)
        hang_up(own);
    own->attempted_us = own->is_attached ? own->attempted_us : clock_now_us();
    int status = compositor->display
                     ? 0
                     : compositor_connect(compositor, own->line.options->display->name, err);
    if (status < 0 || (status = line_sync(&own->line, err)) < 0 || own->is_attached)
        return status;
    if ((status = attach(own, err)) < 0)
        hang_up(own);
    return status < 0 ? status : line_sync(&own->line, err);
}

static int begin(struct seat *seat, struct error *err)
{
    struct wayland_seat *own = (struct wayland_seat *)seat;
    int status = connect_and_sync(own, err);
    return status < 0 ? status : line_pause(&own->line, own->attempted_us + BINDING_US, err);
}

static int commit(struct seat *seat, struct error *err)
{
    struct wayland_seat *own = (struct wayland_seat *)seat;
    int status = line_sync(&own->line, err);
    return status < 0 ? status : line_sync_xwayland(&own->line, err);
}

static int lack(const struct wl_interface *interface, const char *what, struct error *err)
{
    return error_set(err, FAULT_UNSUPPORTED, "the compositor lacks %s, which %s needs",
                     interface->name, what);
}

static int pace_pointer(struct wayland_seat *own, struct error *err)
{
    return own->pointer ? line_pace(&own->line, err)
                        : lack(&zwlr_virtual_pointer_manager_v1_interface, "the mouse", err);
}

static int move(struct seat *seat, int x, int y, struct error *err)
{
    struct wayland_seat *own = (struct wayland_seat *)seat;
    struct logical_monitor monitors[MONITORS_MAX];
    int status = pace_pointer(own, err);
    int count = outputs_as_monitors(&own->line.compositor.outputs, monitors, NULL);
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
            own->pointer, now_ms(),
            (uint32_t)((logical.x - all.x + across) * STEPS_A_UNIT) - 4 * short_by,
            (uint32_t)((logical.y - all.y + down) * STEPS_A_UNIT),
            (uint32_t)all.width * STEPS_A_UNIT, (uint32_t)all.height * STEPS_A_UNIT);
        zwlr_virtual_pointer_v1_frame(own->pointer);
    }
    last_move_note(own->line.options->display->last_move, x, y);
    return 0;
}

static int button(struct seat *seat, enum button which, bool down, struct error *err)
{
    struct wayland_seat *own = (struct wayland_seat *)seat;
    int status = down ? pace_pointer(own, err) : 0;
    if (status == 0 && down && which == BUTTON_MIDDLE)
        status = data_control_claim_primary(&own->data_control, err);
    if (status == 0 && own->pointer)
        send_button(own, which, down);
    return status;
}

static void end_wheel_event(struct wayland_seat *own)
{
    zwlr_virtual_pointer_v1_axis_source(own->pointer, WL_POINTER_AXIS_SOURCE_WHEEL);
    zwlr_virtual_pointer_v1_frame(own->pointer);
}

static int turn_wheel(struct wayland_seat *own, uint32_t axis, int notches, struct error *err)
{
    int step = notches < 0 ? -1 : 1;
    bool nudges = notches && line_points_at_x11(&own->line);
    for (int way = -1; way <= 1 && nudges; way += 2) {
        zwlr_virtual_pointer_v1_axis(own->pointer, now_ms(), axis,
                                     wl_fixed_from_double(way * step * WHEEL_NUDGE));
        end_wheel_event(own);
    }
    for (int i = 0; i < abs(notches); i++) {
        int status = line_pace_series(&own->line, (size_t)i, err);
        if (status < 0)
            return status;
        zwlr_virtual_pointer_v1_axis_discrete(own->pointer, now_ms(), axis,
                                              wl_fixed_from_int(step * UNITS_A_NOTCH), step);
        end_wheel_event(own);
    }
    return 0;
}

static int scroll(struct seat *seat, int dx, int dy, struct error *err)
{
    struct wayland_seat *own = (struct wayland_seat *)seat;
    int status = pace_pointer(own, err);
    if (status == 0)
        status = turn_wheel(own, WL_POINTER_AXIS_VERTICAL_SCROLL, dy, err);
    return status < 0 ? status : turn_wheel(own, WL_POINTER_AXIS_HORIZONTAL_SCROLL, dx, err);
}

static void await_drop(struct seat *seat)
{
    line_await_drop(&((struct wayland_seat *)seat)->line);
}

static int check_keyboard(const struct wayland_seat *own, struct error *err)
{
    return own->keyboard.device ? 0
                                : lack(&zwp_virtual_keyboard_manager_v1_interface, "typing", err);
}

static int press(struct seat *seat, uint32_t keysym, enum key_meaning meaning, struct error *err)
{
    struct wayland_seat *own = (struct wayland_seat *)seat;
    int status = check_keyboard(own, err);
    if (status == 0 && keysym == XKB_KEY_Insert && virtual_keyboard_holds_shift(&own->keyboard))
        status = data_control_claim_primary(&own->data_control, err);
    return status < 0 ? status : virtual_keyboard_press(&own->keyboard, keysym, meaning, err);
}

static int release(struct seat *seat, uint32_t keysym, struct error *err)
{
    (void)err;
    virtual_keyboard_release(&((struct wayland_seat *)seat)->keyboard, keysym);
    return 0;
}

static int type(struct seat *seat, const uint32_t *keysyms, size_t count, struct error *err)
{
    struct wayland_seat *own = (struct wayland_seat *)seat;
    int status = check_keyboard(own, err);
    return status < 0 ? status
                      : virtual_keyboard_type(&own->keyboard, keysyms, count, &seat->typed, err);
}

static int read_selection(struct seat *seat, enum selection selection, struct bytes *out,
                          struct error *err)
{
    return data_control_read(&((struct wayland_seat *)seat)->data_control, selection, out, err);
}

static int write_selection(struct seat *seat, enum selection selection, const struct bytes *text,
                           struct error *err)
{
    return data_control_write(&((struct wayland_seat *)seat)->data_control, selection, text, err);
}

static int offer_primary(struct seat *seat, const struct bytes *text, struct error *err)
{
    return data_control_offer_primary(&((struct wayland_seat *)seat)->data_control, text, err);
}

/* The devices are made as early as can be, so that the first key need not wait. */
static int idle(struct seat *seat, int64_t until_us, struct error *err)
{
    struct wayland_seat *own = (struct wayland_seat *)seat;
    if (!own->is_attached && clock_now_us() >= own->attempted_us + RETRY_US)
        connect_and_sync(own, err);
    if (!own->is_attached)
        until_us = earlier_us(until_us, own->attempted_us + RETRY_US);
    if (line_serve(&own->line, until_us, own->line.options->wake_fd, err) != FAULT_OFFLINE)
        return 0;
    hang_up(own);
    return FAULT_OFFLINE;
}

static void close_seat(struct seat *seat)
{
    struct wayland_seat *own = (struct wayland_seat *)seat;
    if (own->is_attached)
        line_sync(&own->line, &(struct error){0});
    hang_up(own);
    line_free(&own->line);
    if (own->held_buttons_fd >= 0)
        close(own->held_buttons_fd);
    free(own);
}

int wayland_seat_open(struct seat **out, const struct seat_options *options, struct error *err)
{
    static const struct seat_ops ops = {begin,          commit,
                                        move,           button,
                                        scroll,         press,
                                        release,        type,
                                        read_selection, write_selection,
                                        idle,           close_seat,
                                        await_drop,     .offer_primary = offer_primary};
    struct wayland_seat *own = calloc(1, sizeof *own);
    if (!own)
        return error_no_memory(err);
    own->seat.ops = &ops;
    own->held_buttons_fd = -1;
    own->line.options = options;
    *out = &own->seat;
    return 0;
}
