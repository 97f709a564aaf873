#include "server/scene/display.h"

#include <string.h>

#include "server/api/names.h"

static void post_clipboard(void *notices, struct clipboard_state state)
{
    notices_post(notices, NOTICE_CLIPBOARD,
                 json_pack("{ss sI sb}", "type", "clipboard", "serial", (json_int_t)state.serial,
                           "is_empty", state.is_empty));
}

int display_open(struct display *display, const struct source_options *options,
                 struct notices *notices, int done_fd, struct error *err)
{
    int status = source_open(&display->source, options, err);
    if (status < 0)
        return status;
    const struct display_address *address = source_display(display->source);
    if (!options->controls || address->kind == DISPLAY_NONE)
        return 0;
    if (options->launches && (status = launcher_new(&display->launcher, address, err)) < 0)
        return status;
    if (notices)
        post_clipboard(notices, (struct clipboard_state){0});
    struct clipboard_listener listener = {notices ? post_clipboard : NULL, notices};
    return seat_thread_start(&display->seat, address, display->launcher, listener, done_fd, err);
}

void display_close_seat(struct display *display)
{
    seat_thread_stop(display->seat);
    display->seat = NULL;
}

void display_close(struct display *display)
{
    display_close_seat(display);
    launcher_free(display->launcher);
    activity_free(display->programs);
    source_close(display->source);
}

struct activity *display_programs(struct display *display)
{
    const struct display_address *address = source_display(display->source);
    if (!display->programs && address->kind != DISPLAY_NONE)
        display->programs = activity_new(address);
    return display->programs;
}

static int find_by_title(struct display *display, const char *title, uint32_t *out,
                         struct error *err)
{
    const struct screen_layout *layout;
    int status = source_describe(display->source, &layout, err);
    if (status < 0)
        return status;
    /* Toolkits give menus and tooltips their program's name, so those come last. */
    for (int popups = 0; popups <= 1; popups++) {
        for (int i = layout->window_count - 1; i >= 0; i--) {
            const struct window *window = &layout->windows[i];
            if (!window->is_hidden && window->is_popup == popups &&
                text_is_part_of(title, window->title)) {
                *out = window->id;
                return 0;
            }
        }
    }
    return error_set(err, FAULT_NO_WINDOW, "no visible window has \"%s\" in its title", title);
}

static int check_key(struct display *display, const struct view_params *params, struct error *err)
{
    char key[WINDOW_KEY_SIZE];
    int status = source_window_key(display->source, params->window, key, err);
    if (status == 0 && strcasecmp(key, params->window_key) != 0)
        return error_set(err, FAULT_NO_WINDOW, "window 0x%x has closed", params->window);
    return status;
}

int display_find_window(struct display *display, const struct view_params *params, uint32_t *out,
                        struct error *err)
{
    *out = params->window;
    if (params->title[0])
        return find_by_title(display, params->title, out, err);
    return params->window_key[0] ? check_key(display, params, err) : 0;
}

int display_resolve_view(struct display *display, const struct view_params *params,
                         struct rect *area, struct view_geometry *out, struct error *err)
{
    if (params->monitor[0]) {
        struct rect monitor;
        int status = source_find_monitor(display->source, params->monitor, &monitor, err);
        if (status < 0)
            return status;
        *area = rect_intersect(*area, monitor);
    }
    return view_shape_resolve(&params->shape, *area, out, err);
}

int display_locate_view(struct display *display, uint32_t window, const struct view_params *params,
                        struct batch_view *out, struct error *err)
{
    struct rect place;
    int status = source_locate(display->source, window, &place, err);
    if (status < 0)
        return status;
    struct rect area = {0, 0, place.width, place.height};
    struct view_geometry view;
    status = display_resolve_view(display, params, &area, &view, err);
    const struct source_status *screen = source_status(display->source);
    if (status == 0)
        *out = (struct batch_view){rect_moved(view.source, place.x, place.y),
                                   view.width,
                                   view.height,
                                   {0, 0, screen->width, screen->height}};
    return status;
}
