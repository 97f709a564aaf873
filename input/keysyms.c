#include "input/keysyms.h"

#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#define UNICODE_KEYSYMS 0x1000000
#define UNICODE_END 0x110000
#define NAME_MAX_BYTES 48
#define LAST_KEYCODE 255 /* that Xwayland can pass on */

/* What xdotool, browsers, pyautogui and people call keys. Keysyms' own names need no entry. */
static const struct {
    const char *name;
    uint32_t keysym;
} aliases[] = {
    {"ctrl", XKB_KEY_Control_L},
    {"control", XKB_KEY_Control_L},
    {"shift", XKB_KEY_Shift_L},
    {"alt", XKB_KEY_Alt_L},
    {"option", XKB_KEY_Alt_L},
    {"altgr", XKB_KEY_ISO_Level3_Shift},
    {"altgraph", XKB_KEY_ISO_Level3_Shift},
    {"super", XKB_KEY_Super_L},
    {"meta", XKB_KEY_Super_L},
    {"win", XKB_KEY_Super_L},
    {"windows", XKB_KEY_Super_L},
    {"cmd", XKB_KEY_Super_L},
    {"command", XKB_KEY_Super_L},
    {"enter", XKB_KEY_Return},
    {"esc", XKB_KEY_Escape},
    {"del", XKB_KEY_Delete},
    {"ins", XKB_KEY_Insert},
    {"spacebar", XKB_KEY_space},
    {"backspace", XKB_KEY_BackSpace},
    {"pageup", XKB_KEY_Prior},
    {"pgup", XKB_KEY_Prior},
    {"pagedown", XKB_KEY_Next},
    {"pgdn", XKB_KEY_Next},
    {"arrowleft", XKB_KEY_Left},
    {"arrowright", XKB_KEY_Right},
    {"arrowup", XKB_KEY_Up},
    {"arrowdown", XKB_KEY_Down},
    {"capslock", XKB_KEY_Caps_Lock},
    {"numlock", XKB_KEY_Num_Lock},
    {"scrolllock", XKB_KEY_Scroll_Lock},
    {"printscreen", XKB_KEY_Print},
    {"prtsc", XKB_KEY_Print},
    {"contextmenu", XKB_KEY_Menu},
};

static bool is_control(uint32_t character)
{
    return character < ' ' || (character >= 0x7f && character < 0xa0);
}

static uint32_t keysym_of_character(uint32_t character)
{
    if (character == '\n' || character == '\r')
        return XKB_KEY_Return;
    if (character == '\t')
        return XKB_KEY_Tab;
    if (is_control(character))
        return XKB_KEY_NoSymbol;
    return character <= 0xff ? character : UNICODE_KEYSYMS + character;
}

static bool is_on_keypad(uint32_t keysym)
{
    return keysym >= XKB_KEY_KP_Space && keysym <= XKB_KEY_KP_Equal;
}

uint32_t keysym_canonical(uint32_t keysym)
{
    uint32_t character = is_on_keypad(keysym) ? 0 : xkb_keysym_to_utf32(keysym);
    return is_control(character) ? keysym : keysym_of_character(character);
}

bool keysym_is_character(uint32_t keysym)
{
    return keysym <= 0xff || (keysym >= UNICODE_KEYSYMS && keysym < UNICODE_KEYSYMS + UNICODE_END);
}

bool keysym_is_shift(uint32_t keysym)
{
    return keysym == XKB_KEY_Shift_L || keysym == XKB_KEY_Shift_R;
}

bool keysym_makes_shortcut(uint32_t keysym)
{
    return keysym == XKB_KEY_Control_L || keysym == XKB_KEY_Control_R ||
           (keysym >= XKB_KEY_Meta_L && keysym <= XKB_KEY_Hyper_R);
}

bool keysym_can_spell(uint32_t keysym)
{
    bool is_dead = keysym >= XKB_KEY_dead_grave && keysym <= XKB_KEY_dead_longsolidusoverlay;
    return keysym_is_character(keysym) || is_dead || is_on_keypad(keysym);
}

/* `out` has room for a character for each byte. Returns how many there are. */
static size_t decode(const char *text, size_t size, uint32_t *out)
{
    iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
    if ((intptr_t)converter == -1)
        return 0;
    char *unread = (char *)text, *unwritten = (char *)out;
    size_t room = size * sizeof *out;
    iconv(converter, &unread, &size, &unwritten, &room);
    iconv_close(converter);
    return (size_t)(unwritten - (char *)out) / sizeof *out;
}

int keysyms_of_text(const char *text, size_t size, uint32_t **out, size_t *count, struct error *err)
{
    uint32_t *keys = *out = calloc(size + 1, sizeof *keys);
    size_t length = keys ? decode(text, size, keys) : 0;
    if (!keys || (size && !length))
        return error_no_memory(err);
    *count = 0;
    for (size_t i = 0; i < length; i++) {
        uint32_t character = keys[i];
        if (character == '\r' && keys[i + 1] == '\n')
            continue;
        if (!(keys[(*count)++] = keysym_of_character(character)))
            return error_set(err, FAULT_INVALID,
                             "text has the control character U+%04X: press keys with \"key\"",
                             character);
    }
    return 0;
}

static bool is_spelled(const char *alias, const char *name)
{
    for (; *name; name++) {
        if (!strchr(" _-", *name) && tolower((unsigned char)*name) != *alias++)
            return false;
    }
    return !*alias;
}

static uint32_t keysym_of_name(const char *name)
{
    uint32_t characters[NAME_MAX_BYTES];
    if (decode(name, strlen(name), characters) == 1)
        return keysym_of_character(characters[0]);
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (is_spelled(aliases[i].name, name))
            return aliases[i].keysym;
    }
    uint32_t keysym = xkb_keysym_from_name(name, XKB_KEYSYM_NO_FLAGS);
    if (!keysym)
        keysym = xkb_keysym_from_name(name, XKB_KEYSYM_CASE_INSENSITIVE);
    return keysym_canonical(keysym);
}

static int add_key(struct chord *chord, const char *name, size_t length, struct error *err)
{
    while (length > 1 && name[length - 1] == ' ')
        length--;
    if (chord->count == CHORD_MAX_KEYS)
        return error_set(err, FAULT_INVALID, "more than %d keys are pressed at once",
                         CHORD_MAX_KEYS);
    if (length >= NAME_MAX_BYTES)
        return error_set(err, FAULT_INVALID, "no key has so long a name: send text with \"type\"");
    char copy[NAME_MAX_BYTES] = "";
    memcpy(copy, name, length);
    if (!(chord->keysyms[chord->count++] = keysym_of_name(copy)))
        return error_set(err, FAULT_INVALID,
                         "there is no key \"%s\": give a character, or a name such as Enter, F5 or "
                         "Page_Down, and join keys with +",
                         copy);
    return 0;
}

int keysyms_of_chord(const char *text, struct chord *out, struct error *err)
{
    *out = (struct chord){0};
    do {
        while (text[0] == ' ' && text[1])
            text++;
        /* A name's first character is never the joint, so that "ctrl++" works. */
        size_t length = *text ? 1 + strcspn(text + 1, "+") : 0;
        int status = add_key(out, text, length, err);
        if (status < 0)
            return status;
        text += length;
    } while (*text++);
    /* People write "Ctrl+S" for a shortcut that has no Shift in it. */
    for (int i = 0; out->count > 1 && i < out->count; i++)
        out->keysyms[i] = keysym_canonical(xkb_keysym_to_lower(out->keysyms[i]));
    return 0;
}

struct key_place keysym_find_key(struct xkb_keymap *keymap, xkb_layout_index_t group,
                                 xkb_level_index_t levels, uint32_t keysym)
{
    /* The main keys come first: for "<", say, there is also one that US keyboards lack. */
    const xkb_keycode_t ranges[] = {EVDEV_OFFSET + 1, EVDEV_OFFSET + 59, LAST_KEYCODE + 1};
    for (int range = 0; range < 2; range++) {
        for (xkb_level_index_t level = 0; level < levels; level++) {
            for (xkb_keycode_t code = ranges[range]; code < ranges[range + 1]; code++) {
                const xkb_keysym_t *found;
                if (xkb_keymap_key_get_syms_by_level(keymap, code, group, level, &found) == 1 &&
                    keysym_canonical(*found) == keysym)
                    return (struct key_place){code, level, *found, group};
            }
        }
    }
    return (struct key_place){0};
}
