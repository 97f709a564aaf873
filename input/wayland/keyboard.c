/* A virtual keyboard. It has a keymap of its own, so the user's does not matter. */
#include "input/wayland/wayland_seat.h"

#include <protocols/virtual-keyboard-unstable-v1.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "input/keysyms.h"

static int upload(struct virtual_keyboard *keyboard, struct error *err)
{
    char *text = virtual_keymap_text(&keyboard->keymap);
    int fd = memfd_create("keymap", MFD_CLOEXEC);
    ssize_t size = text ? (ssize_t)strlen(text) + 1 : 0;
    int status = size && write(fd, text, (size_t)size) == size ? 0 : error_no_memory(err);
    if (status == 0)
        zwp_virtual_keyboard_v1_keymap(keyboard->device, WL_KEYBOARD_KEYMAP_FORMAT_XKB_V1, fd,
                                       (uint32_t)size);
    keyboard->sent.held = UINT32_MAX; /* a keymap resets the compositor's state */
    if (fd >= 0)
        close(fd);
    free(text);
    return status;
}

int virtual_keyboard_open(struct virtual_keyboard *keyboard, struct wayland_client *client,
                          struct zwp_virtual_keyboard_v1 *device, struct error *err)
{
    *keyboard = (struct virtual_keyboard){client, device};
    int status = virtual_keymap_init(&keyboard->keymap, err);
    if (status == 0 && !(keyboard->state = xkb_state_new(keyboard->keymap.plain)))
        return error_no_memory(err);
    return status < 0 ? status : upload(keyboard, err);
}

void virtual_keyboard_close(struct virtual_keyboard *keyboard)
{
    if (keyboard->device)
        zwp_virtual_keyboard_v1_destroy(keyboard->device);
    xkb_state_unref(keyboard->state);
    virtual_keymap_free(&keyboard->keymap);
    *keyboard = (struct virtual_keyboard){0};
}

/* Finds the first keysym. If that needs a slot, those after it get theirs in the same new keymap.
 */
static int find_or_add(struct virtual_keyboard *keyboard, const uint32_t *keysyms, size_t count,
                       enum shift shift, struct key_place *out, struct error *err)
{
    struct virtual_keymap *keymap = &keyboard->keymap;
    int status = 0;
    while (status == 0 && !(*out = virtual_keymap_use(keymap, *keysyms, shift)).keycode) {
        if ((status = wayland_pause(keyboard->client, virtual_keymap_room_us(keymap, shift), err)) <
            0)
            break;
        for (int i = 0; i < keyboard->down_count; i++)
            virtual_keymap_use(keymap, keyboard->down[i].keysym, SHIFT_EITHER);
        struct virtual_keymap before = *keymap;
        virtual_keymap_add(keymap, keysyms, count, shift);
        if ((status = upload(keyboard, err)) < 0)
            *keymap = before;
    }
    return status;
}

static void send_modifiers(struct virtual_keyboard *keyboard, struct modifier_masks now)
{
    if (memcmp(&keyboard->sent, &now, sizeof now) != 0)
        zwp_virtual_keyboard_v1_modifiers(keyboard->device, now.held, 0, now.locked, now.group);
    keyboard->sent = now;
}

static uint32_t modifiers_of(const struct virtual_keyboard *keyboard, enum xkb_state_component kind)
{
    return xkb_state_serialize_mods(keyboard->state, kind);
}

bool virtual_keyboard_holds_shift(const struct virtual_keyboard *keyboard)
{
    return modifiers_of(keyboard, XKB_STATE_MODS_DEPRESSED) & MODIFIER_SHIFT;
}

static void send_state(struct virtual_keyboard *keyboard)
{
    send_modifiers(keyboard,
                   (struct modifier_masks){modifiers_of(keyboard, XKB_STATE_MODS_DEPRESSED),
                                           modifiers_of(keyboard, XKB_STATE_MODS_LOCKED)});
}

static uint32_t modifiers_for(struct key_place place)
{
    return (place.level & 1 ? MODIFIER_SHIFT : 0) | (place.level & 2 ? MODIFIER_ALT_GR : 0);
}

static void send_key(struct virtual_keyboard *keyboard, xkb_keycode_t code, bool down)
{
    zwp_virtual_keyboard_v1_key(keyboard->device, (uint32_t)(clock_now_us() / US_PER_MS),
                                code - EVDEV_OFFSET, down);
}

static void send_modifier_keys(struct virtual_keyboard *keyboard, struct key_place place, bool down)
{
    struct xkb_keymap *plain = keyboard->keymap.plain;
    if (modifiers_for(place) & MODIFIER_SHIFT)
        send_key(keyboard, xkb_keymap_key_by_name(plain, "LFSH"), down);
    if (modifiers_for(place) & MODIFIER_ALT_GR)
        send_key(keyboard, xkb_keymap_key_by_name(plain, "LVL3"), down);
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
    virtual_keymap_use(&keyboard->keymap, keyboard->down[index].keysym, SHIFT_EITHER);
    keyboard->down[index] = keyboard->down[--keyboard->down_count];
    send_key(keyboard, code, false);
    xkb_state_update_key(keyboard->state, code, XKB_KEY_UP);
    send_state(keyboard);
}

int virtual_keyboard_press(struct virtual_keyboard *keyboard, uint32_t keysym, enum key_mode mode,
                           struct error *err)
{
    int status = wayland_pace(keyboard->client, err);
    if (status < 0 || find_down(keyboard, keysym, 0) >= 0 || keyboard->down_count == KEYS_DOWN_MAX)
        return status;
    bool is_exact = mode == KEY_EXACT && keysym_is_character(keysym);
    uint32_t held =
        modifiers_of(keyboard, XKB_STATE_MODS_DEPRESSED) & ~(is_exact ? MODIFIER_SHIFT : 0);
    struct key_place place;
    enum shift shift = held & MODIFIER_SHIFT ? SHIFT_DOWN : SHIFT_UP;
    if ((status = find_or_add(keyboard, &keysym, 1, shift, &place, err)) < 0 ||
        (status = wayland_separate_keys(keyboard->client, place.keycode, err)) < 0)
        return status;
    lift(keyboard, find_down(keyboard, 0, place.keycode));
    uint32_t locked = is_exact ? 0 : modifiers_of(keyboard, XKB_STATE_MODS_LOCKED);
    send_modifiers(keyboard,
                   (struct modifier_masks){held | modifiers_for(place), locked, place.group});
    send_key(keyboard, place.keycode, true);
    keyboard->down[keyboard->down_count].keysym = keysym;
    keyboard->down[keyboard->down_count++].keycode = place.keycode;
    /* A character keeps its modifiers while it repeats. */
    if (xkb_state_update_key(keyboard->state, place.keycode, XKB_KEY_DOWN))
        send_state(keyboard);
    return 0;
}

int virtual_keyboard_release(struct seat *seat, uint32_t keysym, struct error *err)
{
    struct virtual_keyboard *keyboard = &((struct wayland_seat *)seat)->keyboard;
    (void)err;
    lift(keyboard, find_down(keyboard, keysym, 0));
    return 0;
}

int virtual_keyboard_type(struct virtual_keyboard *keyboard, const uint32_t *keysyms, size_t count,
                          struct error *err)
{
    int status = 0;
    for (size_t i = 0; i < count; i++) {
        struct key_place place;
        if ((status = wayland_pace_series(keyboard->client, i, err)) < 0 ||
            (status = find_or_add(keyboard, keysyms + i, count - i, SHIFT_EITHER, &place, err)) <
                0 ||
            (status = wayland_separate_keys(keyboard->client, place.keycode, err)) < 0)
            break;
        lift(keyboard, find_down(keyboard, 0, place.keycode));
        /* At Xwayland's first key ever, Qt forgets the modifiers that it was told of before. */
        bool uses_modifier_keys = i == 0 && keyboard->down_count == 0;
        if (uses_modifier_keys)
            send_modifier_keys(keyboard, place, true);
        send_modifiers(keyboard,
                       (struct modifier_masks){modifiers_for(place), .group = place.group});
        send_key(keyboard, place.keycode, true);
        send_key(keyboard, place.keycode, false);
        if (uses_modifier_keys) {
            send_modifier_keys(keyboard, place, false);
            send_state(keyboard);
        }
        keyboard->client->seat.typed++;
    }
    send_state(keyboard);
    return status;
}
