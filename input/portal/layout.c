/* Follows the user's keyboard layout, and finds keys in it. */
#include "input/portal/portal_seat.h"

#include <linux/input-event-codes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "capture/wayland/compositor.h"

#define LEVELS 4

static void on_keyboard(void *context, struct wayland_event event)
{
    struct user_layout *layout = context;
    if (event_is(event, "repeat_info"))
        layout->repeat_delay_us = event.arguments[0].i ? event.arguments[1].i * US_PER_MS : 0;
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

static void on_seat(void *context, struct wayland_event event)
{
    static const struct wayland_handler handler = {on_keyboard};
    struct user_layout *layout = context;
    if (!event_is(event, "capabilities"))
        return;
    if (layout->keyboard)
        wl_keyboard_destroy(layout->keyboard);
    bool has_keyboard = event.arguments[0].u & WL_SEAT_CAPABILITY_KEYBOARD;
    layout->keyboard =
        has_keyboard ? wayland_listen(wl_seat_get_keyboard(layout->seat), &handler, layout) : NULL;
}

void user_layout_follow(struct user_layout *layout, struct compositor *compositor)
{
    static const struct wayland_handler handler = {on_seat};
    if ((layout->seat = compositor_bind(compositor, &wl_seat_interface,
                                        WL_KEYBOARD_REPEAT_INFO_SINCE_VERSION)))
        wayland_listen(layout->seat, &handler, layout);
}

void user_layout_free(struct user_layout *layout)
{
    if (layout->keyboard)
        wl_keyboard_destroy(layout->keyboard);
    xkb_keymap_unref(layout->keymap);
    *layout = (struct user_layout){0};
}

static struct portal_stroke find_in_group(struct xkb_keymap *keymap, xkb_layout_index_t group,
                                          uint32_t keysym)
{
    struct key_place place = keysym_find_key(keymap, group, LEVELS, keysym);
    xkb_mod_mask_t masks[8];
    size_t count = xkb_keymap_key_get_mods_for_level(keymap, place.keycode, group, place.level,
                                                     masks, COUNT_OF(masks));
    for (size_t i = 0; place.keycode && i < count; i++) {
        if (!(masks[i] & ~(MODIFIER_SHIFT | MODIFIER_ALT_GR)))
            return (struct portal_stroke){(int)place.keycode - EVDEV_OFFSET,
                                          masks[i] & MODIFIER_SHIFT, masks[i] & MODIFIER_ALT_GR,
                                          place.keysym};
    }
    return (struct portal_stroke){0};
}

/* mutter takes the first key that has a keysym, and presses Shift or AltGr for it, but not both. */
static bool is_within_reach(struct xkb_keymap *keymap, xkb_layout_index_t group, uint32_t keysym)
{
    for (xkb_keycode_t code = 0; code < xkb_keymap_max_keycode(keymap); code++) {
        for (xkb_level_index_t level = 0;
             level < xkb_keymap_num_levels_for_key(keymap, code, group); level++) {
            const xkb_keysym_t *found;
            if (xkb_keymap_key_get_syms_by_level(keymap, code, group, level, &found) == 1 &&
                *found == keysym)
                return level < LEVELS - 1;
        }
    }
    return false;
}

static struct portal_stroke find_in_all(struct xkb_keymap *keymap, uint32_t keysym)
{
    struct portal_stroke first = find_in_group(keymap, 0, keysym);
    xkb_layout_index_t groups = xkb_keymap_num_layouts(keymap), group = 1;
    for (; group < groups; group++) {
        struct portal_stroke each = find_in_group(keymap, group, keysym);
        if (each.code != first.code || each.shift != first.shift || each.alt_gr != first.alt_gr)
            break;
    }
    if (first.code && group >= groups)
        return first;
    uint32_t spelt = keysym_find_key(keymap, 0, LEVELS, keysym).keysym;
    for (group = 0; spelt && group < groups; group++)
        spelt = is_within_reach(keymap, group, spelt) ? spelt : 0;
    return (struct portal_stroke){.keysym = spelt};
}

static struct portal_stroke find_by_place(struct xkb_keymap *keymap, uint32_t keysym)
{
    for (xkb_layout_index_t group = 0; group < xkb_keymap_num_layouts(keymap); group++) {
        struct portal_stroke stroke = find_in_group(keymap, group, keysym);
        if (stroke.code)
            return stroke;
    }
    static const struct {
        int code;
        const char *keys;
    } us_rows[] = {{KEY_Q, "qwertyuiop[]"}, {KEY_A, "asdfghjkl;'`"}, {KEY_Z, "zxcvbnm,./"}};
    uint32_t lower = xkb_keysym_to_lower(keysym);
    for (size_t row = 0; lower <= '~' && row < COUNT_OF(us_rows); row++) {
        const char *at = strchr(us_rows[row].keys, (int)lower);
        if (at)
            return (struct portal_stroke){us_rows[row].code + (int)(at - us_rows[row].keys),
                                          lower != keysym};
    }
    return (struct portal_stroke){0};
}

struct portal_stroke user_layout_find(const struct user_layout *layout, uint32_t keysym,
                                      bool is_shortcut)
{
    if (!layout->keymap)
        return (struct portal_stroke){.keysym =
                                          keysym_is_character(keysym) && keysym > '~' ? 0 : keysym};
    struct portal_stroke stroke = find_in_all(layout->keymap, keysym);
    return stroke.code || stroke.keysym || !is_shortcut ? stroke
                                                        : find_by_place(layout->keymap, keysym);
}
