#include "input/portal/desk_layout.h"

#include <sys/mman.h>
#include <unistd.h>

#include "capture/wayland/events.h"
#include "input/keysyms.h"

#define REACHED_LEVELS 3 /* mutter presses Shift or AltGr, but not both */

static void on_keyboard(void *context, struct event event)
{
    struct desk_layout *layout = context;
    if (!event_is(event, "keymap"))
        return;
    size_t size = event.arguments[2].u;
    char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, event.arguments[1].h, 0);
    close(event.arguments[1].h);
    if (text == MAP_FAILED)
        return;
    struct xkb_context *xkb = xkb_context_new(XKB_CONTEXT_NO_DEFAULT_INCLUDES);
    xkb_keymap_unref(layout->keymap);
    layout->keymap = xkb ? xkb_keymap_new_from_buffer(xkb, text, strnlen(text, size),
                                                      XKB_KEYMAP_FORMAT_TEXT_V1, 0)
                         : NULL;
    xkb_context_unref(xkb);
    munmap(text, size);
}

static void on_seat(void *context, struct event event)
{
    static const struct handler handler = {on_keyboard};
    struct desk_layout *layout = context;
    if (!event_is(event, "capabilities"))
        return;
    if (layout->keyboard)
        wl_keyboard_destroy(layout->keyboard);
    bool has_keyboard = event.arguments[0].u & WL_SEAT_CAPABILITY_KEYBOARD;
    layout->keyboard =
        has_keyboard ? events_hear(wl_seat_get_keyboard(layout->seat), &handler, layout) : NULL;
}

void desk_layout_follow(struct desk_layout *layout, struct compositor *compositor)
{
    static const struct handler handler = {on_seat};
    if ((layout->seat = compositor_bind(compositor, &wl_seat_interface, 1)))
        events_hear(layout->seat, &handler, layout);
}

void desk_layout_free(struct desk_layout *layout)
{
    if (layout->keyboard)
        wl_keyboard_destroy(layout->keyboard);
    xkb_keymap_unref(layout->keymap);
    *layout = (struct desk_layout){0};
}

uint32_t desk_layout_spell(const struct desk_layout *layout, uint32_t keysym)
{
    if (!layout->keymap)
        return keysym_is_character(keysym) && keysym > '~' ? 0 : keysym;
    uint32_t spelt = 0;
    for (xkb_layout_index_t group = 0; group < xkb_keymap_num_layouts(layout->keymap); group++) {
        if (!(spelt = layout_find(layout->keymap, group, REACHED_LEVELS, keysym).keysym))
            break;
    }
    return spelt;
}

int desk_layout_key(const struct desk_layout *layout, uint32_t keysym)
{
    for (xkb_layout_index_t group = 0;
         layout->keymap && group < xkb_keymap_num_layouts(layout->keymap); group++) {
        xkb_keycode_t keycode = layout_find(layout->keymap, group, 1, keysym).keycode;
        if (keycode)
            return (int)keycode - EVDEV_OFFSET;
    }
    return 0;
}
