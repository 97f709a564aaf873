#include "capture/x11/window_facts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <xcb/res.h>

#include "capture/text.h"
#include "capture/x11/windows.h"

#define KEY_PROPERTY "_TILECAST_KEY"
#define KEY_WORDS 2
#define PROPERTY_WORDS 1024 /* compound text may have an escape sequence before each letter */
#define ICONIC_STATE 3
#define ALL_WORKSPACES UINT32_MAX

static const char *const atom_names[EWMH_FIRST_TYPE] = {
    [EWMH_NAME] = "_NET_WM_NAME",
    [EWMH_OLD_NAME] = "WM_NAME",
    [EWMH_CLASS] = "WM_CLASS",
    [EWMH_OWNER] = "WM_TRANSIENT_FOR",
    [EWMH_TYPE] = "_NET_WM_WINDOW_TYPE",
    [EWMH_STATE] = "_NET_WM_STATE",
    [EWMH_OLD_STATE] = "WM_STATE",
    [EWMH_WORKSPACE] = "_NET_WM_DESKTOP",
    [EWMH_FRAME_EXTENTS] = "_NET_FRAME_EXTENTS",
    [EWMH_SHADOW_EXTENTS] = "_GTK_FRAME_EXTENTS",
    [EWMH_KEY] = KEY_PROPERTY,
    [EWMH_CLIENT_LIST] = "_NET_CLIENT_LIST",
    [EWMH_CURRENT_WORKSPACE] = "_NET_CURRENT_DESKTOP",
    [EWMH_UTF8_STRING] = "UTF8_STRING",
    [EWMH_COMPOUND_TEXT] = "COMPOUND_TEXT",
    [EWMH_HIDDEN] = "_NET_WM_STATE_HIDDEN",
    [EWMH_MAXIMISED_WIDTH] = "_NET_WM_STATE_MAXIMIZED_HORZ",
    [EWMH_MAXIMISED_HEIGHT] = "_NET_WM_STATE_MAXIMIZED_VERT",
    [EWMH_FULLSCREEN] = "_NET_WM_STATE_FULLSCREEN",
};

static const struct {
    const char *name;
    enum window_type type;
} types[] = {
    {"_NET_WM_WINDOW_TYPE_NORMAL", WINDOW_TYPE_NORMAL},
    {"_NET_WM_WINDOW_TYPE_DIALOG", WINDOW_TYPE_DIALOG},
    {"_NET_WM_WINDOW_TYPE_MENU", WINDOW_TYPE_MENU},
    {"_NET_WM_WINDOW_TYPE_DROPDOWN_MENU", WINDOW_TYPE_MENU},
    {"_NET_WM_WINDOW_TYPE_POPUP_MENU", WINDOW_TYPE_MENU},
    {"_NET_WM_WINDOW_TYPE_COMBO", WINDOW_TYPE_MENU},
    {"_NET_WM_WINDOW_TYPE_TOOLTIP", WINDOW_TYPE_TOOLTIP},
    {"_NET_WM_WINDOW_TYPE_NOTIFICATION", WINDOW_TYPE_NOTIFICATION},
    {"_NET_WM_WINDOW_TYPE_SPLASH", WINDOW_TYPE_SPLASH},
    {"_NET_WM_WINDOW_TYPE_UTILITY", WINDOW_TYPE_UTILITY},
    {"_NET_WM_WINDOW_TYPE_TOOLBAR", WINDOW_TYPE_UTILITY},
    {"_NET_WM_WINDOW_TYPE_DOCK", WINDOW_TYPE_DOCK},
    {"_NET_WM_WINDOW_TYPE_DESKTOP", WINDOW_TYPE_DESKTOP},
};
_Static_assert(COUNT_OF(types) == EWMH_ATOM_COUNT - EWMH_FIRST_TYPE, "each type has an atom");

void facts_reader_open(struct facts_reader *reader, struct x11_connection *conn)
{
    *reader = (struct facts_reader){conn};
    unsigned asked[EWMH_ATOM_COUNT];
    for (int i = 0; i < EWMH_ATOM_COUNT; i++) {
        const char *name = i < EWMH_FIRST_TYPE ? atom_names[i] : types[i - EWMH_FIRST_TYPE].name;
        asked[i] = xcb_intern_atom(conn->xcb, false, strlen(name), name).sequence;
    }
    for (int i = 0; i < EWMH_ATOM_COUNT; i++) {
        xcb_intern_atom_reply_t *reply = x11_reply(conn, asked[i]);
        reader->atoms[i] = reply ? reply->atom : XCB_NONE;
        free(reply);
    }
}

static unsigned ask_property(struct x11_connection *conn, xcb_window_t window, xcb_atom_t name)
{
    return xcb_get_property(conn->xcb, false, window, name, XCB_ATOM_ANY, 0, PROPERTY_WORDS)
        .sequence;
}

xcb_get_property_reply_t *property_get(struct x11_connection *conn, xcb_window_t window,
                                       xcb_atom_t name)
{
    return x11_reply(conn, ask_property(conn, window, name));
}

int property_count(const xcb_get_property_reply_t *property)
{
    return property && property->format == 32 ? (int)property->value_len : 0;
}

uint32_t property_item(const xcb_get_property_reply_t *property, int index)
{
    return index < property_count(property)
               ? ((const uint32_t *)xcb_get_property_value(property))[index]
               : 0;
}

bool property_has(const xcb_get_property_reply_t *property, uint32_t item)
{
    for (int i = 0; i < property_count(property); i++) {
        if (property_item(property, i) == item)
            return true;
    }
    return false;
}

static bool take_key(const xcb_get_property_reply_t *property, char key[WINDOW_KEY_SIZE])
{
    key[0] = '\0';
    if (property_count(property) >= KEY_WORDS)
        snprintf(key, WINDOW_KEY_SIZE, "%08x%08x", property_item(property, 0),
                 property_item(property, 1));
    return key[0];
}

static bool read_key(struct x11_connection *conn, xcb_atom_t name, xcb_window_t window,
                     char key[WINDOW_KEY_SIZE])
{
    xcb_get_property_reply_t *property = property_get(conn, window, name);
    bool found = take_key(property, key);
    free(property);
    return found;
}

static void make_key(struct x11_connection *conn, xcb_atom_t name, xcb_window_t window,
                     char key[WINDOW_KEY_SIZE])
{
    uint32_t words[KEY_WORDS];
    if (getentropy(words, sizeof words) < 0)
        return;
    /* Appended, so that two servers that do this at once both read the first one's. */
    xcb_change_property(conn->xcb, XCB_PROP_MODE_APPEND, window, name, XCB_ATOM_CARDINAL, 32,
                        KEY_WORDS, words);
    read_key(conn, name, window, key);
}

void window_key_get(struct x11_connection *conn, xcb_window_t window, char key[WINDOW_KEY_SIZE])
{
    xcb_atom_t name = x11_atom(conn, KEY_PROPERTY, true);
    if (!read_key(conn, name, window, key))
        make_key(conn, name, window, key);
}

static void take_title(struct facts_reader *reader, const xcb_get_property_reply_t *title,
                       struct window *window)
{
    if (!title || title->format != 8 || *window->title)
        return;
    enum text_encoding encoding = title->type == reader->atoms[EWMH_UTF8_STRING]     ? TEXT_UTF8
                                  : title->type == reader->atoms[EWMH_COMPOUND_TEXT] ? TEXT_COMPOUND
                                                                                     : TEXT_LATIN1;
    struct error err;
    if (text_from_x(window->title, sizeof window->title, encoding, xcb_get_property_value(title),
                    title->value_len, &err) == FAULT_NO_LIBRARY)
        reader->title_error = err;
}

/* It follows the name of the instance. */
static void take_class(const xcb_get_property_reply_t *property, struct window *window)
{
    if (!property || property->format != 8)
        return;
    const char *names = xcb_get_property_value(property);
    size_t start = strnlen(names, property->value_len) + 1;
    if (start < property->value_len)
        text_from_x(window->class_name, sizeof window->class_name, TEXT_LATIN1, names + start,
                    property->value_len - start, &(struct error){0});
}

/* A window lists its types by preference. Toolkits call even their popups normal. */
static enum window_type type_of(const struct facts_reader *reader,
                                const xcb_get_property_reply_t *listed, const struct window *window)
{
    for (int i = 0; i < property_count(listed); i++) {
        for (size_t known = window->is_popup; known < COUNT_OF(types); known++) {
            if (property_item(listed, i) == reader->atoms[EWMH_FIRST_TYPE + known])
                return types[known].type;
        }
    }
    return window->is_popup ? WINDOW_TYPE_POPUP
           : window->owner  ? WINDOW_TYPE_DIALOG
                            : WINDOW_TYPE_NORMAL;
}

/* Extents are left, right, top and bottom. With a sign of -1 they shrink it. */
static struct rect extend(struct rect rect, const xcb_get_property_reply_t *extents, int sign)
{
    int sides[4];
    for (int i = 0; i < 4; i++)
        sides[i] = sign * (uint16_t)property_item(extents, i);
    return (struct rect){rect.x - sides[0], rect.y - sides[2],
                         max_int(rect.width + sides[0] + sides[1], 0),
                         max_int(rect.height + sides[2] + sides[3], 0)};
}

static void take_places(xcb_get_property_reply_t *const *properties,
                        const struct window_state *state, struct window *window)
{
    window->place = state->place;
    window->content = extend(state->place, properties[EWMH_SHADOW_EXTENTS], -1);
    window->frame = extend(window->content, properties[EWMH_FRAME_EXTENTS], 1);
    window->frame = rect_moved(window->frame, -state->border, -state->border);
    window->frame.width += 2 * state->border;
    window->frame.height += 2 * state->border;
}

static bool is_on_other_workspace(const struct facts_reader *reader,
                                  const xcb_get_property_reply_t *own)
{
    xcb_get_property_reply_t *current = property_get(reader->conn, reader->conn->screen->root,
                                                     reader->atoms[EWMH_CURRENT_WORKSPACE]);
    bool is_other = property_count(own) && property_item(own, 0) != ALL_WORKSPACES &&
                    property_item(own, 0) != property_item(current, 0);
    free(current);
    return is_other;
}

/* Returns whether it is shown, or is kept hidden on purpose. */
static bool take_states(const struct facts_reader *reader,
                        xcb_get_property_reply_t *const *properties, struct window *window)
{
    const xcb_get_property_reply_t *states = properties[EWMH_STATE];
    const xcb_atom_t *atoms = reader->atoms;
    window->is_minimised = window->is_hidden && property_has(states, atoms[EWMH_HIDDEN]);
    window->is_maximised = property_has(states, atoms[EWMH_MAXIMISED_WIDTH]) &&
                           property_has(states, atoms[EWMH_MAXIMISED_HEIGHT]);
    window->is_fullscreen = property_has(states, atoms[EWMH_FULLSCREEN]);
    return !window->is_hidden || window->is_minimised ||
           property_item(properties[EWMH_OLD_STATE], 0) == ICONIC_STATE ||
           is_on_other_workspace(reader, properties[EWMH_WORKSPACE]);
}

/* The X server knows it of any local client, where _NET_WM_PID is often missing. */
static unsigned ask_pid(struct x11_connection *conn, xcb_window_t window)
{
    xcb_res_client_id_spec_t wanted = {window, XCB_RES_CLIENT_ID_MASK_LOCAL_CLIENT_PID};
    return conn->has.res ? xcb_res_query_client_ids(conn->xcb, 1, &wanted).sequence : 0;
}

static pid_t take_pid(struct x11_connection *conn, unsigned asked)
{
    xcb_res_query_client_ids_reply_t *reply = conn->has.res ? x11_reply(conn, asked) : NULL;
    const xcb_res_client_id_value_t *id =
        reply && reply->num_ids ? xcb_res_query_client_ids_ids_iterator(reply).data : NULL;
    pid_t pid = id && id->length ? (pid_t)*xcb_res_client_id_value_value(id) : 0;
    free(reply);
    return pid;
}

pid_t window_read_pid(struct x11_connection *conn, xcb_window_t window)
{
    return take_pid(conn, ask_pid(conn, window));
}

bool window_read_facts(struct facts_reader *reader, struct window *window)
{
    struct x11_connection *conn = reader->conn;
    unsigned asked[EWMH_PROPERTY_COUNT], pid_asked = ask_pid(conn, window->id);
    for (int i = 0; i < EWMH_PROPERTY_COUNT; i++)
        asked[i] = ask_property(conn, window->id, reader->atoms[i]);
    struct window_state state;
    bool is_listed = window_query(conn, window->id, &state);
    window->pid = take_pid(conn, pid_asked);
    xcb_get_property_reply_t *properties[EWMH_PROPERTY_COUNT];
    for (int i = 0; i < EWMH_PROPERTY_COUNT; i++)
        properties[i] = x11_reply(conn, asked[i]);
    if (is_listed) {
        take_title(reader, properties[EWMH_NAME], window);
        take_title(reader, properties[EWMH_OLD_NAME], window);
        take_class(properties[EWMH_CLASS], window);
        xcb_window_t owner = property_item(properties[EWMH_OWNER], 0);
        window->owner = owner == conn->screen->root ? XCB_NONE : owner;
        window->type = type_of(reader, properties[EWMH_TYPE], window);
        take_places(properties, &state, window);
        window->is_hidden = !state.viewable;
        /* One that has a key has been listed before, and stays so while its state changes. */
        is_listed = take_key(properties[EWMH_KEY], window->key);
        is_listed |= take_states(reader, properties, window);
    }
    if (is_listed && !window->key[0])
        make_key(conn, reader->atoms[EWMH_KEY], window->id, window->key);
    for (int i = 0; i < EWMH_PROPERTY_COUNT; i++)
        free(properties[i]);
    return is_listed;
}
