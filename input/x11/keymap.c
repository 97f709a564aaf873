#include "input/x11/keymap.h"

#include <stdlib.h>
#include <string.h>

#include "input/keysyms.h"

/* The others would turn a character into a shortcut, or into a capital. */
#define LEVEL_MODIFIERS (XCB_MOD_MASK_SHIFT | XCB_MOD_MASK_2 | XCB_MOD_MASK_3 | XCB_MOD_MASK_5)
#define PARTS                                                                                      \
    (XCB_XKB_MAP_PART_KEY_TYPES | XCB_XKB_MAP_PART_KEY_SYMS | XCB_XKB_MAP_PART_MODIFIER_MAP)

static void add_stroke(struct x11_keymap *keymap, struct stroke stroke, uint32_t keysym)
{
    stroke.keysym = keysym_canonical(keysym);
    if (keysym && keymap->stroke_count < MAX_STROKES)
        keymap->strokes[keymap->stroke_count++] = stroke;
}

static void add_strokes_of_key(struct x11_keymap *keymap, xcb_keycode_t keycode)
{
    const xcb_xkb_key_sym_map_t *key = keymap->keys[keycode];
    int group_count = keymap_group_count(key);
    for (int group = 0; group < group_count && (group + 1) * key->width <= key->nSyms; group++) {
        const xcb_xkb_key_type_t *type = keymap->types[key->kt_index[group]];
        const xcb_keysym_t *levels = xcb_xkb_key_sym_map_syms(key) + group * key->width;
        if (!type || !key->width)
            continue;
        struct stroke stroke = {.keycode = keycode,
                                .relevant = type->mods_mask,
                                .group = (int8_t)(group_count == 1 ? ANY_GROUP : group)};
        add_stroke(keymap, stroke, levels[0]);
        const xcb_xkb_kt_map_entry_t *entries = xcb_xkb_key_type_map(type);
        for (int i = 0; i < type->nMapEntries; i++) {
            stroke.modifiers = entries[i].mods_mask;
            if (entries[i].active && !(stroke.modifiers & ~LEVEL_MODIFIERS) &&
                entries[i].level < key->width)
                add_stroke(keymap, stroke, levels[entries[i].level]);
        }
    }
}

static void index_reply(struct x11_keymap *keymap)
{
    const xcb_xkb_get_map_reply_t *reply = keymap->reply;
    const char *at = xcb_xkb_get_map_map(reply);
    for (int i = 0; i < reply->nTypes; i++, at += xcb_xkb_key_type_sizeof(at))
        keymap->types[i] = (const xcb_xkb_key_type_t *)at;
    for (int i = 0; i < reply->nKeySyms; i++, at += xcb_xkb_key_sym_map_sizeof(at)) {
        xcb_keycode_t keycode = reply->firstKeySym + i;
        keymap->keys[keycode] = (const xcb_xkb_key_sym_map_t *)at;
        add_strokes_of_key(keymap, keycode);
    }
    const xcb_xkb_key_mod_map_t *entries = (const xcb_xkb_key_mod_map_t *)at;
    for (int i = 0; i < reply->totalModMapKeys; i++)
        keymap->modifiers[entries[i].keycode] = entries[i].mods;
}

static bool load_state(struct x11_keymap *keymap, struct x11_connection *conn)
{
    unsigned asked[] = {
        xcb_xkb_get_state(conn->xcb, XCB_XKB_ID_USE_CORE_KBD).sequence,
        xcb_xkb_get_state(conn->xcb, XTEST_KEYBOARD).sequence,
        xcb_query_keymap(conn->xcb).sequence,
    };
    xcb_xkb_get_state_reply_t *state = x11_reply(conn, asked[0]);
    xcb_xkb_get_state_reply_t *xtest = x11_reply(conn, asked[1]);
    xcb_query_keymap_reply_t *down = x11_reply(conn, asked[2]);
    bool loaded = state && down;
    if (loaded) {
        keymap->locked_modifiers = state->lockedMods;
        keymap->latched_modifiers = state->latchedMods;
        keymap->locked_group = state->lockedGroup;
        keymap->held_modifiers = state->baseMods;
        keymap->xtest_modifiers = xtest ? xtest->baseMods : 0;
        for (int code = 0; code < KEYCODE_COUNT; code++)
            keymap->is_down[code] = down->keys[code / 8] >> code % 8 & 1;
    }
    free(state);
    free(xtest);
    free(down);
    return loaded;
}

int keymap_load(struct x11_keymap *keymap, struct x11_client *client, struct error *err)
{
    struct x11_connection *conn = &client->conn;
    keymap_free(keymap);
    /* Each keyboard has a keymap, and the one in force is that of the last to be used. A release of
     * a key that is not down makes that XTEST's, and reaches no program. */
    x11_client_fake_input(client, XCB_KEY_RELEASE, client->setup.min_keycode, 0, 0);
    unsigned request = xcb_xkb_get_map(conn->xcb, XCB_XKB_ID_USE_CORE_KBD, PARTS, 0, 0, 0, 0, 0, 0,
                                       0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
                           .sequence;
    bool has_state = load_state(keymap, conn);
    keymap->reply = x11_reply(conn, request);
    if (has_state && keymap->reply) {
        index_reply(keymap);
        return 0;
    }
    return x11_client_explain(
        client, error_set(err, FAULT_FAILED, "the X server did not give its keymap"), err);
}

void keymap_free(struct x11_keymap *keymap)
{
    free(keymap->reply);
    memset(keymap, 0, offsetof(struct x11_keymap, strokes));
    keymap->stroke_count = 0;
}

void keymap_hide(struct x11_keymap *keymap, xcb_keycode_t keycode, int first_group)
{
    keymap->is_hidden[keycode] = true;
    for (int i = 0; i < keymap->stroke_count; i++) {
        struct stroke *stroke = &keymap->strokes[i];
        if (stroke->keycode == keycode && max_int(stroke->group, 0) >= first_group)
            stroke->keysym = XKB_KEY_NoSymbol;
    }
}

static int cost_of(const struct x11_keymap *keymap, const struct stroke *stroke)
{
    bool changes_group = stroke->group != ANY_GROUP && stroke->group != keymap->locked_group;
    return changes_group << 8 | stroke->modifiers;
}

const struct stroke *keymap_find(const struct x11_keymap *keymap, uint32_t keysym)
{
    const struct stroke *best = NULL;
    for (int i = 0; i < keymap->stroke_count; i++) {
        const struct stroke *stroke = &keymap->strokes[i];
        if (stroke->keysym == keysym && (!best || cost_of(keymap, stroke) < cost_of(keymap, best)))
            best = stroke;
    }
    return best;
}

xcb_keycode_t keymap_shift_key(const struct x11_keymap *keymap)
{
    for (int i = 0; i < keymap->stroke_count; i++) {
        const struct stroke *stroke = &keymap->strokes[i];
        if (keysym_is_shift(stroke->keysym) && !stroke->modifiers &&
            keymap->modifiers[stroke->keycode] == XCB_MOD_MASK_SHIFT)
            return stroke->keycode;
    }
    return 0;
}
