#include "input/wayland/layout.h"

#include "input/keysyms.h"

#define LAST_KEYCODE 255 /* that Xwayland can pass on */

struct key_place layout_find(struct xkb_keymap *keymap, xkb_layout_index_t group,
                             xkb_level_index_t levels, uint32_t keysym)
{
    /* The main keys come first: for "<", say, there is also one that US keyboards lack. */
    const xkb_keycode_t ranges[] = {EVDEV_OFFSET + 1, EVDEV_OFFSET + 59, LAST_KEYCODE + 1};
    for (int range = 0; range < 2; range++) {
        for (xkb_level_index_t level = 0; level < levels; level++) {
            for (xkb_keycode_t code = ranges[range]; code < ranges[range + 1]; code++) {
                const xkb_keysym_t *found;
                if (xkb_keymap_key_get_syms_by_level(keymap, code, group, level, &found) == 1 &&
                    keysym_canonical(*found) == keysym)
                    return (struct key_place){code, level, *found, group};
            }
        }
    }
    return (struct key_place){0};
}
