/* Changes the size of an X screen. */
#pragma once

#include "capture/x11/connection.h"

/* The screen's one monitor gets that size too. FAULT_INVALID if the server or the monitor has no
 * such size, and FAULT_UNSUPPORTED without RandR or with several monitors. */
int randr_resize(struct x11_connection *conn, int width, int height, struct error *err);
