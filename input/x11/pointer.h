/* Moves and clicks, each in its turn. A window manager freezes the pointer at a press until it has
 * looked at it. X then gives the program the pointer's place and the modifiers as they are by that
 * time, so nothing else may happen meanwhile. */
#pragma once

#include "input/x11/client.h"

/* A zeroed struct, given its client, is ready. */
struct x11_pointer {
    struct x11_client *client;
    uint8_t pressed[BUTTON_COUNT]; /* the physical number of each that is down, or 0 */
    int pending_presses;           /* presses that the manager may still hold */
};

/* Waits until the window manager has passed on the presses so far, and moved the focus for them. */
int x11_pointer_await_manager_until(struct x11_pointer *pointer, int64_t until_us,
                                    struct error *err);

static inline int x11_pointer_await_manager(struct x11_pointer *pointer, struct error *err)
{
    return x11_pointer_await_manager_until(pointer, clock_now_us() + PROGRAM_TIMEOUT_US, err);
}

bool x11_pointer_is_pressed(const struct x11_pointer *pointer);

int x11_pointer_press(struct x11_pointer *pointer, enum button button, struct error *err);
void x11_pointer_release(struct x11_pointer *pointer, enum button button);
int x11_pointer_scroll(struct x11_pointer *pointer, int dx, int dy, struct error *err);
