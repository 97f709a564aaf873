/* One function takes all events of an object, by name, and leaves out those that do not matter. A
 * listener would need a function for each. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <wayland-client.h>

struct event {
    void *object;
    const char *name;
    const union wl_argument *arguments;
};

struct handler {
    void (*handle)(void *context, struct event event);
};

static inline bool event_is(struct event event, const char *name)
{
    return strcmp(event.name, name) == 0;
}

static inline int events_dispatch(const void *handler, void *object, uint32_t opcode,
                                  const struct wl_message *message, union wl_argument *arguments)
{
    (void)opcode;
    ((const struct handler *)handler)
        ->handle(wl_proxy_get_user_data(object), (struct event){object, message->name, arguments});
    return 0;
}

/* Returns the object. */
static inline void *events_hear(void *object, const struct handler *handler, void *context)
{
    wl_proxy_add_dispatcher(object, events_dispatch, handler, context);
    return object;
}
