#include "input/x11/keyboard.h"

#include <errno.h>

#include "input/keysyms.h"

#define ECHO_PATIENCE_US (10 * US_PER_S)
#define BRIEF_PATIENCE_US (500 * US_PER_MS)
#define TIDY_EVERY_US (20 * US_PER_MS)
#define ALL_MODIFIERS 0xff

static bool catch_up(struct keyboard *keyboard, int64_t patience_us)
{
    struct echo *echo = &keyboard->echo;
    echo_ask(echo, keyboard->session);
    bool caught_up = echo_wait(echo, keyboard->session, clock_now_us() + patience_us);
    keyboard->deaf = caught_up ? XCB_NONE : echo->window;
    return caught_up;
}

/* For where going on without an answer does no harm, or very seldom. */
static void catch_up_briefly(struct keyboard *keyboard)
{
    struct echo *echo = &keyboard->echo;
    echo_ask(echo, keyboard->session);
    if (echo->window == keyboard->deaf && !echo->by_ping)
        return;
    if (!echo_wait(echo, keyboard->session, clock_now_us() + BRIEF_PATIENCE_US))
        keyboard->deaf = echo->window;
}

static int refresh(struct keyboard *keyboard, struct error *err)
{
    struct session *session = keyboard->session;
    posture_relax(&keyboard->posture, session);
    keyboard->recall_us = 0;
    if (!link_is_up(&session->link))
        return session_check(session, err);
    int status = keymap_load(&keyboard->keymap, session, err);
    if (status == 0 && !loans_stand(&keyboard->loans, &keyboard->keymap))
        keyboard->loans = (struct loans){0};
    return status;
}

static bool find_stroke(const struct keyboard *keyboard, uint32_t keysym, struct stroke *out)
{
    if (loans_find(&keyboard->loans, keysym, out))
        return true;
    const struct stroke *stroke = keymap_find(&keyboard->keymap, keysym);
    for (int i = 0; stroke && i < keyboard->loans.key_count; i++) {
        if (keyboard->loans.keys[i].keycode == stroke->keycode)
            return false;
    }
    if (stroke)
        *out = *stroke;
    return stroke;
}

/* Plans loans for as many of the keysyms as there is room for, and returns that number. */
static size_t plan_loans(struct keyboard *keyboard, const uint32_t *keysyms, size_t count)
{
    size_t planned = 0;
    struct stroke unused;
    while (planned < count && (find_stroke(keyboard, keysyms[planned], &unused) ||
                               loans_add(&keyboard->loans, &keyboard->keymap, keysyms[planned])))
        planned++;
    return planned;
}

/* A program that never answers is given its time, and then taken to be done. */
static int make_room(struct keyboard *keyboard, struct error *err)
{
    if (!keyboard->loans.key_count)
        return error_set(err, -ENOTSUP, "the layout lacks a character, and has no key to spare");
    if (!catch_up(keyboard, ECHO_PATIENCE_US) && keyboard->echo.by_ping)
        return error_set(err, -ETIME, "the program that has the focus has stopped taking keys");
    keyboard->loans.count = 0;
    return 0;
}

/* Makes strokes for one or more of the keysyms, from the first on, and says how many. */
static int provide(struct keyboard *keyboard, const uint32_t *keysyms, size_t *count,
                   struct error *err)
{
    struct session *session = keyboard->session;
    int status = session_check(session, err);
    if (status < 0 || (status = refresh(keyboard, err)) < 0)
        return status;
    size_t wanted = *count;
    int lent_before = keyboard->loans.count;
    *count = plan_loans(keyboard, keysyms, wanted);
    if (*count == 0) {
        if ((status = make_room(keyboard, err)) < 0)
            return status;
        *count = plan_loans(keyboard, keysyms, wanted);
    } else if (keyboard->loans.count == lent_before) {
        return 0;
    } else {
        /* Xlib misses a change that comes while it reads the keymap for the first time. */
        catch_up_briefly(keyboard);
    }
    if ((status = keymap_load(&keyboard->keymap, session, err)) < 0 ||
        (status = loans_write(&keyboard->loans, &keyboard->keymap, session, err)) < 0)
        return status;
    /* Chromium looks keys up through a second connection, which must hear of the change first. */
    catch_up_briefly(keyboard);
    return session_check(session, err);
}

static void strike(struct keyboard *keyboard, const struct stroke *stroke, uint8_t lift)
{
    /* X drops the press of a key that is down, as when it is held for another of its keysyms. */
    if (keyboard->posture.held[stroke->keycode])
        session_fake(keyboard->session, XCB_KEY_RELEASE, stroke->keycode, 0, 0);
    keyboard->posture.held[stroke->keycode] = 0;
    posture_take(&keyboard->posture, keyboard->session, &keyboard->keymap, stroke, lift);
    session_fake(keyboard->session, XCB_KEY_PRESS, stroke->keycode, 0, 0);
}

int keyboard_press(struct keyboard *keyboard, uint32_t keysym, enum key_meaning meaning,
                   struct error *err)
{
    struct stroke stroke;
    int status = provide(keyboard, &keysym, &(size_t){1}, err);
    if (status < 0 || !find_stroke(keyboard, keysym, &stroke))
        return status;
    bool exact = meaning == KEY_EXACT && keysym_is_character(keysym);
    /* The posture stays, for the key to repeat in. */
    strike(keyboard, &stroke, exact ? stroke.relevant & (XCB_MOD_MASK_SHIFT | XCB_MOD_MASK_5) : 0);
    keyboard->posture.held[stroke.keycode] = keysym;
    return 0;
}

void keyboard_release(struct keyboard *keyboard, uint32_t keysym)
{
    struct posture *posture = &keyboard->posture;
    for (int code = 0; code < KEYCODE_COUNT; code++) {
        if (posture->held[code] != keysym)
            continue;
        session_fake(keyboard->session, XCB_KEY_RELEASE, (uint8_t)code, 0, 0);
        posture->held[code] = 0;
        posture->lifted[code] = false;
    }
    posture_relax(posture, keyboard->session);
}

int keyboard_type(struct keyboard *keyboard, const uint32_t *keysyms, size_t count,
                  struct error *err)
{
    int status = 0;
    for (size_t typed = 0; typed < count && status == 0;) {
        size_t ready = count - typed;
        status = provide(keyboard, keysyms + typed, &ready, err);
        for (struct stroke stroke; ready > 0 && status == 0; ready--) {
            if (find_stroke(keyboard, keysyms[typed++], &stroke)) {
                strike(keyboard, &stroke, ALL_MODIFIERS);
                session_fake(keyboard->session, XCB_KEY_RELEASE, stroke.keycode, 0, 0);
            }
            status = session_check(keyboard->session, err);
        }
    }
    posture_relax(&keyboard->posture, keyboard->session);
    return status;
}

static bool holds_a_loan(const struct keyboard *keyboard)
{
    for (int i = 0; i < keyboard->loans.key_count; i++) {
        if (keyboard->posture.held[keyboard->loans.keys[i].keycode])
            return true;
    }
    return false;
}

static void recall(struct keyboard *keyboard)
{
    struct error unused;
    if (refresh(keyboard, &unused) < 0)
        return;
    keyboard->loans.count = 0;
    loans_write(&keyboard->loans, &keyboard->keymap, keyboard->session, &unused);
}

int64_t keyboard_tidy(struct keyboard *keyboard, int64_t patience_us)
{
    struct echo *echo = &keyboard->echo;
    if (!keyboard->loans.key_count || holds_a_loan(keyboard) ||
        !link_is_up(&keyboard->session->link))
        return INT64_MAX;
    if (!keyboard->recall_us) {
        echo_ask(echo, keyboard->session);
        keyboard->recall_us = clock_now_us() + ECHO_PATIENCE_US;
    }
    if (echo->window == keyboard->deaf && !echo->by_ping)
        patience_us = 0;
    bool caught_up = echo_wait(echo, keyboard->session, clock_now_us() + patience_us);
    if (!caught_up && clock_now_us() < keyboard->recall_us)
        return clock_now_us() + TIDY_EVERY_US;
    if (caught_up)
        keyboard->deaf = XCB_NONE;
    recall(keyboard);
    return INT64_MAX;
}

void keyboard_leave_program(struct keyboard *keyboard)
{
    posture_relax(&keyboard->posture, keyboard->session);
    if (!keyboard->recall_us)
        keyboard_tidy(keyboard, ECHO_PATIENCE_US / 5);
}

void keyboard_close(struct keyboard *keyboard)
{
    posture_relax(&keyboard->posture, keyboard->session);
    if (keyboard->loans.key_count)
        recall(keyboard);
    echo_close(&keyboard->echo);
    keymap_free(&keyboard->keymap);
}
