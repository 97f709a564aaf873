#include "input/x11/loans.h"

#include <errno.h>
#include <string.h>

#define MIN_KEYS 8
#define TWO_LEVEL_TYPE 1 /* every keymap has it there */
#define FIRST_VENDOR_KEYSYM 0x10000000
/* The X server creates its two core devices, 2 and 3, and then one of XTEST for each. */
#define XTEST_KEYBOARD 5

static size_t size_of(const xcb_xkb_key_sym_map_t *key)
{
    return (size_t)xcb_xkb_key_sym_map_sizeof(key);
}

static bool has_symbols(const xcb_xkb_key_sym_map_t *key, const struct key_symbols *symbols)
{
    return key && key->nSyms == symbols->head.nSyms &&
           memcmp(xcb_xkb_key_sym_map_syms(key), symbols->keysyms,
                  key->nSyms * sizeof(xcb_keysym_t)) == 0;
}

bool loans_stand(const struct loans *loans, const struct keymap *keymap)
{
    for (int i = 0; i < loans->key_count; i++) {
        if (!has_symbols(keymap->keys[loans->keys[i].keycode], &loans->keys[i].written))
            return false;
    }
    return true;
}

bool loans_find(const struct loans *loans, uint32_t keysym, struct stroke *out)
{
    for (int i = 0; i < loans->count; i++) {
        int place = i / loans->key_count;
        if (loans->keysyms[i] != keysym)
            continue;
        /* The state is exact even while the key has one keysym, since it may gain others. */
        *out = (struct stroke){.keysym = keysym,
                               .keycode = loans->keys[i % loans->key_count].keycode,
                               .modifiers = place % 2 ? XCB_MOD_MASK_SHIFT : 0,
                               .relevant = XCB_MOD_MASK_SHIFT,
                               .group = place / 2};
        return true;
    }
    return false;
}

static void borrow_keys(struct loans *loans, const struct keymap *keymap, bool media, int most)
{
    /* keymap_load needs the lowest keycode to stay up. */
    for (int code = KEYCODE_COUNT - 1; code > keymap->reply->minKeyCode; code--) {
        const xcb_xkb_key_sym_map_t *key = keymap->keys[code];
        if (!key || keymap->modifiers[code] || key->nSyms > KEY_MAX_KEYSYMS)
            continue;
        bool fits = media ? key->nSyms && *xcb_xkb_key_sym_map_syms(key) >= FIRST_VENDOR_KEYSYM
                          : !key->nSyms;
        if (!fits || loans->key_count >= most)
            continue;
        struct borrowed_key *borrowed = &loans->keys[loans->key_count++];
        borrowed->keycode = (xcb_keycode_t)code;
        memcpy(&borrowed->found, key, size_of(key));
        borrowed->written = borrowed->found;
    }
}

bool loans_add(struct loans *loans, const struct keymap *keymap, uint32_t keysym)
{
    if (!loans->key_count) {
        borrow_keys(loans, keymap, false, LOAN_MAX_KEYS);
        borrow_keys(loans, keymap, true, MIN_KEYS); /* from a keymap with hardly any to spare */
    }
    if (loans->count == loans->key_count * LOAN_PLACES)
        return false;
    loans->keysyms[loans->count++] = keysym;
    return true;
}

static struct key_symbols symbols_of(const struct loans *loans, int key)
{
    struct key_symbols symbols = {.head.width = 2};
    int place = 0;
    for (int i = key; i < loans->count; i += loans->key_count)
        symbols.keysyms[place++] = loans->keysyms[i];
    if (place == 0)
        return loans->keys[key].found;
    if (place % 2) /* a capital that is alone in its group would count as its small letter */
        symbols.keysyms[place] = symbols.keysyms[place - 1];
    symbols.head.groupInfo = (uint8_t)divide_up(place, 2);
    symbols.head.nSyms = 2 * symbols.head.groupInfo;
    memset(symbols.head.kt_index, TWO_LEVEL_TYPE, symbols.head.groupInfo);
    return symbols;
}

/* One request for all keys from the first to the last that changes, since every program on the
 * display reads the keymap again after each. */
static int write_keys(const xcb_xkb_key_sym_map_t *const *changes, const struct keymap *keymap,
                      struct link *link, xcb_xkb_device_spec_t device, struct error *err)
{
    int first = 0, last = KEYCODE_COUNT - 1, keysym_count = 0, status = 0;
    while (first <= last && !changes[first])
        first++;
    while (first <= last && !changes[last])
        last--;
    struct bytes keys = {0};
    for (int code = first; code <= last && status == 0; code++) {
        const xcb_xkb_key_sym_map_t *key = changes[code] ? changes[code] : keymap->keys[code];
        keysym_count += key->nSyms;
        status = bytes_append(&keys, key, size_of(key), err);
    }
    if (status == 0 && keys.size) {
        link_flush(link);
        xcb_xkb_set_map(link->xcb, device, XCB_XKB_MAP_PART_KEY_SYMS, 0, keymap->reply->minKeyCode,
                        keymap->reply->maxKeyCode, 0, 0, first, last - first + 1, keysym_count, 0,
                        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, keys.data);
    }
    bytes_free(&keys);
    return status;
}

int loans_write(struct loans *loans, struct keymap *keymap, struct session *session,
                struct error *err)
{
    const xcb_xkb_key_sym_map_t *changes[KEYCODE_COUNT] = {0};
    for (int i = 0; i < loans->key_count; i++) {
        struct borrowed_key *key = &loans->keys[i];
        key->written = symbols_of(loans, i);
        if (!has_symbols(keymap->keys[key->keycode], &key->written))
            changes[key->keycode] = &key->written.head;
    }
    /* Real keyboards keep their own keymaps, unless the server is too old to follow XTEST's. */
    const xcb_xkb_device_spec_t devices[] = {XTEST_KEYBOARD, XCB_XKB_ID_USE_CORE_KBD};
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        int status = write_keys(changes, keymap, &session->link, devices[i], err);
        if (status == 0)
            status = keymap_load(keymap, session, err);
        if (status < 0)
            return status;
        if (!loans_stand(loans, keymap))
            continue;
        if (!loans->count)
            loans->key_count = 0;
        return 0;
    }
    return error_set(err, -EIO, "the X server did not let its keymap be changed");
}
