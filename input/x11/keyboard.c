#include "input/x11/keyboard.h"

#include <errno.h>

#include "input/keysyms.h"
#include "input/x11/focus.h"
#include "input/x11/windows.h"

#define ALL_MODIFIERS 0xff
#define RUN_MAX_KEYS 32 /* that go out in one write */
/* Programs take a release and a press within 1 ms for auto-repeat, and LibreOffice drops that. */
#define SAME_KEY_MS 2
#define HELD_PATIENCE_US (2 * US_PER_S)
#define HELD_LOOK_EVERY_US (10 * US_PER_MS)
#define FIRST_LOOKUP_US (50 * US_PER_MS)
/* How long a program that cannot be asked is given, before its keys get other keysyms. */
#define TRUST_US (60 * US_PER_S)
#define REST_US (2 * US_PER_S) /* of remapped keys, before the keymap is restored */
#define TIDY_EVERY_US (50 * US_PER_MS)
#define CLOSING_PATIENCE_US (300 * US_PER_MS)

/* Keys that go out in one write. Enter and Tab end a run, since they often move the focus. */
struct run {
    struct stroke strokes[RUN_MAX_KEYS];
    size_t count;
};

void keyboard_save(struct keyboard *keyboard)
{
    journal_save(&keyboard->journal, keyboard->session, keyboard->modifiers.locks,
                 &keyboard->remap);
}

static int refresh(struct keyboard *keyboard, struct error *err)
{
    struct session *session = keyboard->session;
    modifiers_relax(&keyboard->modifiers, session);
    int status = session_check(session, err);
    if (status == 0 && (status = keymap_load(&keyboard->keymap, session, err)) == 0)
        remap_prune(&keyboard->remap, &keyboard->keymap);
    return status;
}

static int write_keymap(struct keyboard *keyboard, struct error *err)
{
    /* Real keyboards keep their own keymaps, unless the server is too old to follow XTEST's. */
    const xcb_xkb_device_spec_t devices[] = {XTEST_KEYBOARD, XCB_XKB_ID_USE_CORE_KBD};
    struct session *session = keyboard->session;
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        int status =
            remap_send(&keyboard->remap, &keyboard->keymap, &session->link, devices[i], err);
        keyboard_save(keyboard);
        if (status < 0 || (status = keymap_load(&keyboard->keymap, session, err)) < 0)
            return status;
        if (remap_is_in_force(&keyboard->remap, &keyboard->keymap))
            return 0;
    }
    return error_set(err, -EIO, "the X server did not let its keymap be changed");
}

/* The program that keys go to now, which is then behind. */
static uint32_t note_reader(struct keyboard *keyboard)
{
    struct session *session = keyboard->session;
    remap_keep_readers(&keyboard->remap, programs_behind(keyboard->programs, INT64_MAX));
    keyboard->last_remapped_key_us = clock_now_us();
    return device_is_grabbed(session, DEVICE_KEYBOARD)
               ? programs_note_grab(keyboard->programs)
               : programs_note(keyboard->programs, session, window_with_focus(&session->link));
}

static bool find_stroke(const struct keyboard *keyboard, uint32_t keysym, struct stroke *out)
{
    return remap_find(&keyboard->remap, &keyboard->keymap, keysym, out);
}

/* Finds places for as many of the keysyms as there is room for. False if that is none. */
static bool plan(struct keyboard *keyboard, const uint32_t *keysyms, size_t count)
{
    struct remap *remap = &keyboard->remap;
    uint32_t behind = programs_behind(keyboard->programs, TRUST_US);
    remap_keep_readers(remap, behind);
    /* No place that the text needs may go to a later part of it. */
    uint32_t pin = ~behind & (behind + 1);
    size_t planned = 0;
    for (struct stroke unused; pin && planned < count; planned++) {
        if (!find_stroke(keyboard, keysyms[planned], &unused) &&
            !remap_add(remap, &keyboard->keymap, keysyms[planned]))
            break;
        remap_add_readers(remap, keysyms[planned], pin);
    }
    remap_keep_readers(remap, behind);
    return planned > 0;
}

static int say_behind(const struct keyboard *keyboard, const char *what, struct error *err)
{
    int status = session_check(keyboard->session, err);
    return status < 0 ? status
                      : error_set(err, -ETIME,
                                  "%s, so characters that the layout lacks could be lost: put the "
                                  "text on the clipboard and paste it",
                                  what);
}

static int await_room(struct keyboard *keyboard, int64_t until_us, struct error *err)
{
    uint32_t readers = remap_keep_readers(&keyboard->remap, UINT32_MAX);
    if (!readers)
        return error_set(err, -ENOTSUP, "the layout lacks a character, and has no key to spare");
    if (programs_ask(keyboard->programs, keyboard->session, readers, until_us) == readers)
        return say_behind(keyboard, "a program has not shown that it has taken its keys", err);
    return refresh(keyboard, err);
}

/* Puts the first keysym on a key, and as many after it as there is room for. */
static int extend_keymap(struct keyboard *keyboard, const uint32_t *keysyms, size_t count,
                         struct error *err)
{
    struct session *session = keyboard->session;
    struct programs *programs = keyboard->programs;
    int64_t until_us = clock_now_us() + PROGRAM_PATIENCE_US;
    /* A program that cannot be told of the change must be through with its first lookup. */
    if (device_is_grabbed(session, DEVICE_KEYBOARD))
        session_await(session, keyboard->last_key_us + FIRST_LOOKUP_US, NULL, NULL);
    int status = 0;
    while (status == 0 && !plan(keyboard, keysyms, count))
        status = await_room(keyboard, until_us, err);
    if (status < 0 || (status = write_keymap(keyboard, err)) < 0)
        return status;
    /* A window manager's shortcuts are grabs of keycodes, which it must first renew. */
    window_manager_sync(session, clock_now_us() + MANAGER_PATIENCE_US);
    uint32_t reader = note_reader(keyboard);
    programs_tell_of_keymap(programs, session, reader);
    /* Chromium looks keys up through a second connection, which must hear of the change first. */
    if (!programs_await(programs, session, reader & programs_taking_pings(programs), until_us))
        return say_behind(keyboard, "the program that has the focus does not answer", err);
    return 0;
}

/* Releases what others hold, if it would spoil the run: a real keyboard's modifiers, and the run's
 * own keys, since X drops the press of a key that is down. Returns whether there was nothing. */
static bool clear_way(struct keyboard *keyboard, const struct run *run)
{
    const struct keymap *keymap = &keyboard->keymap;
    uint8_t real = modifiers_of_real_keys(&keyboard->modifiers, keymap);
    bool is_needed[KEYCODE_COUNT] = {0}, is_clear = !real;
    for (size_t i = 0; i < run->count; i++)
        is_needed[run->strokes[i].keycode] = true;
    for (int code = 0; code < KEYCODE_COUNT; code++) {
        if (keymap->is_down[code] && !keyboard->modifiers.held[code] &&
            (is_needed[code] || keymap->modifiers[code] & real)) {
            session_fake(keyboard->session, XCB_KEY_RELEASE, (uint8_t)code, 0, 0);
            is_clear = false;
        }
    }
    return is_clear;
}

static void find_run(const struct keyboard *keyboard, const uint32_t *keysyms, size_t count,
                     struct run *run)
{
    run->count = 0;
    while (run->count < count && run->count < RUN_MAX_KEYS &&
           find_stroke(keyboard, keysyms[run->count], &run->strokes[run->count])) {
        uint32_t keysym = keysyms[run->count++];
        if (keysym == XKB_KEY_Return || keysym == XKB_KEY_Tab)
            break;
    }
}

static void note_readers(struct keyboard *keyboard, const struct run *run)
{
    bool is_remapped = false;
    for (size_t i = 0; i < run->count; i++)
        is_remapped |= run->strokes[i].is_remapped;
    uint32_t reader = is_remapped ? note_reader(keyboard) : 0;
    for (size_t i = 0; i < run->count && reader; i++)
        remap_add_readers(&keyboard->remap, run->strokes[i].keysym, reader);
}

static int find_run_afresh(struct keyboard *keyboard, const uint32_t *keysyms, size_t count,
                           struct run *run, struct error *err)
{
    int status = focus_aim(keyboard->session, keyboard->target, DEVICE_KEYBOARD, err);
    if (status == 0 && (status = refresh(keyboard, err)) == 0)
        find_run(keyboard, keysyms, count, run);
    return status;
}

/* Gets the keyboard ready for a run of one or more of the keysyms, from the first on. */
static int prepare(struct keyboard *keyboard, const uint32_t *keysyms, size_t count,
                   struct run *run, struct error *err)
{
    int status = find_run_afresh(keyboard, keysyms, count, run, err);
    if (status == 0 && !run->count && (status = extend_keymap(keyboard, keysyms, count, err)) == 0)
        status = find_run_afresh(keyboard, keysyms, count, run, err);
    int64_t until_us = clock_now_us() + HELD_PATIENCE_US;
    while (status == 0 && !clear_way(keyboard, run)) {
        if (clock_now_us() > until_us)
            return error_set(err, -EBUSY, "a key is down, and does not come up when released");
        session_await(keyboard->session, clock_now_us() + HELD_LOOK_EVERY_US, NULL, NULL);
        status = find_run_afresh(keyboard, keysyms, count, run, err);
    }
    if (status == 0 && !run->count)
        return error_set(err, -EBUSY, "another program has just changed the keymap");
    if (status == 0)
        note_readers(keyboard, run);
    return status;
}

static void strike(struct keyboard *keyboard, const struct stroke *stroke, uint8_t lift)
{
    struct session *session = keyboard->session;
    /* X drops the press of a key that is down, as when it is held for another of its keysyms. */
    if (keyboard->modifiers.held[stroke->keycode])
        session_fake(session, XCB_KEY_RELEASE, stroke->keycode, 0, 0);
    keyboard->modifiers.held[stroke->keycode] = 0;
    modifiers_set(&keyboard->modifiers, session, &keyboard->keymap, stroke, lift);
    session->delay_ms = stroke->keycode == keyboard->last_key ? SAME_KEY_MS : 0;
    session_fake(session, XCB_KEY_PRESS, stroke->keycode, 0, 0);
    keyboard->last_key = stroke->keycode;
    keyboard->last_key_us = clock_now_us();
}

static void lift_others(struct keyboard *keyboard, bool lifts)
{
    modifiers_lift_others(&keyboard->modifiers, keyboard->session, &keyboard->keymap, lifts);
}

int keyboard_press(struct keyboard *keyboard, uint32_t keysym, enum key_meaning meaning,
                   struct error *err)
{
    struct run run = {0};
    int status = prepare(keyboard, &keysym, 1, &run, err);
    if (status < 0)
        return status;
    const struct stroke *stroke = run.strokes;
    bool is_modifier = keyboard->keymap.modifiers[stroke->keycode];
    bool is_exact = meaning == KEY_EXACT && keysym_is_character(keysym);
    if (!is_modifier)
        lift_others(keyboard, true);
    /* The modifiers stay set, for the key to repeat with. */
    strike(keyboard, stroke,
           is_exact ? stroke->relevant & (XCB_MOD_MASK_SHIFT | XCB_MOD_MASK_5) : 0);
    keyboard->modifiers.held[stroke->keycode] = keysym;
    if (!is_modifier)
        lift_others(keyboard, false);
    keyboard_save(keyboard);
    return 0;
}

void keyboard_release(struct keyboard *keyboard, uint32_t keysym)
{
    struct modifiers *modifiers = &keyboard->modifiers;
    for (int code = 0; code < KEYCODE_COUNT; code++) {
        if (modifiers->held[code] != keysym)
            continue;
        session_fake(keyboard->session, XCB_KEY_RELEASE, (uint8_t)code, 0, 0);
        modifiers->held[code] = 0;
        modifiers->lifted[code] = false;
    }
    modifiers_relax(modifiers, keyboard->session);
    /* It may have repeated until now. */
    struct run run = {0};
    find_run(keyboard, &keysym, link_is_up(&keyboard->session->link), &run);
    note_readers(keyboard, &run);
}

static void type_run(struct keyboard *keyboard, const struct run *run)
{
    lift_others(keyboard, true);
    for (size_t i = 0; i < run->count; i++) {
        strike(keyboard, &run->strokes[i], ALL_MODIFIERS);
        session_fake(keyboard->session, XCB_KEY_RELEASE, run->strokes[i].keycode, 0, 0);
    }
    modifiers_relax(&keyboard->modifiers, keyboard->session);
    lift_others(keyboard, false);
    session_sync(keyboard->session);
    note_readers(keyboard, run); /* the focus may have moved meanwhile */
}

int keyboard_type(struct keyboard *keyboard, const uint32_t *keysyms, size_t count, size_t *typed,
                  struct error *err)
{
    struct run run = {0};
    for (size_t done = 0; done < count; done += run.count) {
        int status = prepare(keyboard, keysyms + done, count - done, &run, err);
        if (status < 0)
            return status;
        type_run(keyboard, &run);
        *typed += run.count;
    }
    return 0;
}

void keyboard_connect(struct keyboard *keyboard)
{
    keyboard->modifiers = (struct modifiers){0};
    keyboard->remap.key_count = 0;
    journal_open(&keyboard->journal, keyboard->session, &keyboard->remap);
    if (keyboard->remap.key_count && refresh(keyboard, &(struct error){0}) == 0)
        remap_give_reader(&keyboard->remap, note_reader(keyboard));
    keyboard_save(keyboard);
}

static bool holds_a_key(const struct keyboard *keyboard)
{
    for (int code = 0; code < KEYCODE_COUNT; code++) {
        if (keyboard->modifiers.held[code])
            return true;
    }
    return false;
}

static void restore_keymap(struct keyboard *keyboard)
{
    struct error unused;
    if (refresh(keyboard, &unused) < 0)
        return;
    remap_clear(&keyboard->remap);
    write_keymap(keyboard, &unused);
    remap_prune(&keyboard->remap, &keyboard->keymap);
    keyboard_save(keyboard);
    programs_stop_asking(keyboard->programs);
}

int64_t keyboard_tidy(struct keyboard *keyboard)
{
    if (!keyboard->remap.key_count || holds_a_key(keyboard) ||
        !link_is_up(&keyboard->session->link))
        return INT64_MAX;
    int64_t now_us = clock_now_us(), rested_us = now_us - keyboard->last_remapped_key_us;
    if (rested_us < REST_US)
        return keyboard->last_remapped_key_us + REST_US;
    uint32_t readers = remap_keep_readers(&keyboard->remap, UINT32_MAX);
    if (!programs_await(keyboard->programs, keyboard->session, readers, now_us))
        return now_us + (rested_us < REST_US + US_PER_S ? TIDY_EVERY_US : US_PER_S);
    restore_keymap(keyboard);
    return INT64_MAX;
}

void keyboard_close(struct keyboard *keyboard)
{
    struct programs *programs = keyboard->programs;
    modifiers_relax(&keyboard->modifiers, keyboard->session);
    if (keyboard->remap.key_count) {
        programs_await(programs, keyboard->session,
                       remap_keep_readers(&keyboard->remap, programs_behind(programs, INT64_MAX)),
                       clock_now_us() + CLOSING_PATIENCE_US);
        if (!remap_keep_readers(&keyboard->remap, programs_behind(programs, REST_US)))
            restore_keymap(keyboard);
    }
    keyboard_save(keyboard);
    keymap_free(&keyboard->keymap);
}
