#include "capture/wayland/toplevels.h"

#include <inttypes.h>
#include <protocols/ext-foreign-toplevel-list-v1.h>
#include <protocols/wlr-foreign-toplevel-management-unstable-v1.h>
#include <stdio.h>
#include <stdlib.h>

#include "capture/text.h"

struct toplevel {
    struct toplevel *next;
    struct toplevels *all;
    void *handle;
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
    struct window *window = &toplevel->window;
    window->is_focused = window->is_minimised = window->is_maximised = window->is_fullscreen =
        false;
    for (size_t i = 0; i < array->size / sizeof *states; i++) {
        window->is_focused |= states[i] == ZWLR_FOREIGN_TOPLEVEL_HANDLE_V1_STATE_ACTIVATED;
        window->is_minimised |= states[i] == ZWLR_FOREIGN_TOPLEVEL_HANDLE_V1_STATE_MINIMIZED;
        window->is_maximised |= states[i] == ZWLR_FOREIGN_TOPLEVEL_HANDLE_V1_STATE_MAXIMIZED;
        window->is_fullscreen |= states[i] == ZWLR_FOREIGN_TOPLEVEL_HANDLE_V1_STATE_FULLSCREEN;
    }
    window->is_hidden = window->is_minimised;
    if (window->is_focused) {
        *link_to(toplevel->all, toplevel) = toplevel->next;
        toplevel->next = NULL;
        *link_to(toplevel->all, NULL) = toplevel;
    }
}

static void take_parent(struct toplevel *toplevel, const void *handle)
{
    const struct toplevel *parent = toplevel->all->first;
    while (parent && parent->handle != handle)
        parent = parent->next;
    toplevel->window.owner = parent ? parent->window.id : 0;
    toplevel->window.type = parent ? WINDOW_TYPE_DIALOG : WINDOW_TYPE_NORMAL;
}

static void on_toplevel(void *context, struct wayland_event event)
{
    struct toplevel *toplevel = context;
    struct toplevels *all = toplevel->all;
    struct window *window = &toplevel->window;
    pthread_mutex_lock(&all->lock);
    if (event_is(event, "title"))
        text_from_utf8(window->title, sizeof window->title, event.arguments[0].s,
                       strlen(event.arguments[0].s));
    else if (event_is(event, "app_id"))
        text_from_utf8(window->class_name, sizeof window->class_name, event.arguments[0].s,
                       strlen(event.arguments[0].s));
    else if (event_is(event, "state"))
        take_states(toplevel, event.arguments[0].a);
    else if (event_is(event, "parent"))
        take_parent(toplevel, event.arguments[0].o);
    else if (event_is(event, "closed"))
        forget(toplevel);
    pthread_mutex_unlock(&all->lock);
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
    pthread_mutex_lock(&all->lock);
    *link_to(all, NULL) = toplevel;
    pthread_mutex_unlock(&all->lock);
}

void toplevels_follow(struct toplevels *toplevels, struct compositor *compositor)
{
    static const struct wayland_handler handler = {on_list};
    /* Only the older protocol has states and requests. */
    void *wlr = compositor_bind(compositor, &zwlr_foreign_toplevel_manager_v1_interface, 3);
    void *list =
        wlr ? wlr : compositor_bind(compositor, &ext_foreign_toplevel_list_v1_interface, 1);
    pthread_mutex_lock(&toplevels->lock);
    toplevels->is_wlr = wlr;
    toplevels->is_supported = list && wayland_listen(list, &handler, toplevels);
    toplevels->display = compositor->display;
    toplevels->seat = compositor_bind(compositor, &wl_seat_interface, 1);
    pthread_mutex_unlock(&toplevels->lock);
}

void toplevels_free(struct toplevels *toplevels)
{
    pthread_mutex_lock(&toplevels->lock);
    for (struct toplevel *each = toplevels->first, *next; each; each = next) {
        next = each->next;
        forget(each);
    }
    toplevels->is_supported = false;
    pthread_mutex_unlock(&toplevels->lock);
}

int toplevels_list(struct toplevels *toplevels, struct bytes *windows, struct error *err)
{
    int status = 0;
    pthread_mutex_lock(&toplevels->lock);
    for (const struct toplevel *each = toplevels->first; each && status == 0; each = each->next)
        status = bytes_append(windows, &each->window, sizeof each->window, err);
    pthread_mutex_unlock(&toplevels->lock);
    return status;
}

static void send_request(const struct toplevel *toplevel, enum toplevel_request request)
{
    struct zwlr_foreign_toplevel_handle_v1 *handle = toplevel->handle;
    if (toplevel->window.is_minimised && request != TOPLEVEL_MINIMISE && request != TOPLEVEL_CLOSE)
        zwlr_foreign_toplevel_handle_v1_unset_minimized(handle);
    if (toplevel->window.is_fullscreen && request == TOPLEVEL_RESTORE)
        zwlr_foreign_toplevel_handle_v1_unset_fullscreen(handle);
    if (request == TOPLEVEL_ACTIVATE)
        zwlr_foreign_toplevel_handle_v1_activate(handle, toplevel->all->seat);
    else if (request == TOPLEVEL_MINIMISE)
        zwlr_foreign_toplevel_handle_v1_set_minimized(handle);
    else if (request == TOPLEVEL_MAXIMISE)
        zwlr_foreign_toplevel_handle_v1_set_maximized(handle);
    else if (request == TOPLEVEL_RESTORE)
        zwlr_foreign_toplevel_handle_v1_unset_maximized(handle);
    else
        zwlr_foreign_toplevel_handle_v1_close(handle);
    wl_display_flush(toplevel->all->display);
}

int toplevels_request(struct toplevels *toplevels, uint32_t id, enum toplevel_request request,
                      struct error *err)
{
    pthread_mutex_lock(&toplevels->lock);
    bool can = toplevels->is_wlr && toplevels->seat;
    for (const struct toplevel *each = toplevels->first; each && can; each = each->next) {
        if (each->window.id == id)
            send_request(each, request);
    }
    pthread_mutex_unlock(&toplevels->lock);
    return can ? 0
               : error_set(err, FAULT_UNSUPPORTED, "the compositor lacks %s, which that needs",
                           zwlr_foreign_toplevel_manager_v1_interface.name);
}
