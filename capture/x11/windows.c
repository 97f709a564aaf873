#include "capture/x11/windows.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

#include "capture/text.h"

#define KEY_PROPERTY "_TILECAST_KEY"
#define KEY_WORDS 2
#define MAX_FRAME_DEPTH 3 /* from a manager's frame down to the program's window */
#define MAX_FRAME_PARTS 64
#define BATCH_WINDOWS 128
#define TITLE_WORDS 1024 /* compound text may have an escape sequence before each letter */

bool window_query(struct x11_connection *conn, xcb_window_t window, struct window_state *out)
{
    unsigned asked[] = {
        xcb_get_window_attributes(conn->xcb, window).sequence,
        xcb_get_geometry(conn->xcb, window).sequence,
        xcb_translate_coordinates(conn->xcb, window, conn->screen->root, 0, 0).sequence,
    };
    xcb_get_window_attributes_reply_t *attributes = x11_reply(conn, asked[0]);
    xcb_get_geometry_reply_t *geometry = x11_reply(conn, asked[1]);
    xcb_translate_coordinates_reply_t *corner = x11_reply(conn, asked[2]);
    bool found = attributes && geometry && corner && corner->same_screen &&
                 attributes->_class == XCB_WINDOW_CLASS_INPUT_OUTPUT;
    if (found)
        *out = (struct window_state){
            .place = {corner->dst_x, corner->dst_y, geometry->width, geometry->height},
            .x = geometry->x + geometry->border_width,
            .y = geometry->y + geometry->border_width,
            .border = geometry->border_width,
            .depth = geometry->depth,
            .viewable = attributes->map_state == XCB_MAP_STATE_VIEWABLE,
            .paints = attributes->all_event_masks & XCB_EVENT_MASK_EXPOSURE,
            .visual = attributes->visual,
            .colormap = attributes->colormap};
    free(attributes);
    free(geometry);
    free(corner);
    return found;
}

static bool read_key(struct x11_connection *conn, xcb_atom_t property, xcb_window_t window,
                     char key[WINDOW_KEY_SIZE])
{
    xcb_get_property_reply_t *reply = x11_reply(
        conn, xcb_get_property(conn->xcb, false, window, property, XCB_ATOM_CARDINAL, 0, KEY_WORDS)
                  .sequence);
    bool found = reply && reply->format == 32 && reply->value_len == KEY_WORDS;
    if (found) {
        const uint32_t *words = xcb_get_property_value(reply);
        snprintf(key, WINDOW_KEY_SIZE, "%08x%08x", words[0], words[1]);
    }
    free(reply);
    return found;
}

static void get_key(struct x11_connection *conn, xcb_atom_t property, xcb_window_t window,
                    char key[WINDOW_KEY_SIZE])
{
    uint32_t words[KEY_WORDS];
    key[0] = '\0';
    if (read_key(conn, property, window, key) || getentropy(words, sizeof words) < 0)
        return;
    /* Appended, so that two servers that do this at once both read the first one's. */
    xcb_change_property(conn->xcb, XCB_PROP_MODE_APPEND, window, property, XCB_ATOM_CARDINAL, 32,
                        KEY_WORDS, words);
    read_key(conn, property, window, key);
}

void window_key_get(struct x11_connection *conn, xcb_window_t window, char key[WINDOW_KEY_SIZE])
{
    get_key(conn, x11_atom(conn, KEY_PROPERTY, true), window, key);
}

struct lister {
    struct x11_connection *conn;
    xcb_atom_t wm_state, net_wm_name, utf8_string, compound_text, key;
    struct window_list *list;
    struct error *err;
};

static unsigned ask_property(struct x11_connection *conn, xcb_window_t window, xcb_atom_t name,
                             int words)
{
    return xcb_get_property(conn->xcb, false, window, name, XCB_ATOM_ANY, 0, words).sequence;
}

/* Managers mark the windows of programs with WM_STATE. Gives XCB_NONE if none has it. */
static xcb_window_t find_managed(const struct lister *lister, xcb_window_t frame)
{
    struct x11_connection *conn = lister->conn;
    struct {
        xcb_window_t id;
        int depth;
    } queue[MAX_FRAME_PARTS] = {{frame, 0}};
    int count = lister->wm_state ? 1 : 0;
    for (int at = 0; at < count; at++) {
        unsigned state_asked = ask_property(conn, queue[at].id, lister->wm_state, 0);
        unsigned tree_asked = xcb_query_tree(conn->xcb, queue[at].id).sequence;
        xcb_get_property_reply_t *state = x11_reply(conn, state_asked);
        xcb_query_tree_reply_t *tree = x11_reply(conn, tree_asked);
        bool managed = state && state->type != XCB_NONE;
        int children = tree && queue[at].depth < MAX_FRAME_DEPTH ? tree->children_len : 0;
        for (int i = children - 1; i >= 0 && count < MAX_FRAME_PARTS; i--) {
            queue[count].id = xcb_query_tree_children(tree)[i];
            queue[count++].depth = queue[at].depth + 1;
        }
        free(state);
        free(tree);
        if (managed)
            return queue[at].id;
    }
    return XCB_NONE;
}

static enum text_encoding encoding_of(const struct lister *lister, xcb_atom_t type)
{
    return type == lister->utf8_string     ? TEXT_UTF8
           : type == lister->compound_text ? TEXT_COMPOUND
                                           : TEXT_LATIN1;
}

static void take_title(const struct lister *lister, unsigned asked, struct window *window)
{
    xcb_get_property_reply_t *title = x11_reply(lister->conn, asked);
    struct error err;
    if (title && title->format == 8 && !*window->title &&
        text_from_x(window->title, sizeof window->title, encoding_of(lister, title->type),
                    xcb_get_property_value(title), (size_t)xcb_get_property_value_length(title),
                    &err) == FAULT_NO_LIBRARY)
        lister->list->title_error = err;
    free(title);
}

/* A window that closes meanwhile is left out. */
static int add_window(const struct lister *lister, xcb_window_t id, bool is_popup)
{
    struct x11_connection *conn = lister->conn;
    unsigned asked[] = {ask_property(conn, id, lister->net_wm_name, TITLE_WORDS),
                        ask_property(conn, id, XCB_ATOM_WM_NAME, TITLE_WORDS)};
    struct window_state state;
    struct window window = {.id = id, .is_popup = is_popup};
    bool exists = window_query(conn, id, &state);
    take_title(lister, asked[0], &window);
    take_title(lister, asked[1], &window);
    if (!exists)
        return 0;
    get_key(conn, lister->key, id, window.key);
    window.place = state.place;
    return bytes_append(&lister->list->windows, &window, sizeof window, lister->err);
}

/* Most top-level windows of a desktop are hidden, so they are sifted in one round trip. */
static int add_shown(const struct lister *lister, const xcb_window_t *ids, int count)
{
    unsigned asked[BATCH_WINDOWS];
    for (int i = 0; i < count; i++)
        asked[i] = xcb_get_window_attributes(lister->conn->xcb, ids[i]).sequence;
    int status = 0;
    for (int i = 0; i < count; i++) {
        xcb_get_window_attributes_reply_t *attributes = x11_reply(lister->conn, asked[i]);
        if (status == 0 && attributes && attributes->map_state == XCB_MAP_STATE_VIEWABLE &&
            attributes->_class == XCB_WINDOW_CLASS_INPUT_OUTPUT) {
            xcb_window_t managed = find_managed(lister, ids[i]);
            status = add_window(lister, managed ? managed : ids[i],
                                !managed && attributes->override_redirect);
        }
        free(attributes);
    }
    return status;
}

int window_list(struct x11_connection *conn, xcb_window_t only, struct window_list *out,
                struct error *err)
{
    struct lister lister = {.conn = conn, .list = out, .err = err};
    lister.wm_state = x11_atom(conn, "WM_STATE", false);
    lister.net_wm_name = x11_atom(conn, "_NET_WM_NAME", false);
    lister.utf8_string = x11_atom(conn, "UTF8_STRING", false);
    lister.compound_text = x11_atom(conn, "COMPOUND_TEXT", false);
    lister.key = x11_atom(conn, KEY_PROPERTY, true);
    if (only)
        return add_window(&lister, only, false);
    xcb_query_tree_reply_t *tree =
        x11_reply(conn, xcb_query_tree(conn->xcb, conn->screen->root).sequence);
    int count = tree ? tree->children_len : 0;
    int status = 0;
    for (int first = 0; first < count && status == 0 && x11_is_up(conn); first += BATCH_WINDOWS)
        status = add_shown(&lister, xcb_query_tree_children(tree) + first,
                           min_int(count - first, BATCH_WINDOWS));
    free(tree);
    return status;
}

static bool reaches_into(struct x11_connection *conn, xcb_window_t id, struct rect place)
{
    struct window_state state;
    if (!window_query(conn, id, &state) || !state.viewable)
        return false;
    struct rect outline = rect_moved(state.place, -state.border, -state.border);
    outline.width += 2 * state.border;
    outline.height += 2 * state.border;
    return !rect_is_empty(rect_intersect(outline, place));
}

bool window_is_covered(struct x11_connection *conn, xcb_window_t window, struct rect place)
{
    bool covered = false;
    for (xcb_window_t child = XCB_NONE; window && !covered;) {
        xcb_query_tree_reply_t *tree = x11_reply(conn, xcb_query_tree(conn->xcb, window).sequence);
        const xcb_window_t *children = tree && child ? xcb_query_tree_children(tree) : NULL;
        for (int i = children ? tree->children_len : 0;
             !covered && i-- > 0 && children[i] != child;)
            covered = reaches_into(conn, children[i], place);
        child = window;
        window = tree ? tree->parent : XCB_NONE;
        free(tree);
    }
    return covered;
}

static bool is_covered(struct rect part, const struct window *above, const struct window *end)
{
    if (rect_is_empty(part))
        return true;
    while (above < end && rect_is_empty(rect_intersect(part, above->place)))
        above++;
    if (above == end)
        return false;
    struct rect hidden = rect_intersect(part, above->place);
    int right = hidden.x + hidden.width, bottom = hidden.y + hidden.height;
    const struct rect rest[] = {
        {part.x, part.y, part.width, hidden.y - part.y},
        {part.x, bottom, part.width, part.y + part.height - bottom},
        {part.x, hidden.y, hidden.x - part.x, hidden.height},
        {right, hidden.y, part.x + part.width - right, hidden.height},
    };
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        if (!is_covered(rest[i], above + 1, end))
            return false;
    return true;
}

/* A window that reaches out of a confinement, or of which it shows nothing, belongs to the outside.
 * Those above it follow it in the list. */
static bool is_shared(const struct window *window, const struct window *end, struct rect area,
                      bool is_confined)
{
    struct rect inside = rect_intersect(window->place, area);
    if (!is_confined)
        return !rect_is_empty(inside);
    return rect_equal(inside, window->place) && !is_covered(inside, window + 1, end);
}

void window_list_describe(struct window_list *list, struct rect area, bool is_confined,
                          struct screen_layout *layout)
{
    layout->windows = (struct window *)list->windows.data;
    size_t count = list->windows.size / sizeof(struct window);
    for (size_t i = 0; i < count; i++) {
        struct window window = layout->windows[i];
        if (!is_shared(&layout->windows[i], layout->windows + count, area, is_confined))
            continue;
        window.place = rect_moved(window.place, -area.x, -area.y);
        layout->windows[layout->window_count++] = window;
    }
}
