/* Asks the window manager to change a window. With none, it does by itself what it can. */
#pragma once

#include "input/x11/client.h"

bool manager_is_present(struct x11_client *client);

void manager_activate(struct x11_client *client, xcb_window_t window);

/* As a seat's `change_window`, `await_manager` and `place_window`. */
int manager_change(struct x11_client *client, const struct window *window,
                   enum window_change change, struct error *err);
int manager_await(struct x11_client *client, const struct window *window, struct error *err);
int manager_place(struct x11_client *client, const struct window *window, struct rect place,
                  struct error *err);
