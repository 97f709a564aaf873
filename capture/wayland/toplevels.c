#include "capture/wayland/toplevels.h"

#include <inttypes.h>
#include <protocols/ext-foreign-toplevel-list-v1.h>
#include <protocols/wlr-foreign-toplevel-management-unstable-v1.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "capture/text.h"
#include "capture/wayland/compositor.h"

struct toplevel {
    struct toplevel *next;
    struct toplevels *all;
    void *handle;
    bool is_minimised;
    struct window window;
};

static struct toplevel **link_to(struct toplevels *all, const struct toplevel *toplevel)
{
    struct toplevel **link = &all->first;
    while (*link != toplevel)
        link = &(*link)->next;
    return link;
}

static void forget(struct toplevel *toplevel)
{
    *link_to(toplevel->all, toplevel) = toplevel->next;
    if (toplevel->all->is_wlr)
        zwlr_foreign_toplevel_handle_v1_destroy(toplevel->handle);
    else
        ext_foreign_toplevel_handle_v1_destroy(toplevel->handle);
    free(toplevel);
}

static void take_states(struct toplevel *toplevel, const struct wl_array *array)
{
    const uint32_t *states = array->data;
    toplevel->is_minimised = false;
    for (size_t i = 0; i < array->size / sizeof *states; i++) {
        toplevel->is_minimised |= states[i] == ZWLR_FOREIGN_TOPLEVEL_HANDLE_V1_STATE_MINIMIZED;
        if (states[i] == ZWLR_FOREIGN_TOPLEVEL_HANDLE_V1_STATE_ACTIVATED) {
            *link_to(toplevel->all, toplevel) = toplevel->next;
            toplevel->next = NULL;
            *link_to(toplevel->all, NULL) = toplevel;
        }
    }
}

static void on_toplevel(void *context, struct wayland_event event)
{
    struct toplevel *toplevel = context;
    if (event_is(event, "title"))
        text_from_utf8(toplevel->window.title, sizeof toplevel->window.title, event.arguments[0].s,
                       strlen(event.arguments[0].s));
    else if (event_is(event, "state"))
        take_states(toplevel, event.arguments[0].a);
    else if (event_is(event, "closed"))
        forget(toplevel);
}

static void on_list(void *context, struct wayland_event event)
{
    struct toplevels *all = context;
    static const struct wayland_handler handler = {on_toplevel};
    struct toplevel *toplevel = event_is(event, "toplevel") ? malloc(sizeof *toplevel) : NULL;
    if (!toplevel)
        return;
    *toplevel =
        (struct toplevel){.all = all,
                          .handle = wayland_listen(event.arguments[0].o, &handler, toplevel),

                          .window.id = ++all->last_id};
    snprintf(toplevel->window.key, WINDOW_KEY_SIZE, "%016" PRIx64, clock_next_serial());
    *link_to(all, NULL) = toplevel;
}

void toplevels_follow(struct toplevels *toplevels, struct compositor *compositor)
{
    static const struct wayland_handler handler = {on_list};
    /* Only the older protocol says which are minimised. */
    void *wlr = compositor_bind(compositor, &zwlr_foreign_toplevel_manager_v1_interface, 1);
    void *list =
        wlr ? wlr : compositor_bind(compositor, &ext_foreign_toplevel_list_v1_interface, 1);
    toplevels->is_wlr = wlr;
    toplevels->is_supported = list && wayland_listen(list, &handler, toplevels);
}

void toplevels_free(struct toplevels *toplevels)
{
    for (struct toplevel *each = toplevels->first, *next; each; each = next) {
        next = each->next;
        forget(each);
    }
    toplevels->is_supported = false;
}

int toplevels_list(const struct toplevels *toplevels, struct screen_layout *layout,
                   struct error *err)
{
    struct bytes windows = {0};
    int status = 0;
    for (const struct toplevel *each = toplevels->first; each && status == 0; each = each->next) {
        if (!each->is_minimised)
            status = bytes_append(&windows, &each->window, sizeof each->window, err);
    }
    layout->windows = (struct window *)windows.data;
    layout->window_count = (int)(windows.size / sizeof *layout->windows);
    return status;
}
