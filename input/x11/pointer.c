#include "input/x11/pointer.h"

#include <stdlib.h>
#include <string.h>

#include "input/x11/windows.h"

enum {
    WHEEL_UP = 4,
    WHEEL_DOWN,
    WHEEL_LEFT,
    WHEEL_RIGHT
};
static const uint8_t button_numbers[BUTTON_COUNT] = {0, 1, 2, 3, 8, 9};

bool x11_pointer_is_pressed(const struct x11_pointer *pointer)
{
    static const uint8_t none[BUTTON_COUNT];
    return memcmp(pointer->pressed, none, sizeof none) != 0;
}

int x11_pointer_await_manager_until(struct x11_pointer *pointer, int64_t until_us,
                                    struct error *err)
{
    struct x11_client *client = pointer->client;
    /* The manager hears of a press only once it has passed on the one before. */
    while (pointer->pending_presses > 0) {
        bool answered =
            window_manager_sync(client, earlier_us(until_us, clock_now_us() + MANAGER_TIMEOUT_US));
        bool is_late = clock_now_us() >= until_us;
        int status = x11_client_check(client, err);
        if (status < 0)
            return status;
        if (!device_is_grabbed(client, DEVICE_POINTER))
            pointer->pending_presses = 0;
        else if (answered || (x11_pointer_is_pressed(pointer) && !is_late))
            pointer->pending_presses--;
        else if (is_late)
            return error_set(err, FAULT_TIMEOUT, "the window manager has not passed on a click");
    }
    return 0;
}

/* XTEST presses physical buttons, which then pass through the user's map of them. */
static int find_physical(struct x11_client *client, uint8_t logical, uint8_t *out,
                         struct error *err)
{
    struct x11_connection *conn = &client->conn;
    int status = x11_client_check(client, err);
    if (status < 0)
        return status;
    xcb_get_pointer_mapping_reply_t *reply =
        x11_reply(conn, xcb_get_pointer_mapping(conn->xcb).sequence);
    const uint8_t *map = reply ? xcb_get_pointer_mapping_map(reply) : NULL;
    const uint8_t *found = map ? memchr(map, logical, reply->map_len) : NULL;
    *out = found ? (uint8_t)(found - map + 1) : 0;
    free(reply);
    if ((status = x11_client_check(client, err)) < 0 || *out)
        return status;
    return error_set(err, FAULT_UNSUPPORTED, "the display's map of the pointer has no button %d",
                     logical);
}

int x11_pointer_press(struct x11_pointer *pointer, enum button button, struct error *err)
{
    struct x11_client *client = pointer->client;
    int status = find_physical(client, button_numbers[button], &pointer->pressed[button], err);
    if (status < 0 || (status = window_lock_target(client, err)) < 0)
        return status;
    x11_client_fake_input(client, XCB_BUTTON_PRESS, pointer->pressed[button], 0, 0);
    window_unlock_target(client);
    pointer->pending_presses++;
    return 0;
}

void x11_pointer_release(struct x11_pointer *pointer, enum button button)
{
    if (pointer->pressed[button])
        x11_client_fake_input(pointer->client, XCB_BUTTON_RELEASE, pointer->pressed[button], 0, 0);
    pointer->pressed[button] = 0;
}

static int turn_wheel(struct x11_pointer *pointer, uint8_t logical, int notches, struct error *err)
{
    struct x11_client *client = pointer->client;
    uint8_t physical = 0;
    int status = notches ? find_physical(client, logical, &physical, err) : 0;
    if (!notches || status < 0 || (status = window_lock_target(client, err)) < 0)
        return status;
    for (int i = 0; i < notches && x11_is_up(&client->conn); i++) {
        x11_client_fake_input(client, XCB_BUTTON_PRESS, physical, 0, 0);
        x11_client_fake_input(client, XCB_BUTTON_RELEASE, physical, 0, 0);
        pointer->pending_presses++;
    }
    window_unlock_target(client);
    return 0;
}

int x11_pointer_scroll(struct x11_pointer *pointer, int dx, int dy, struct error *err)
{
    int status = turn_wheel(pointer, dy < 0 ? WHEEL_UP : WHEEL_DOWN, abs(dy), err);
    return status < 0 ? status
                      : turn_wheel(pointer, dx < 0 ? WHEEL_LEFT : WHEEL_RIGHT, abs(dx), err);
}
