/* The accessibility bus of a display, and the programs on it. For the reader's thread. */
#pragma once

#include "capture/atspi/application.h"

/* Its owner sets the first two. */
struct registry {
    const struct display_address *display;
    int cancel_fd; /* once it is readable, waits end with FAULT_CANCELLED */

    sd_bus *bus;          /* NULL until it is found, and once it is lost */
    sd_bus_slot *listing; /* while the list of programs is awaited */
    int64_t listing_us;   /* since when */
    bool has_list, wants_events;
    struct application *applications;
    struct bytes poll_fds;
    struct element_tree *tree; /* the last */
};

void registry_close(struct registry *registry);

/* The two tasks of accessibility.h. They return when they are done. */
int registry_sync(struct registry *registry, struct error *err);
int registry_read(struct registry *registry, const struct screen_report *screen,
                  struct element_tree **out, struct error *err);

/* Takes in events until `fd` is readable. Returns false if it is cancelled. */
bool registry_idle(struct registry *registry, int fd);
