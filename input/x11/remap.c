#include "input/x11/remap.h"

#include <string.h>

#define MIN_SPARE_KEYS 8
#define MAX_GROUPS 4
#define TWO_LEVEL_TYPE 1 /* every keymap has it there */
/* The vendors' keysyms below it, such as XF86Next_VMode, make the X server itself take the key. */
#define FIRST_MEDIA_KEYSYM 0x1008ff00

static size_t size_of(const xcb_xkb_key_sym_map_t *key)
{
    return (size_t)xcb_xkb_key_sym_map_sizeof(key);
}

static const struct remapped_key *find_key(const struct remap *remap, int keycode)
{
    for (int i = 0; i < remap->key_count; i++) {
        if (remap->keys[i].keycode == keycode)
            return &remap->keys[i];
    }
    return NULL;
}

static const struct remapped_key *find_place(const struct remap *remap, uint32_t keysym, int *place)
{
    for (int i = 0; i < remap->key_count; i++) {
        for (*place = 0; *place < KEY_PLACES; ++*place) {
            if (remap->keys[i].keysyms[*place] == keysym)
                return &remap->keys[i];
        }
    }
    return NULL;
}

bool remap_find(const struct remap *remap, const struct x11_keymap *keymap, uint32_t keysym,
                struct stroke *out)
{
    int place;
    const struct remapped_key *key = find_place(remap, keysym, &place);
    if (key) {
        /* The state is exact even while the key has one keysym, since it may gain others. */
        *out = (struct stroke){.keysym = keysym,
                               .keycode = key->keycode,
                               .modifiers = place % 2 ? XCB_MOD_MASK_SHIFT : 0,
                               .relevant = XCB_MOD_MASK_SHIFT,
                               .group = key->first_group + place / 2,
                               .is_remapped = true};
        return true;
    }
    const struct stroke *stroke = keymap_find(keymap, keysym);
    key = stroke ? find_key(remap, stroke->keycode) : NULL;
    if (!stroke || (key && !key->first_group)) /* it is about to lose that place */
        return false;
    *out = *stroke;
    return true;
}

/* NULL if that key will not do. */
static struct remapped_key *take_key(struct remap *remap, const struct x11_keymap *keymap,
                                     int keycode)
{
    const xcb_xkb_key_sym_map_t *found = keymap->keys[keycode];
    if (!found || keymap->modifiers[keycode] || keymap->is_hidden[keycode] ||
        find_key(remap, keycode) || found->width * MAX_GROUPS > KEY_MAX_KEYSYMS ||
        found->nSyms > KEY_MAX_KEYSYMS || remap->key_count == COUNT_OF(remap->keys))
        return NULL;
    struct remapped_key *key = &remap->keys[remap->key_count++];
    *key = (struct remapped_key){.keycode = (xcb_keycode_t)keycode};
    memcpy(&key->found, found, size_of(found));
    memset(remap->readers[keycode], 0, sizeof remap->readers[keycode]);
    return key;
}

/* Some programs know a shortcut by its keysym and some by its key. So a Latin letter goes where a
 * US layout has it, as if that were the user's last layout. */
static bool add_letter(struct remap *remap, const struct x11_keymap *keymap, uint32_t keysym)
{
    static const char letters[] = "qwertyuiop    asdfghjkl     zxcvbnm";
    const int first_keycode = 24, case_bit = 'a' - 'A';
    uint32_t small = keysym | case_bit;
    if (small < 'a' || small > 'z')
        return false;
    int keycode = first_keycode + (int)(strchr(letters, (int)small) - letters);
    const xcb_xkb_key_sym_map_t *found = keymap->keys[keycode];
    int groups = found ? keymap_group_count(found) : 0;
    struct remapped_key *key = groups > 0 && groups < MAX_GROUPS && found->width >= 2
                                   ? take_key(remap, keymap, keycode)
                                   : NULL;
    if (!key)
        return false;
    key->first_group = (uint8_t)groups;
    key->keysyms[0] = small;
    key->keysyms[1] = small - case_bit;
    return true;
}

static bool is_media_key(const xcb_xkb_key_sym_map_t *key)
{
    return *xcb_xkb_key_sym_map_syms(key) >= FIRST_MEDIA_KEYSYM;
}

static bool add_on_new_key(struct remap *remap, const struct x11_keymap *keymap, uint32_t keysym,
                           bool takes_media_key)
{
    /* keymap_load needs the lowest keycode to stay up. */
    for (int code = KEYCODE_COUNT - 1; code > keymap->reply->minKeyCode; code--) {
        const xcb_xkb_key_sym_map_t *found = keymap->keys[code];
        bool fits = found && (!found->nSyms || (takes_media_key && is_media_key(found)));
        struct remapped_key *key = fits ? take_key(remap, keymap, code) : NULL;
        if (key) {
            key->keysyms[0] = keysym;
            return true;
        }
    }
    return false;
}

/* The plainest places first, so that a short text needs neither Shift nor a group. */
static bool add_on_taken_key(struct remap *remap, const struct x11_keymap *keymap, uint32_t keysym,
                             bool replaces)
{
    for (int place = 0; place < KEY_PLACES; place++) {
        for (int i = 0; i < remap->key_count; i++) {
            struct remapped_key *key = &remap->keys[i];
            bool is_free =
                !key->keysyms[place] || (replaces && !remap->readers[key->keycode][place] &&
                                         !keymap->is_down[key->keycode]);
            if (is_free && !key->first_group) {
                key->keysyms[place] = keysym;
                return true;
            }
        }
    }
    return false;
}

bool remap_add(struct remap *remap, const struct x11_keymap *keymap, uint32_t keysym)
{
    int spare_count = 0;
    for (int i = 0; i < remap->key_count; i++)
        spare_count += !remap->keys[i].first_group;
    return add_letter(remap, keymap, keysym) ||
           (spare_count < MAX_SPARE_KEYS && add_on_new_key(remap, keymap, keysym, false)) ||
           add_on_taken_key(remap, keymap, keysym, false) ||
           (spare_count < MIN_SPARE_KEYS && add_on_new_key(remap, keymap, keysym, true)) ||
           add_on_taken_key(remap, keymap, keysym, true);
}

void remap_add_readers(struct remap *remap, uint32_t keysym, uint32_t programs)
{
    int place;
    const struct remapped_key *key = find_place(remap, keysym, &place);
    if (key)
        remap->readers[key->keycode][place] |= programs;
}

void remap_set_all_readers(struct remap *remap, uint32_t programs)
{
    for (int i = 0; i < remap->key_count; i++) {
        for (int place = 0; place < KEY_PLACES; place++)
            remap->readers[remap->keys[i].keycode][place] = programs;
    }
}

uint32_t remap_keep_readers(struct remap *remap, uint32_t programs)
{
    uint32_t left = 0;
    for (int i = 0; i < remap->key_count; i++) {
        for (int place = 0; place < KEY_PLACES; place++)
            left |= remap->readers[remap->keys[i].keycode][place] &= programs;
    }
    return left;
}

void remap_clear(struct remap *remap)
{
    for (int i = 0; i < remap->key_count; i++)
        memset(remap->keys[i].keysyms, 0, sizeof remap->keys[i].keysyms);
}

static struct key_symbols symbols_of(const struct remapped_key *key)
{
    if (!key->keysyms[0])
        return key->found;
    struct key_symbols symbols = key->first_group ? key->found : (struct key_symbols){0};
    int width = max_int(symbols.head.width, 2), group = key->first_group;
    for (const uint32_t *pair = key->keysyms; group < MAX_GROUPS && pair[0]; pair += 2, group++) {
        xcb_keysym_t *levels = symbols.keysyms + (ptrdiff_t)group * width;
        levels[0] = pair[0];
        /* A capital that is alone in its group would count as its small letter. */
        levels[1] = pair[1] ? pair[1] : pair[0];
        symbols.head.kt_index[group] = TWO_LEVEL_TYPE;
    }
    symbols.head.width = (uint8_t)width;
    symbols.head.groupInfo = (uint8_t)group;
    symbols.head.nSyms = (uint16_t)(group * width);
    return symbols;
}

static bool is_in_force(const struct remapped_key *key, const struct x11_keymap *keymap)
{
    struct key_symbols wanted = symbols_of(key);
    const xcb_xkb_key_sym_map_t *actual = keymap->keys[key->keycode];
    return actual && actual->nSyms == wanted.head.nSyms &&
           memcmp(xcb_xkb_key_sym_map_syms(actual), wanted.keysyms,
                  actual->nSyms * sizeof(xcb_keysym_t)) == 0;
}

bool remap_is_in_force(const struct remap *remap, const struct x11_keymap *keymap)
{
    for (int i = 0; i < remap->key_count; i++) {
        if (!is_in_force(&remap->keys[i], keymap))
            return false;
    }
    return true;
}

/* One request for all keys from the first to the last that changes, since every program on the
 * display reads the keymap again after each. */
int remap_send(const struct remap *remap, const struct x11_keymap *keymap,
               struct x11_connection *conn, xcb_xkb_device_spec_t device, struct error *err)
{
    int first = KEYCODE_COUNT, last = 0, keysym_count = 0, status = 0;
    for (int i = 0; i < remap->key_count; i++) {
        const struct remapped_key *key = &remap->keys[i];
        if (keymap->keys[key->keycode] && !is_in_force(key, keymap)) {
            first = min_int(first, key->keycode);
            last = max_int(last, key->keycode);
        }
    }
    struct bytes keys = {0};
    for (int code = first; code <= last && status == 0; code++) {
        const struct remapped_key *remapped = find_key(remap, code);
        struct key_symbols symbols = remapped ? symbols_of(remapped) : (struct key_symbols){0};
        const xcb_xkb_key_sym_map_t *key = remapped ? &symbols.head : keymap->keys[code];
        keysym_count += key->nSyms;
        status = bytes_append(&keys, key, size_of(key), err);
    }
    if (status == 0 && keys.size) {
        x11_flush(conn);
        xcb_xkb_set_map(conn->xcb, device, XCB_XKB_MAP_PART_KEY_SYMS, 0, keymap->reply->minKeyCode,
                        keymap->reply->maxKeyCode, 0, 0, first, last - first + 1, keysym_count, 0,
                        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, keys.data);
    }
    bytes_free(&keys);
    return status;
}

void remap_prune(struct remap *remap, const struct x11_keymap *keymap)
{
    int kept = 0;
    for (int i = 0; i < remap->key_count; i++) {
        if (remap->keys[i].keysyms[0] && is_in_force(&remap->keys[i], keymap))
            remap->keys[kept++] = remap->keys[i];
    }
    remap->key_count = kept;
}

void remap_adopt(struct remap *remap, const struct remapped_key *key)
{
    const xcb_xkb_key_sym_map_t *found = &key->found.head;
    if (found->nSyms <= KEY_MAX_KEYSYMS && found->width * MAX_GROUPS <= KEY_MAX_KEYSYMS &&
        key->first_group < MAX_GROUPS && !find_key(remap, key->keycode) &&
        remap->key_count < (int)COUNT_OF(remap->keys))
        remap->keys[remap->key_count++] = *key;
}
