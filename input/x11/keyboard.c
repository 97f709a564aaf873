#include "input/x11/keyboard.h"

#include "input/keysyms.h"
#include "input/x11/windows.h"

#define ALL_MODIFIERS 0xff
/* Programs take a release and a press within 1 ms for auto-repeat, and LibreOffice drops that. */
#define SAME_KEY_MS 2
#define HELD_TIMEOUT_US (2 * US_PER_S)
#define HELD_POLL_US (10 * US_PER_MS)

/* Releases what others hold, if it would spoil the run: a real keyboard's modifiers, and the run's
 * own keys, since X drops the press of a key that is down. Returns whether there was nothing. */
static bool release_foreign_keys(struct x11_keyboard *keyboard, const struct key_run *run)
{
    const struct x11_keymap *keymap = &keyboard->keymap;
    uint8_t real = modifiers_of_real_keys(&keyboard->modifiers, keymap);
    bool is_needed[KEYCODE_COUNT] = {0}, is_clear = !real;
    for (size_t i = 0; i < run->count; i++)
        is_needed[run->strokes[i].keycode] = true;
    for (int code = 0; code < KEYCODE_COUNT; code++) {
        if (keymap->is_down[code] && !keyboard->modifiers.held[code] &&
            (is_needed[code] || keymap->modifiers[code] & real)) {
            x11_client_fake_input(keyboard->client, XCB_KEY_RELEASE, (uint8_t)code, 0, 0);
            is_clear = false;
        }
    }
    return is_clear;
}

static void find_run(const struct x11_keyboard *keyboard, const uint32_t *keysyms, size_t count,
                     struct key_run *run)
{
    run->count = 0;
    while (run->count < count && run->count < RUN_MAX_KEYS &&
           remap_find(&keyboard->remap, &keyboard->keymap, keysyms[run->count],
                      &run->strokes[run->count])) {
        uint32_t keysym = keysyms[run->count++];
        if (keysym == XKB_KEY_Return || keysym == XKB_KEY_Tab)
            break;
    }
}

static int find_run_afresh(struct x11_keyboard *keyboard, const uint32_t *keysyms, size_t count,
                           struct key_run *run, struct error *err)
{
    int status = window_focus(keyboard->client, keyboard->target, DEVICE_KEYBOARD, err);
    if (status == 0 && (status = keyboard_refresh(keyboard, err)) == 0)
        find_run(keyboard, keysyms, count, run);
    return status;
}

/* Gets the keyboard ready for a run of one or more of the keysyms, from the first on. On
 * success the target is locked. */
static int prepare(struct x11_keyboard *keyboard, const uint32_t *keysyms, size_t count,
                   struct key_run *run, struct error *err)
{
    int status = find_run_afresh(keyboard, keysyms, count, run, err);
    if (status == 0 && !run->count &&
        (status = keyboard_extend_keymap(keyboard, keysyms, count, err)) == 0)
        status = find_run_afresh(keyboard, keysyms, count, run, err);
    int64_t until_us = clock_now_us() + HELD_TIMEOUT_US;
    while (status == 0 && !release_foreign_keys(keyboard, run)) {
        if (clock_now_us() > until_us)
            return error_set(err, FAULT_BUSY, "a key is down, and does not come up when released");
        x11_client_await(keyboard->client, clock_now_us() + HELD_POLL_US, NULL, NULL);
        status = find_run_afresh(keyboard, keysyms, count, run, err);
    }
    if (status == 0 && !run->count)
        return error_set(err, FAULT_BUSY, "another program has just changed the keymap");
    if (status < 0)
        return status;
    keyboard_note_readers(keyboard, run);
    return window_lock_target(keyboard->client, err);
}

static void press_stroke(struct x11_keyboard *keyboard, const struct stroke *stroke, uint8_t lift)
{
    struct x11_client *client = keyboard->client;
    /* X drops the press of a key that is down, as when it is held for another of its keysyms. */
    bool is_held = keyboard->modifiers.held[stroke->keycode];
    if (is_held)
        x11_client_fake_input(client, XCB_KEY_RELEASE, stroke->keycode, 0, 0);
    keyboard->modifiers.held[stroke->keycode] = 0;
    modifiers_set(&keyboard->modifiers, client, &keyboard->keymap, stroke, lift);
    bool is_soon = is_held || clock_now_us() - SAME_KEY_MS * US_PER_MS < keyboard->keys_taken_us;
    client->delay_ms = stroke->keycode == keyboard->last_key && is_soon ? SAME_KEY_MS : 0;
    keyboard->keys_taken_us = INT64_MAX;
    x11_client_fake_input(client, XCB_KEY_PRESS, stroke->keycode, 0, 0);
    keyboard->last_key = stroke->keycode;
    keyboard->last_key_us = clock_now_us();
}

static void lift_others(struct x11_keyboard *keyboard, bool lifts)
{
    modifiers_lift_others(&keyboard->modifiers, keyboard->client, &keyboard->keymap, lifts);
}

int keyboard_press(struct x11_keyboard *keyboard, uint32_t keysym, enum key_mode mode,
                   struct error *err)
{
    struct key_run run = {0};
    int status = prepare(keyboard, &keysym, 1, &run, err);
    if (status < 0)
        return status;
    const struct stroke *stroke = run.strokes;
    bool is_modifier = keyboard->keymap.modifiers[stroke->keycode];
    bool is_exact = mode == KEY_EXACT && keysym_is_character(keysym);
    if (!is_modifier)
        lift_others(keyboard, true);
    /* The modifiers stay set, for the key to repeat with. */
    press_stroke(keyboard, stroke,
                 is_exact ? stroke->relevant & (XCB_MOD_MASK_SHIFT | XCB_MOD_MASK_5) : 0);
    keyboard->modifiers.held[stroke->keycode] = keysym;
    if (!is_modifier)
        lift_others(keyboard, false);
    window_unlock_target(keyboard->client);
    keyboard_save(keyboard);
    return 0;
}

void keyboard_release(struct x11_keyboard *keyboard, uint32_t keysym)
{
    struct modifiers *modifiers = &keyboard->modifiers;
    for (int code = 0; code < KEYCODE_COUNT; code++) {
        if (modifiers->held[code] != keysym)
            continue;
        x11_client_fake_input(keyboard->client, XCB_KEY_RELEASE, (uint8_t)code, 0, 0);
        keyboard->keys_taken_us = INT64_MAX;
        modifiers->held[code] = 0;
        modifiers->lifted[code] = false;
    }
    modifiers_restore(modifiers, keyboard->client);
    /* It may have repeated until now. */
    struct key_run run = {0};
    find_run(keyboard, &keysym, x11_is_up(&keyboard->client->conn), &run);
    keyboard_note_readers(keyboard, &run);
}

static void type_run(struct x11_keyboard *keyboard, const struct key_run *run)
{
    lift_others(keyboard, true);
    for (size_t i = 0; i < run->count; i++) {
        press_stroke(keyboard, &run->strokes[i], ALL_MODIFIERS);
        x11_client_fake_input(keyboard->client, XCB_KEY_RELEASE, run->strokes[i].keycode, 0, 0);
    }
    modifiers_restore(&keyboard->modifiers, keyboard->client);
    lift_others(keyboard, false);
    window_unlock_target(keyboard->client);
    x11_client_sync(keyboard->client);
    keyboard_note_readers(keyboard, run); /* the focus may have moved meanwhile */
}

int keyboard_type(struct x11_keyboard *keyboard, const uint32_t *keysyms, size_t count,
                  size_t *typed, struct error *err)
{
    struct key_run run = {0};
    for (size_t done = 0; done < count; done += run.count) {
        int status = prepare(keyboard, keysyms + done, count - done, &run, err);
        if (status < 0)
            return status;
        type_run(keyboard, &run);
        *typed += run.count;
    }
    return 0;
}
