#include "capture/dbus.h"

#include "base/on_demand.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(sd_bus_new) X(sd_bus_set_address) X(sd_bus_set_bus_client) X(sd_bus_start) \
    X(sd_bus_open_user) X(sd_bus_close_unref) X(sd_bus_get_fd) X(sd_bus_get_events) \
    X(sd_bus_process) X(sd_bus_add_match_async) X(sd_bus_call_async) X(sd_bus_call_method_async) \
    X(sd_bus_slot_unref) X(sd_bus_is_open) \
    X(sd_bus_message_new_method_call) X(sd_bus_message_unref) X(sd_bus_message_append) \
    X(sd_bus_message_appendv) X(sd_bus_message_read) X(sd_bus_message_skip) \
    X(sd_bus_message_enter_container) X(sd_bus_message_exit_container) \
    X(sd_bus_message_get_error) X(sd_bus_message_get_member) X(sd_bus_message_get_signature) \
    X(sd_bus_message_get_path) X(sd_bus_message_set_auto_start)
/* clang-format on */
ON_DEMAND_LIBRARY(library, "libsystemd.so.0", FUNCTIONS)

int dbus_load(struct error *err)
{
    return on_demand_load(&library, err);
}
