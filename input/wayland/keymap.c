#include "input/wayland/keymap.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "input/keysyms.h"

#define LEVELS 4
#define ALT_GR_LEVEL 2

/* Programs drop keys whose code they do not know, so the slots are on those that print. */
static struct key_place place_of(int slot)
{
    static const int rows[][2] = {{2, 12}, {16, 12}, {30, 12}, {43, 11}};
    int index = slot % SLOT_KEYS, row = 0;
    for (; index >= rows[row][1]; row++)
        index -= rows[row][1];
    int layer = slot / SLOT_KEYS + LEVELS - 1;
    return (struct key_place){(xkb_keycode_t)(EVDEV_OFFSET + rows[row][0] + index),
                              .level = slot < SLOT_KEYS ? ALT_GR_LEVEL : layer % LEVELS,
                              .group = layer / LEVELS};
}

/* A key's first slot gives its keysym with or without Shift. */
static bool suits(int slot, enum shift shift)
{
    return shift == SHIFT_EITHER || slot < SLOT_KEYS ||
           place_of(slot).level % 2 == (shift == SHIFT_DOWN);
}

static void write_key(const struct virtual_keymap *keymap, int key, FILE *text)
{
    xkb_keycode_t code = place_of(key).keycode;
    const xkb_keysym_t *plain, *shifted;
    xkb_keymap_key_get_syms_by_level(keymap->plain, code, 0, 0, &plain);
    xkb_keymap_key_get_syms_by_level(keymap->plain, code, 0, 1, &shifted);
    uint32_t first = keymap->slots[key].keysym;
    fprintf(text, "replace key <%s> {type[1]=\"%s\", symbols[1]=[0x%x, 0x%x, 0x%x, 0x%x]",
            xkb_keymap_key_get_name(keymap->plain, code),
            *plain >= 'a' && *plain <= 'z' ? "FOUR_LEVEL_SEMIALPHABETIC" : "FOUR_LEVEL", *plain,
            *shifted, first, first);
    int end = SLOTS_MAX;
    while (!keymap->slots[end - 1].keysym)
        end--;
    for (int slot = key + SLOT_KEYS; slot < end; slot += LEVELS * SLOT_KEYS) {
        unsigned group = place_of(slot).group + 1;
        fprintf(text, ", type[%u]=\"FOUR_LEVEL\", symbols[%u]=[", group, group);
        for (int level = 0; level < LEVELS; level++) {
            uint32_t keysym = keymap->slots[slot + level * SLOT_KEYS].keysym;
            fprintf(text, "%s0x%x", level ? ", " : "", keysym ? keysym : XKB_KEY_VoidSymbol);
        }
        fputs("]", text);
    }
    fputs("};", text);
}

static struct xkb_keymap *compile(const struct virtual_keymap *keymap)
{
    char *source = NULL;
    size_t size;
    FILE *text = open_memstream(&source, &size);
    if (!text)
        return NULL;
    fputs("xkb_keymap {xkb_keycodes {include \"evdev\"}; xkb_types {include \"complete\"};"
          "xkb_compat {include \"complete\"}; xkb_symbols {include \"pc+us+inet(evdev)\" ",
          text);
    for (int key = 0; key < SLOT_KEYS && keymap->slots[key].keysym; key++)
        write_key(keymap, key, text);
    fputs("};};", text);
    struct xkb_keymap *compiled =
        fclose(text) == 0
            ? xkb_keymap_new_from_string(keymap->context, source, XKB_KEYMAP_FORMAT_TEXT_V1, 0)
            : NULL;
    free(source);
    return compiled;
}

int virtual_keymap_init(struct virtual_keymap *keymap, struct error *err)
{
    keymap->context = xkb_context_new(XKB_CONTEXT_NO_FLAGS);
    keymap->plain = keymap->context ? compile(keymap) : NULL;
    return keymap->plain ? 0
                         : error_set(err, FAULT_UNSUPPORTED,
                                     "cannot make a keymap: are XKB's data installed?");
}

void virtual_keymap_free(struct virtual_keymap *keymap)
{
    xkb_keymap_unref(keymap->plain);
    xkb_context_unref(keymap->context);
}

char *virtual_keymap_text(const struct virtual_keymap *keymap)
{
    struct xkb_keymap *compiled = compile(keymap);
    char *text = compiled ? xkb_keymap_get_as_string(compiled, XKB_KEYMAP_FORMAT_TEXT_V1) : NULL;
    xkb_keymap_unref(compiled);
    return text;
}

struct key_place virtual_keymap_use(struct virtual_keymap *keymap, uint32_t keysym,
                                    enum shift shift)
{
    for (int slot = 0; slot < SLOTS_MAX; slot++) {
        if (keymap->slots[slot].keysym == keysym && suits(slot, shift)) {
            keymap->slots[slot].used_us = clock_now_us();
            return place_of(slot);
        }
    }
    /* Shift is the way to the second level only on keys that print. */
    return keysym_find_key(keymap->plain, 0, keysym_is_character(keysym) ? 2 : 1, keysym);
}

static int least_recently_used(const struct virtual_keymap *keymap, enum shift shift)
{
    int oldest = 0;
    for (int slot = 1; slot < SLOTS_MAX; slot++) {
        if (keymap->slots[slot].used_us < keymap->slots[oldest].used_us && suits(slot, shift))
            oldest = slot;
    }
    return oldest;
}

int64_t virtual_keymap_room_us(const struct virtual_keymap *keymap, enum shift shift)
{
    const struct slot *slot = &keymap->slots[least_recently_used(keymap, shift)];
    return slot->keysym ? slot->used_us + SLOT_KEPT_US : 0;
}

void virtual_keymap_add(struct virtual_keymap *keymap, const uint32_t *keysyms, size_t count,
                        enum shift shift)
{
    for (size_t i = 0; i < count; i++) {
        if (virtual_keymap_use(keymap, keysyms[i], shift).keycode)
            continue;
        if (clock_now_us() < virtual_keymap_room_us(keymap, shift))
            return;
        keymap->slots[least_recently_used(keymap, shift)] =
            (struct slot){keysyms[i], clock_now_us()};
    }
}
