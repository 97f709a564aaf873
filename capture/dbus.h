/* D-Bus, by sd-bus, which is loaded when it is first needed. */
#pragma once

#include <systemd/sd-bus.h>

#include "base/error.h"

/* No function of sd-bus may be called until this has succeeded. FAULT_NO_LIBRARY names the file. */
int dbus_load(struct error *err);
