#include "input/x11/posture.h"

#include "input/keysyms.h"

#define NUM_LOCK XCB_MOD_MASK_2

static void send_key(struct session *session, int keycode, bool down)
{
    session_fake(session, down ? XCB_KEY_PRESS : XCB_KEY_RELEASE, (uint8_t)keycode, 0, 0);
}

static void set_locks(struct posture *posture, struct session *session, uint8_t flipped,
                      bool has_group, int group)
{
    uint8_t affected = posture->flipped_locks ^ flipped;
    bool sets_group = has_group != posture->has_group || (has_group && group != posture->group);
    if (session->link.xcb && (affected || sets_group))
        xcb_xkb_latch_lock_state(session->link.xcb, XCB_XKB_ID_USE_CORE_KBD, affected,
                                 (posture->found_locks ^ flipped) & affected, sets_group,
                                 has_group ? (uint8_t)group : posture->found_group, 0, false, 0);
    posture->flipped_locks = flipped;
    posture->has_group = has_group;
    posture->group = group;
}

/* Returns the modifiers of the held keys that stay down. */
static uint8_t lift_keys(struct posture *posture, struct session *session, const uint8_t *modifiers,
                         uint8_t lift)
{
    uint8_t in_force = 0;
    for (int code = 0; code < KEYCODE_COUNT; code++) {
        if (!posture->held[code])
            continue;
        bool lifted = modifiers[code] & lift;
        if (lifted != posture->lifted[code])
            send_key(session, code, !lifted);
        posture->lifted[code] = lifted;
        in_force |= lifted ? 0 : modifiers[code];
    }
    return in_force;
}

static void set_shift_key(struct posture *posture, struct session *session, xcb_keycode_t key)
{
    if (key == posture->shift_key)
        return;
    if (posture->shift_key)
        send_key(session, posture->shift_key, false);
    if (key)
        send_key(session, key, true);
    posture->shift_key = key;
}

void posture_take(struct posture *posture, struct session *session, const struct keymap *keymap,
                  const struct stroke *stroke, uint8_t lift)
{
    /* Pressing a held Caps Lock again would flip it. */
    lift &= ~(stroke->modifiers | XCB_MOD_MASK_LOCK | NUM_LOCK);
    uint8_t lacking = stroke->modifiers & ~lift_keys(posture, session, keymap->modifiers, lift);

    /* Shift is a real key, since programs watch it. A lock serves for the higher levels. */
    xcb_keycode_t shift_key = lacking & XCB_MOD_MASK_SHIFT ? keymap_shift_key(keymap) : 0;
    set_shift_key(posture, session, shift_key);
    if (shift_key)
        lacking &= ~XCB_MOD_MASK_SHIFT;

    uint8_t unlocked = stroke->relevant | (keysym_is_character(stroke->keysym) ? ~NUM_LOCK : 0);
    uint8_t locks = (keymap->locked_modifiers & ~unlocked) | lacking;
    posture->found_locks = keymap->locked_modifiers;
    posture->found_group = keymap->locked_group;
    set_locks(posture, session, locks ^ posture->found_locks,
              stroke->group != ANY_GROUP && stroke->group != posture->found_group, stroke->group);
}

void posture_relax(struct posture *posture, struct session *session)
{
    static const uint8_t no_modifiers[KEYCODE_COUNT];
    set_shift_key(posture, session, 0);
    set_locks(posture, session, 0, false, 0);
    lift_keys(posture, session, no_modifiers, 0);
}
