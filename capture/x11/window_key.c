#include "capture/x11/window_key.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

#define KEY_WORDS 2

xcb_atom_t window_key_property(struct link *link)
{
    return link_atom(link, "_TILECAST_KEY", true);
}

static bool read_key(struct link *link, xcb_atom_t property, xcb_window_t window,
                     char key[WINDOW_KEY_SIZE])
{
    xcb_get_property_reply_t *reply = link_reply(
        link, xcb_get_property(link->xcb, false, window, property, XCB_ATOM_CARDINAL, 0, KEY_WORDS)
                  .sequence);
    bool found = reply && reply->format == 32 && reply->value_len == KEY_WORDS;
    if (found) {
        const uint32_t *words = xcb_get_property_value(reply);
        snprintf(key, WINDOW_KEY_SIZE, "%08x%08x", words[0], words[1]);
    }
    free(reply);
    return found;
}

void window_key_get(struct link *link, xcb_atom_t property, xcb_window_t window,
                    char key[WINDOW_KEY_SIZE])
{
    uint32_t words[KEY_WORDS];
    key[0] = '\0';
    if (read_key(link, property, window, key) || getentropy(words, sizeof words) < 0)
        return;
    /* Appended, so that two servers that do this at once both read the first one's. */
    xcb_change_property(link->xcb, XCB_PROP_MODE_APPEND, window, property, XCB_ATOM_CARDINAL, 32,
                        KEY_WORDS, words);
    read_key(link, property, window, key);
}
