#include "input/wayland/keyboard.h"

#include <protocols/virtual-keyboard-unstable-v1.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "input/keysyms.h"

/* The real modifiers have these places in every keymap. */
#define SHIFT 0x01U
#define LEVEL_THREE 0x80U

/* Programs drop keys whose code they do not know, so loans go on those that print. */
static xkb_keycode_t lending_key(int loan)
{
    static const int rows[][2] = {{2, 12}, {16, 12}, {30, 12}, {43, 11}};
    int index = loan % LENDING_KEYS, row = 0;
    for (; index >= rows[row][1]; row++)
        index -= rows[row][1];
    return (xkb_keycode_t)(EVDEV_OFFSET + rows[row][0] + index);
}

static void write_loans(const struct virtual_keyboard *keyboard, FILE *text)
{
    for (int loan = 0; loan < min_int(keyboard->loan_count, LENDING_KEYS); loan++) {
        xkb_keycode_t code = lending_key(loan);
        const xkb_keysym_t *plain, *shifted;
        xkb_keymap_key_get_syms_by_level(keyboard->plain, code, 0, 0, &plain);
        xkb_keymap_key_get_syms_by_level(keyboard->plain, code, 0, 1, &shifted);
        int fourth = loan + LENDING_KEYS < keyboard->loan_count ? loan + LENDING_KEYS : loan;
        fprintf(text, "replace key <%s> {type=\"%s\", [0x%x, 0x%x, 0x%x, 0x%x]};",
                xkb_keymap_key_get_name(keyboard->plain, code),
                *plain >= 'a' && *plain <= 'z' ? "FOUR_LEVEL_SEMIALPHABETIC" : "FOUR_LEVEL", *plain,
                *shifted, keyboard->loans[loan], keyboard->loans[fourth]);
    }
}

static struct xkb_keymap *compile(const struct virtual_keyboard *keyboard)
{
    char *source = NULL;
    size_t size;
    FILE *text = open_memstream(&source, &size);
    if (!text)
        return NULL;
    fputs("xkb_keymap {xkb_keycodes {include \"evdev\"}; xkb_types {include \"complete\"};"
          "xkb_compat {include \"complete\"}; xkb_symbols {include \"pc+us+inet(evdev)\" ",
          text);
    write_loans(keyboard, text);
    fputs("};};", text);
    struct xkb_keymap *keymap =
        fclose(text) == 0
            ? xkb_keymap_new_from_string(keyboard->context, source, XKB_KEYMAP_FORMAT_TEXT_V1, 0)
            : NULL;
    free(source);
    return keymap;
}

static int upload(struct virtual_keyboard *keyboard, struct xkb_keymap *keymap, struct error *err)
{
    if (!keymap)
        return error_set(err, -ENOTSUP, "cannot make a keymap: are XKB's data installed?");
    char *text = xkb_keymap_get_as_string(keymap, XKB_KEYMAP_FORMAT_TEXT_V1);
    int fd = memfd_create("keymap", MFD_CLOEXEC);
    ssize_t size = text ? (ssize_t)strlen(text) + 1 : 0;
    int status = size && write(fd, text, (size_t)size) == size ? 0 : error_no_memory(err);
    if (status == 0)
        zwp_virtual_keyboard_v1_keymap(keyboard->device, WL_KEYBOARD_KEYMAP_FORMAT_XKB_V1, fd,
                                       (uint32_t)size);
    keyboard->told[0] = UINT32_MAX; /* a keymap resets the compositor's state */
    if (fd >= 0)
        close(fd);
    free(text);
    return status;
}

int virtual_keyboard_open(struct virtual_keyboard *keyboard, struct line *line,
                          struct zwp_virtual_keyboard_v1 *device, struct error *err)
{
    *keyboard = (struct virtual_keyboard){line, device, xkb_context_new(XKB_CONTEXT_NO_FLAGS)};
    keyboard->plain = keyboard->context ? compile(keyboard) : NULL;
    int status = upload(keyboard, keyboard->plain, err);
    if (status == 0 && !(keyboard->state = xkb_state_new(keyboard->plain)))
        return error_no_memory(err);
    return status;
}

void virtual_keyboard_close(struct virtual_keyboard *keyboard)
{
    if (keyboard->device)
        zwp_virtual_keyboard_v1_destroy(keyboard->device);
    xkb_state_unref(keyboard->state);
    xkb_keymap_unref(keyboard->plain);
    xkb_context_unref(keyboard->context);
    *keyboard = (struct virtual_keyboard){0};
}

static struct key_place find(const struct virtual_keyboard *keyboard, uint32_t keysym)
{
    for (int loan = 0; loan < keyboard->loan_count; loan++) {
        if (keyboard->loans[loan] == keysym)
            return (struct key_place){lending_key(loan), loan < LENDING_KEYS ? 2 : 3};
    }
    /* Shift is the way to the second level only on keys that print. */
    return layout_find(keyboard->plain, 0, keysym_is_character(keysym) ? 2 : 1, keysym);
}

/* Lends keys to the first keysym, which has none, and to as many after it as there is room for. */
static int lend(struct virtual_keyboard *keyboard, const uint32_t *keysyms, size_t count,
                struct error *err)
{
    keyboard->loan_count = 0;
    for (size_t i = 0; i < count && keyboard->loan_count < LOANS_MAX; i++) {
        if (!find(keyboard, keysyms[i]).keycode)
            keyboard->loans[keyboard->loan_count++] = keysyms[i];
    }
    struct xkb_keymap *keymap = compile(keyboard);
    int status = upload(keyboard, keymap, err);
    xkb_keymap_unref(keymap);
    keyboard->loan_count = status < 0 ? 0 : keyboard->loan_count;
    return status;
}

static void tell_modifiers(struct virtual_keyboard *keyboard, uint32_t held, uint32_t locked)
{
    if (keyboard->told[0] != held || keyboard->told[1] != locked)
        zwp_virtual_keyboard_v1_modifiers(keyboard->device, held, 0, locked, 0);
    keyboard->told[0] = held;
    keyboard->told[1] = locked;
}

static uint32_t modifiers_of(const struct virtual_keyboard *keyboard, enum xkb_state_component kind)
{
    return xkb_state_serialize_mods(keyboard->state, kind);
}

static void tell_state(struct virtual_keyboard *keyboard)
{
    tell_modifiers(keyboard, modifiers_of(keyboard, XKB_STATE_MODS_DEPRESSED),
                   modifiers_of(keyboard, XKB_STATE_MODS_LOCKED));
}

static uint32_t modifiers_for(struct key_place place)
{
    return (place.level & 1 ? SHIFT : 0) | (place.level & 2 ? LEVEL_THREE : 0);
}

static void send_key(struct virtual_keyboard *keyboard, xkb_keycode_t code, bool down)
{
    zwp_virtual_keyboard_v1_key(keyboard->device, (uint32_t)(clock_now_us() / US_PER_MS),
                                code - EVDEV_OFFSET, down);
}

static int find_down(const struct virtual_keyboard *keyboard, uint32_t keysym, xkb_keycode_t code)
{
    int index = keyboard->down_count - 1;
    while (index >= 0 && keyboard->down[index].keysym != keysym &&
           keyboard->down[index].keycode != code)
        index--;
    return index;
}

static void lift(struct virtual_keyboard *keyboard, int index)
{
    if (index < 0)
        return;
    xkb_keycode_t code = keyboard->down[index].keycode;
    keyboard->down[index] = keyboard->down[--keyboard->down_count];
    send_key(keyboard, code, false);
    xkb_state_update_key(keyboard->state, code, XKB_KEY_UP);
    tell_state(keyboard);
}

int virtual_keyboard_press(struct virtual_keyboard *keyboard, uint32_t keysym,
                           enum key_meaning meaning, struct error *err)
{
    int status = line_pace(keyboard->line, err);
    if (status < 0 || find_down(keyboard, keysym, 0) >= 0 ||
        keyboard->down_count == KEYS_DOWN_MAX ||
        (!find(keyboard, keysym).keycode && (status = lend(keyboard, &keysym, 1, err)) < 0))
        return status;
    struct key_place place = find(keyboard, keysym);
    lift(keyboard, find_down(keyboard, 0, place.keycode));
    bool is_exact = meaning == KEY_EXACT && keysym_is_character(keysym);
    uint32_t held = modifiers_of(keyboard, XKB_STATE_MODS_DEPRESSED);
    tell_modifiers(keyboard, (is_exact ? held & ~SHIFT : held) | modifiers_for(place),
                   is_exact ? 0 : modifiers_of(keyboard, XKB_STATE_MODS_LOCKED));
    send_key(keyboard, place.keycode, true);
    keyboard->down[keyboard->down_count].keysym = keysym;
    keyboard->down[keyboard->down_count++].keycode = place.keycode;
    /* A character keeps its modifiers while it repeats. */
    if (xkb_state_update_key(keyboard->state, place.keycode, XKB_KEY_DOWN))
        tell_state(keyboard);
    return 0;
}

void virtual_keyboard_release(struct virtual_keyboard *keyboard, uint32_t keysym)
{
    lift(keyboard, find_down(keyboard, keysym, 0));
}

int virtual_keyboard_type(struct virtual_keyboard *keyboard, const uint32_t *keysyms, size_t count,
                          struct error *err)
{
    int status = 0;
    for (size_t i = 0; i < count && (status = line_pace(keyboard->line, err)) == 0; i++) {
        if (!find(keyboard, keysyms[i]).keycode &&
            (status = lend(keyboard, keysyms + i, count - i, err)) < 0)
            break;
        struct key_place place = find(keyboard, keysyms[i]);
        lift(keyboard, find_down(keyboard, 0, place.keycode));
        tell_modifiers(keyboard, modifiers_for(place), 0);
        send_key(keyboard, place.keycode, true);
        send_key(keyboard, place.keycode, false);
    }
    tell_state(keyboard);
    return status;
}
