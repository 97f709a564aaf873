/* When the keyboard's keymap gains the keysyms that it lacks, and when it is restored. */

#include "input/x11/keyboard.h"
#include "input/x11/windows.h"

#define FIRST_LOOKUP_US (50 * US_PER_MS)
/* How long a program that cannot be asked is given, before its keys get other keysyms. */
#define TRUST_US (60 * US_PER_S)
#define REST_US (2 * US_PER_S) /* of remapped keys, before the keymap is restored */
#define RESTORE_POLL_US (50 * US_PER_MS)
#define CLOSING_TIMEOUT_US (300 * US_PER_MS)

void keyboard_save(struct x11_keyboard *keyboard)
{
    journal_save(&keyboard->journal, keyboard->client, keyboard->modifiers.locks, &keyboard->remap);
}

int keyboard_refresh(struct x11_keyboard *keyboard, struct error *err)
{
    struct x11_client *client = keyboard->client;
    modifiers_restore(&keyboard->modifiers, client);
    int status = x11_client_check(client, err);
    if (status < 0 || (status = keymap_load(&keyboard->keymap, client, err)) < 0)
        return status;
    remap_prune(&keyboard->remap, &keyboard->keymap);
    journal_hide_other_keys(&keyboard->journal, client, &keyboard->keymap);
    return 0;
}

static int write_keymap(struct x11_keyboard *keyboard, struct error *err)
{
    /* Real keyboards keep their own keymaps, unless the server is too old to follow XTEST's. */
    const xcb_xkb_device_spec_t devices[] = {XTEST_KEYBOARD, XCB_XKB_ID_USE_CORE_KBD};
    struct x11_client *client = keyboard->client;
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        int status =
            remap_send(&keyboard->remap, &keyboard->keymap, &client->conn, devices[i], err);
        keyboard_save(keyboard);
        if (status < 0 || (status = keymap_load(&keyboard->keymap, client, err)) < 0)
            return status;
        if (remap_is_in_force(&keyboard->remap, &keyboard->keymap))
            return 0;
    }
    return error_set(err, FAULT_FAILED, "the X server did not let its keymap be changed");
}

/* The program that keys go to now, which is then behind. */
static uint32_t note_reader(struct x11_keyboard *keyboard)
{
    struct x11_client *client = keyboard->client;
    remap_keep_readers(&keyboard->remap, programs_behind(keyboard->programs, INT64_MAX));
    keyboard->last_remapped_key_us = clock_now_us();
    return device_is_grabbed(client, DEVICE_KEYBOARD)
               ? programs_note_grab(keyboard->programs)
               : programs_note(keyboard->programs, window_with_focus(&client->conn));
}

void keyboard_note_readers(struct x11_keyboard *keyboard, const struct key_run *run)
{
    bool is_remapped = false;
    for (size_t i = 0; i < run->count; i++)
        is_remapped |= run->strokes[i].is_remapped;
    uint32_t reader = is_remapped ? note_reader(keyboard) : 0;
    for (size_t i = 0; i < run->count && reader; i++)
        remap_add_readers(&keyboard->remap, run->strokes[i].keysym, reader);
}

/* Finds places for as many of the keysyms as there is room for. False if that is none. */
static bool plan(struct x11_keyboard *keyboard, const uint32_t *keysyms, size_t count)
{
    struct remap *remap = &keyboard->remap;
    uint32_t behind = programs_behind(keyboard->programs, TRUST_US);
    remap_keep_readers(remap, behind);
    /* No place that the text needs may go to a later part of it. */
    uint32_t pin = ~behind & (behind + 1);
    size_t planned = 0;
    for (struct stroke unused; pin && planned < count; planned++) {
        if (!remap_find(&keyboard->remap, &keyboard->keymap, keysyms[planned], &unused) &&
            !remap_add(remap, &keyboard->keymap, keysyms[planned]))
            break;
        remap_add_readers(remap, keysyms[planned], pin);
    }
    remap_keep_readers(remap, behind);
    return planned > 0;
}

static int report_behind(const struct x11_keyboard *keyboard, const char *what, struct error *err)
{
    int fault = error_set(err, FAULT_TIMEOUT,
                          "%s, so characters that the layout lacks could be lost: put the "
                          "text on the clipboard and paste it",
                          what);
    return x11_client_explain(keyboard->client, fault, err);
}

static int await_room(struct x11_keyboard *keyboard, int64_t until_us, struct error *err)
{
    uint32_t readers = remap_keep_readers(&keyboard->remap, UINT32_MAX);
    if (!readers)
        return error_set(err, FAULT_UNSUPPORTED,
                         "the layout lacks a character, and has no key to spare");
    if (programs_ask(keyboard->programs, readers, until_us) == readers)
        return report_behind(keyboard, "a program has not shown that it has taken its keys", err);
    return keyboard_refresh(keyboard, err);
}

int keyboard_extend_keymap(struct x11_keyboard *keyboard, const uint32_t *keysyms, size_t count,
                           struct error *err)
{
    struct x11_client *client = keyboard->client;
    struct x11_programs *programs = keyboard->programs;
    int64_t until_us = clock_now_us() + PROGRAM_TIMEOUT_US;
    /* A program that cannot be told of the change must be through with its first lookup. */
    if (device_is_grabbed(client, DEVICE_KEYBOARD))
        x11_client_await(client, keyboard->last_key_us + FIRST_LOOKUP_US, NULL, NULL);
    int status = 0;
    while (status == 0 && !plan(keyboard, keysyms, count))
        status = await_room(keyboard, until_us, err);
    if (status < 0 || (status = write_keymap(keyboard, err)) < 0)
        return status;
    /* A window manager's shortcuts are grabs of keycodes, which it must first renew. */
    window_manager_sync(client, clock_now_us() + MANAGER_TIMEOUT_US);
    uint32_t reader = note_reader(keyboard);
    /* Chromium looks keys up through a second connection, which must hear of the change first. */
    if (!programs_await(programs, reader & programs_taking_pings(programs), until_us))
        return report_behind(keyboard, "the program that has the focus does not answer", err);
    programs_tell_of_keymap(programs, reader);
    return 0;
}

void keyboard_connect(struct x11_keyboard *keyboard)
{
    keyboard->modifiers = (struct modifiers){0};
    keyboard->remap.key_count = 0;
    journal_open(&keyboard->journal, keyboard->client, &keyboard->remap);
    if (keyboard->remap.key_count && keyboard_refresh(keyboard, &(struct error){0}) == 0)
        remap_set_all_readers(&keyboard->remap, note_reader(keyboard));
    keyboard_save(keyboard);
}

static bool holds_a_key(const struct x11_keyboard *keyboard)
{
    for (int code = 0; code < KEYCODE_COUNT; code++) {
        if (keyboard->modifiers.held[code])
            return true;
    }
    return false;
}

static void restore_keymap(struct x11_keyboard *keyboard)
{
    struct error unused;
    if (keyboard_refresh(keyboard, &unused) < 0)
        return;
    remap_clear(&keyboard->remap);
    write_keymap(keyboard, &unused);
    remap_prune(&keyboard->remap, &keyboard->keymap);
    keyboard_save(keyboard);
    programs_stop_asking(keyboard->programs);
}

int64_t keyboard_restore_when_unused(struct x11_keyboard *keyboard)
{
    if (!keyboard->remap.key_count || holds_a_key(keyboard) || !x11_is_up(&keyboard->client->conn))
        return INT64_MAX;
    int64_t now_us = clock_now_us(), unused_us = now_us - keyboard->last_remapped_key_us;
    if (unused_us < REST_US)
        return keyboard->last_remapped_key_us + REST_US;
    uint32_t readers = remap_keep_readers(&keyboard->remap, UINT32_MAX);
    if (!programs_await(keyboard->programs, readers, now_us))
        return now_us + (unused_us < REST_US + US_PER_S ? RESTORE_POLL_US : US_PER_S);
    restore_keymap(keyboard);
    return INT64_MAX;
}

void keyboard_close(struct x11_keyboard *keyboard)
{
    struct x11_programs *programs = keyboard->programs;
    modifiers_restore(&keyboard->modifiers, keyboard->client);
    if (keyboard->remap.key_count) {
        programs_await(programs,
                       remap_keep_readers(&keyboard->remap, programs_behind(programs, INT64_MAX)),
                       clock_now_us() + CLOSING_TIMEOUT_US);
        if (!remap_keep_readers(&keyboard->remap, programs_behind(programs, REST_US)))
            restore_keymap(keyboard);
    }
    keyboard_save(keyboard);
    keymap_free(&keyboard->keymap);
}
