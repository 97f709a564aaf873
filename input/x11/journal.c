#include "input/x11/journal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "input/x11/windows.h"

#define MAX_SERVERS 16
#define HEAD_BYTES offsetof(struct journal_entry, remapped)

/* XCB_NONE if no server has ever needed so many. */
static xcb_atom_t name_of(struct x11_connection *conn, int index, bool create)
{
    char text[32];
    snprintf(text, sizeof text, "_TILECAST_INPUT_%d", index);
    return index < MAX_SERVERS ? x11_atom(conn, text, create) : XCB_NONE;
}

/* Returns how many remapped keys it lists. One that is absent reads as empty. */
static int read_entry(struct x11_client *client, xcb_atom_t name, bool deletes,
                      struct journal_entry *out)
{
    struct x11_connection *conn = &client->conn;
    xcb_get_property_reply_t *reply = X11_ASK(conn, get_property, deletes, conn->screen->root, name,
                                              client->atoms[ATOM_TILECAST], 0, sizeof *out / 4);
    size_t size = reply ? (size_t)xcb_get_property_value_length(reply) : 0;
    memset(out, 0, HEAD_BYTES);
    if (size >= HEAD_BYTES)
        memcpy(out, xcb_get_property_value(reply), size);
    free(reply);
    return size >= HEAD_BYTES ? (int)((size - HEAD_BYTES) / sizeof *out->remapped) : 0;
}

static void undo(struct x11_client *client, xcb_atom_t name, struct remap *remap)
{
    struct journal_entry entry;
    int count = read_entry(client, name, true, &entry);
    for (int code = 0; code <= UINT8_MAX; code++) {
        if (entry.keys_down[code])
            x11_client_fake_input(client, XCB_KEY_RELEASE, (uint8_t)code, 0, 0);
        if (entry.buttons_down[code])
            x11_client_fake_input(client, XCB_BUTTON_RELEASE, (uint8_t)code, 0, 0);
    }
    modifiers_restore(&(struct modifiers){.locks = entry.locks}, client);
    for (int i = 0; i < count; i++)
        remap_adopt(remap, &entry.remapped[i]);
}

void journal_hide_other_keys(const struct journal *journal, struct x11_client *client,
                             struct x11_keymap *keymap)
{
    xcb_atom_t name;
    for (int i = 0; (name = name_of(&client->conn, i, false)); i++) {
        struct journal_entry entry;
        int count = name == journal->name ? 0 : read_entry(client, name, false, &entry);
        for (int j = 0; j < count; j++)
            keymap_hide(keymap, entry.remapped[j].keycode, entry.remapped[j].first_group);
    }
}

void journal_open(struct journal *journal, struct x11_client *client, struct remap *remap)
{
    struct x11_connection *conn = &client->conn;
    *journal = (struct journal){0};
    xcb_atom_t name;
    for (int i = 0; (name = name_of(conn, i, !journal->name)); i++) {
        if (window_with_selection(conn, name) || !x11_is_up(conn))
            continue;
        if (!journal->name) {
            xcb_set_selection_owner(conn->xcb, client->window, name, XCB_CURRENT_TIME);
            journal->name = name;
        }
        undo(client, name, remap);
    }
}

void journal_save(struct journal *journal, struct x11_client *client, struct lock_changes locks,
                  const struct remap *remap)
{
    static const struct journal_entry nothing;
    struct x11_connection *conn = &client->conn;
    if (!conn->xcb || !journal->name)
        return;
    struct journal_entry entry;
    memset(&entry, 0, HEAD_BYTES);
    for (int code = 0; code <= UINT8_MAX; code++) {
        entry.keys_down[code] = client->keys_down[code];
        entry.buttons_down[code] = client->buttons_down[code];
    }
    if (locks.flipped || locks.has_group)
        entry.locks = locks;
    size_t size = (size_t)remap->key_count * sizeof *remap->keys;
    memcpy(entry.remapped, remap->keys, size);
    size = size || memcmp(&entry, &nothing, HEAD_BYTES) != 0 ? HEAD_BYTES + size : 0;
    if (size == journal->saved_size && memcmp(&entry, &journal->saved, size) == 0)
        return;
    memcpy(&journal->saved, &entry, size);
    journal->saved_size = size;
    if (size)
        x11_client_set_property(client, conn->screen->root, journal->name,
                                client->atoms[ATOM_TILECAST], 8, &entry, size);
    else
        xcb_delete_property(conn->xcb, conn->screen->root, journal->name);
}
