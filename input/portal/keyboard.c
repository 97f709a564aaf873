/* Types through the portal. */
#include "input/portal/portal_seat.h"

#include "input/keysyms.h"

#define CAPS_LOCK_POLL_US (2 * US_PER_MS)
#define USUAL_REPEAT_DELAY_US (500 * US_PER_MS)

/* The held modifiers that stay in force for a key. */
enum kept {
    KEEP_ALL,
    KEEP_SHORTCUTS,
    KEEP_NONE,
};

static void send_key(const struct portal_keyboard *keyboard, struct portal_stroke stroke, bool down)
{
    if (stroke.code || stroke.keysym)
        REMOTE_NOTIFY(keyboard->session,
                      stroke.code ? "NotifyKeyboardKeycode" : "NotifyKeyboardKeysym", "iu",
                      stroke.code ? stroke.code : (int)stroke.keysym, down);
}

/* Follows a key's release. That and the press are two calls, and the server, the portal or the
 * compositor may be held up between them. */
static int check_for_repeat(const struct portal_keyboard *keyboard, int64_t pressed_us,
                            struct error *err)
{
    int status = remote_session_sync(keyboard->session, err);
    const struct user_layout *layout = &keyboard->layout;
    int64_t delay_us = layout->keyboard ? layout->repeat_delay_us : USUAL_REPEAT_DELAY_US;
    if (status < 0 || !delay_us || clock_now_us() < pressed_us + delay_us)
        return status;
    return error_set(err, FAULT_TIMEOUT,
                     "the desktop was held up while a key was down, so that key may have repeated");
}

static void set_added(const struct portal_keyboard *keyboard, uint32_t keysym, bool *is_down,
                      bool down)
{
    if (*is_down != down)
        send_key(keyboard, user_layout_find(&keyboard->layout, keysym, true), down);
    *is_down = down;
}

static bool holds(const struct portal_keyboard *keyboard, bool (*is_of_kind)(uint32_t keysym))
{
    bool any = false;
    for (int i = 0; i < keyboard->down_count; i++)
        any |= is_of_kind(keyboard->down[i].keysym);
    return any;
}

static bool is_alt_gr(uint32_t keysym)
{
    return keysym == XKB_KEY_ISO_Level3_Shift;
}

/* Presses and lifts modifiers until they are those that the stroke needs, and those that are kept.
 */
static void set_modifiers(struct portal_keyboard *keyboard, struct portal_stroke stroke,
                          enum kept kept)
{
    for (struct held_key *key = keyboard->down; key < keyboard->down + keyboard->down_count;
         key++) {
        bool is_in_the_way = (keysym_is_shift(key->keysym) && !stroke.shift) ||
                             (is_alt_gr(key->keysym) && !stroke.alt_gr) ||
                             (keysym_makes_shortcut(key->keysym) && kept == KEEP_NONE);
        bool lifts = is_in_the_way && kept != KEEP_ALL;
        if (key->is_lifted != lifts)
            send_key(keyboard, key->stroke, !lifts);
        key->is_lifted = lifts;
    }
    set_added(keyboard, XKB_KEY_Shift_L, &keyboard->adds_shift,
              stroke.shift && !holds(keyboard, keysym_is_shift));
    set_added(keyboard, XKB_KEY_ISO_Level3_Shift, &keyboard->adds_alt_gr,
              stroke.alt_gr && !holds(keyboard, is_alt_gr));
}

static void lift(struct portal_keyboard *keyboard, uint32_t keysym, int code)
{
    for (int i = keyboard->down_count; i-- > 0;) {
        struct held_key key = keyboard->down[i];
        if (key.keysym != keysym && (!code || key.stroke.code != code))
            continue;
        keyboard->down[i] = keyboard->down[--keyboard->down_count];
        if (!key.is_lifted)
            send_key(keyboard, key.stroke, false);
    }
}

static int read_caps_lock(struct remote_session *session, struct error *err)
{
    remote_ask_caps_lock(session->portal);
    return remote_session_await_replies(session, NULL, err);
}

/* The portal replies before the compositor has taken a key. */
static int await_caps_lock_change(struct remote_session *session, enum caps_lock before,
                                  struct error *err)
{
    int64_t until_us = clock_now_us() + COMPOSITOR_PATIENCE_US;
    int status;
    while ((status = read_caps_lock(session, err)) == 0 && session->caps_lock == before) {
        if (clock_now_us() >= until_us)
            return error_set(err, FAULT_UNSUPPORTED,
                             "Caps Lock is on, and its key does not turn it off");
        if ((status = wayland_pause(&session->client, clock_now_us() + CAPS_LOCK_POLL_US, err)) < 0)
            break;
    }
    return status;
}

static int toggle_caps_lock(struct portal_keyboard *keyboard, enum caps_lock before,
                            struct error *err)
{
    struct portal_stroke stroke = user_layout_find(&keyboard->layout, XKB_KEY_Caps_Lock, true);
    set_modifiers(keyboard, stroke, KEEP_SHORTCUTS);
    send_key(keyboard, stroke, true);
    send_key(keyboard, stroke, false);
    return await_caps_lock_change(keyboard->session, before, err);
}

/* Returns 1 if it was on, for the caller to turn it on again. */
static int turn_caps_lock_off(struct portal_keyboard *keyboard, struct error *err)
{
    int status = read_caps_lock(keyboard->session, err);
    if (status < 0 || keyboard->session->caps_lock != CAPS_LOCK_ON)
        return status;
    status = toggle_caps_lock(keyboard, CAPS_LOCK_ON, err);
    return status < 0 ? status : 1;
}

static int refuse(uint32_t keysym, struct error *err)
{
    char name[64];
    xkb_keysym_get_name(keysym, name, sizeof name);
    return error_set(
        err, FAULT_UNSUPPORTED,
        "the desktop's keyboard layout, or one of several, has no key for %s, and the portal "
        "types no others: put the text on the clipboard and paste it",
        name);
}

static int separate_from_last_key(struct remote_session *session, struct portal_stroke stroke,
                                  struct error *err)
{
    uint32_t key = stroke.code ? (uint32_t)stroke.code : stroke.keysym;
    int status =
        key == session->client.last_key ? remote_session_await_replies(session, NULL, err) : 0;
    return status < 0 ? status : wayland_separate_keys(&session->client, key, err);
}

int portal_keyboard_press(struct seat *seat, uint32_t keysym, enum key_mode mode, struct error *err)
{
    struct portal_keyboard *keyboard = &((struct portal_seat *)seat)->keyboard;
    struct remote_session *session = keyboard->session;
    int status = remote_session_pace(session, REMOTE_KEYBOARD, REMOTE_SINGLE, err);
    if (status < 0 || keyboard->down_count == PORTAL_KEYS_DOWN_MAX)
        return status;
    bool is_shortcut = holds(keyboard, keysym_makes_shortcut);
    struct portal_stroke stroke = user_layout_find(&keyboard->layout, keysym, is_shortcut);
    if (!stroke.code && !stroke.keysym)
        return refuse(keysym, err);
    if ((status = separate_from_last_key(session, stroke, err)) < 0)
        return status;
    bool is_exact = mode == KEY_EXACT && keysym_is_character(keysym);
    int was_locked = is_exact && !is_shortcut ? turn_caps_lock_off(keyboard, err) : 0;
    if (was_locked < 0)
        return was_locked;
    if (keysym == XKB_KEY_Caps_Lock && read_caps_lock(session, err) == 0)
        keyboard->caps_lock_before = session->caps_lock;
    lift(keyboard, keysym, stroke.code);
    set_modifiers(keyboard, stroke, is_exact ? KEEP_SHORTCUTS : KEEP_ALL);
    keyboard->pressed_us = was_locked ? 0 : clock_now_us();
    send_key(keyboard, stroke, true);
    keyboard->down[keyboard->down_count++] = (struct held_key){keysym, stroke};
    if (!was_locked)
        return 0;
    lift(keyboard, keysym, 0); /* or it would repeat in the other case */
    return toggle_caps_lock(keyboard, CAPS_LOCK_OFF, err);
}

int portal_keyboard_release(struct seat *seat, uint32_t keysym, struct error *err)
{
    struct portal_keyboard *keyboard = &((struct portal_seat *)seat)->keyboard;
    lift(keyboard, keysym, 0);
    int status = keyboard->pressed_us ? check_for_repeat(keyboard, keyboard->pressed_us, err) : 0;
    set_modifiers(keyboard, (struct portal_stroke){0}, KEEP_ALL);
    if (keysym == XKB_KEY_Caps_Lock && keyboard->caps_lock_before != CAPS_LOCK_UNKNOWN)
        await_caps_lock_change(keyboard->session, keyboard->caps_lock_before, &(struct error){0});
    return status;
}

int portal_keyboard_type(struct seat *seat, const uint32_t *keysyms, size_t count,
                         struct error *err)
{
    struct portal_keyboard *keyboard = &((struct portal_seat *)seat)->keyboard;
    for (size_t i = 0; i < count; i++) {
        struct portal_stroke stroke = user_layout_find(&keyboard->layout, keysyms[i], false);
        if (!stroke.code && !stroke.keysym)
            return refuse(keysyms[i], err);
    }
    int was_locked = turn_caps_lock_off(keyboard, err), status = min_int(was_locked, 0);
    for (size_t i = 0; i < count && status == 0; i++) {
        if ((status = remote_session_pace(keyboard->session, REMOTE_KEYBOARD, i, err)) < 0)
            break;
        struct portal_stroke stroke = user_layout_find(&keyboard->layout, keysyms[i], false);
        if ((status = separate_from_last_key(keyboard->session, stroke, err)) < 0)
            break;
        lift(keyboard, keysyms[i], stroke.code);
        set_modifiers(keyboard, stroke, KEEP_NONE);
        int64_t pressed_us = clock_now_us();
        send_key(keyboard, stroke, true);
        send_key(keyboard, stroke, false);
        seat->typed++;
        status = check_for_repeat(keyboard, pressed_us, err);
    }
    if (was_locked > 0)
        toggle_caps_lock(keyboard, CAPS_LOCK_OFF, &(struct error){0});
    set_modifiers(keyboard, (struct portal_stroke){0}, KEEP_ALL);
    return status;
}
