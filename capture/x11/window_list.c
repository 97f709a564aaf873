#include "capture/x11/window_list.h"

#include <stdlib.h>

#include "capture/x11/text.h"
#include "capture/x11/window_key.h"

#define MAX_FRAME_DEPTH 3 /* from a manager's frame down to the program's window */
#define MAX_FRAME_PARTS 64
#define BATCH_WINDOWS 128
#define TITLE_WORDS 1024 /* compound text may have an escape sequence before each letter */

struct lister {
    struct link *link;
    xcb_atom_t wm_state, net_wm_name, utf8_string, compound_text, key;
    struct bytes *windows;
    struct error *err;
};

static unsigned ask_property(struct link *link, xcb_window_t window, xcb_atom_t name, int words)
{
    return xcb_get_property(link->xcb, false, window, name, XCB_ATOM_ANY, 0, words).sequence;
}

/* Managers mark the windows of programs with WM_STATE. Gives XCB_NONE if none has it. */
static xcb_window_t find_managed(const struct lister *lister, xcb_window_t frame)
{
    struct link *link = lister->link;
    struct {
        xcb_window_t id;
        int depth;
    } queue[MAX_FRAME_PARTS] = {{frame, 0}};
    int count = lister->wm_state ? 1 : 0;
    for (int at = 0; at < count; at++) {
        unsigned state_asked = ask_property(link, queue[at].id, lister->wm_state, 0);
        unsigned tree_asked = xcb_query_tree(link->xcb, queue[at].id).sequence;
        xcb_get_property_reply_t *state = link_reply(link, state_asked);
        xcb_query_tree_reply_t *tree = link_reply(link, tree_asked);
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
    xcb_get_property_reply_t *title = link_reply(lister->link, asked);
    if (title && title->format == 8 && !*window->title)
        text_from_x(window->title, sizeof window->title, encoding_of(lister, title->type),
                    xcb_get_property_value(title), (size_t)xcb_get_property_value_length(title));
    free(title);
}

/* A window that closes meanwhile is left out. */
static int add_window(const struct lister *lister, xcb_window_t id, bool is_popup)
{
    struct link *link = lister->link;
    unsigned asked[] = {
        xcb_get_geometry(link->xcb, id).sequence,
        xcb_translate_coordinates(link->xcb, id, link->screen->root, 0, 0).sequence,
        ask_property(link, id, lister->net_wm_name, TITLE_WORDS),
        ask_property(link, id, XCB_ATOM_WM_NAME, TITLE_WORDS),
    };
    xcb_get_geometry_reply_t *geometry = link_reply(link, asked[0]);
    xcb_translate_coordinates_reply_t *corner = link_reply(link, asked[1]);
    struct window window = {.id = id, .is_popup = is_popup};
    take_title(lister, asked[2], &window);
    take_title(lister, asked[3], &window);
    int status = 0;
    if (geometry && corner) {
        window_key_get(link, lister->key, id, window.key);
        window.place =
            (struct rect){corner->dst_x, corner->dst_y, geometry->width, geometry->height};
        status = bytes_append(lister->windows, &window, sizeof window, lister->err);
    }
    free(geometry);
    free(corner);
    return status;
}

/* Most top-level windows of a desktop are hidden, so they are sifted in one round trip. */
static int add_shown(const struct lister *lister, const xcb_window_t *ids, int count)
{
    unsigned asked[BATCH_WINDOWS];
    for (int i = 0; i < count; i++)
        asked[i] = xcb_get_window_attributes(lister->link->xcb, ids[i]).sequence;
    int status = 0;
    for (int i = 0; i < count; i++) {
        xcb_get_window_attributes_reply_t *attributes = link_reply(lister->link, asked[i]);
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

int window_list(struct link *link, xcb_window_t only, struct bytes *windows, struct error *err)
{
    struct lister lister = {.link = link, .windows = windows, .err = err};
    lister.wm_state = link_atom(link, "WM_STATE", false);
    lister.net_wm_name = link_atom(link, "_NET_WM_NAME", false);
    lister.utf8_string = link_atom(link, "UTF8_STRING", false);
    lister.compound_text = link_atom(link, "COMPOUND_TEXT", false);
    lister.key = window_key_property(link);
    if (only)
        return add_window(&lister, only, false);
    xcb_query_tree_reply_t *tree =
        link_reply(link, xcb_query_tree(link->xcb, link->screen->root).sequence);
    int count = tree ? tree->children_len : 0;
    int status = 0;
    for (int first = 0; first < count && status == 0 && link_is_up(link); first += BATCH_WINDOWS)
        status = add_shown(&lister, xcb_query_tree_children(tree) + first,
                           min_int(count - first, BATCH_WINDOWS));
    free(tree);
    return status;
}

static bool reaches_into(struct link *link, xcb_window_t id, struct rect place)
{
    unsigned asked[] = {
        xcb_get_window_attributes(link->xcb, id).sequence,
        xcb_get_geometry(link->xcb, id).sequence,
        xcb_translate_coordinates(link->xcb, id, link->screen->root, 0, 0).sequence,
    };
    xcb_get_window_attributes_reply_t *attributes = link_reply(link, asked[0]);
    xcb_get_geometry_reply_t *geometry = link_reply(link, asked[1]);
    xcb_translate_coordinates_reply_t *corner = link_reply(link, asked[2]);
    struct rect outline = {0};
    if (attributes && geometry && corner && attributes->map_state == XCB_MAP_STATE_VIEWABLE &&
        attributes->_class == XCB_WINDOW_CLASS_INPUT_OUTPUT) {
        int border = geometry->border_width;
        outline = (struct rect){corner->dst_x - border, corner->dst_y - border,
                                geometry->width + 2 * border, geometry->height + 2 * border};
    }
    free(attributes);
    free(geometry);
    free(corner);
    return !rect_is_empty(rect_intersect(outline, place));
}

bool window_is_covered(struct link *link, xcb_window_t window, struct rect place)
{
    bool covered = false;
    for (xcb_window_t child = XCB_NONE; window && !covered;) {
        xcb_query_tree_reply_t *tree = link_reply(link, xcb_query_tree(link->xcb, window).sequence);
        const xcb_window_t *children = tree && child ? xcb_query_tree_children(tree) : NULL;
        for (int i = children ? tree->children_len : 0;
             !covered && i-- > 0 && children[i] != child;)
            covered = reaches_into(link, children[i], place);
        child = window;
        window = tree ? tree->parent : XCB_NONE;
        free(tree);
    }
    return covered;
}
