#include "capture/x11/windows.h"

#include <stdlib.h>

#include "capture/x11/window_facts.h"

#define MAX_FRAME_DEPTH 3 /* from a manager's frame down to the program's window */
#define MAX_FRAME_PARTS 64
#define BATCH_WINDOWS 128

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

xcb_window_t window_top_level(struct x11_connection *conn, xcb_window_t window)
{
    while (window) {
        xcb_query_tree_reply_t *tree = x11_reply(conn, xcb_query_tree(conn->xcb, window).sequence);
        xcb_window_t parent = tree ? tree->parent : XCB_NONE;
        free(tree);
        if (!parent || parent == conn->screen->root)
            break;
        window = parent;
    }
    return window;
}

struct lister {
    struct x11_connection *conn;
    struct facts_reader reader;
    xcb_window_t focused; /* the child of the root that keys go to */
    struct bytes shown, hidden;
    struct error *err;
};

/* With no window manager, the focus follows the pointer. */
static xcb_window_t find_focused(struct x11_connection *conn)
{
    xcb_window_t root = conn->screen->root;
    unsigned pointer_asked = xcb_query_pointer(conn->xcb, root).sequence;
    xcb_get_input_focus_reply_t *focus = x11_reply(conn, xcb_get_input_focus(conn->xcb).sequence);
    xcb_query_pointer_reply_t *pointer = x11_reply(conn, pointer_asked);
    xcb_window_t window = focus ? focus->focus : XCB_NONE;
    if (window == XCB_INPUT_FOCUS_POINTER_ROOT || window == root)
        window = pointer ? pointer->child : XCB_NONE;
    else
        window = window_top_level(conn, window);
    free(focus);
    free(pointer);
    return window;
}

/* Managers mark the windows of programs with WM_STATE. Gives XCB_NONE if none has it. */
static xcb_window_t find_managed(const struct lister *lister, xcb_window_t frame)
{
    struct x11_connection *conn = lister->conn;
    struct {
        xcb_window_t id;
        int depth;
    } queue[MAX_FRAME_PARTS] = {{frame, 0}};
    int count = 1;
    for (int at = 0; at < count; at++) {
        unsigned state_asked =
            xcb_get_property(conn->xcb, false, queue[at].id, lister->reader.atoms[EWMH_OLD_STATE],
                             XCB_ATOM_ANY, 0, 0)
                .sequence;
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

/* `top_level` is the window's frame, or else itself. */
static int add_window(struct lister *lister, struct window window, xcb_window_t top_level)
{
    /* Such as the frame of a window that is being minimised. */
    if (!window_read_facts(&lister->reader, &window) || window.is_hidden)
        return 0;
    window.is_focused = top_level == lister->focused;
    return bytes_append(&lister->shown, &window, sizeof window, lister->err);
}

/* Most top-level windows of a desktop are hidden, so they are sifted in one round trip. */
static int add_shown(struct lister *lister, const xcb_window_t *ids, int count)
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
            struct window window = {.id = managed ? managed : ids[i],
                                    .is_popup = !managed && attributes->override_redirect};
            status = add_window(lister, window, ids[i]);
        }
        free(attributes);
    }
    return status;
}

static bool is_among(const struct bytes *windows, xcb_window_t id)
{
    for (size_t i = 0; i < windows->size / sizeof(struct window); i++) {
        if (((const struct window *)windows->data)[i].id == id)
            return true;
    }
    return false;
}

/* The rest of the window manager's list. One of them may have been shown meanwhile. */
static int add_hidden(struct lister *lister)
{
    struct x11_connection *conn = lister->conn;
    xcb_get_property_reply_t *ids =
        property_get(conn, conn->screen->root, lister->reader.atoms[EWMH_CLIENT_LIST]);
    int status = 0;
    for (int i = 0; i < property_count(ids) && status == 0; i++) {
        struct window window = {.id = property_item(ids, i)};
        if (!is_among(&lister->shown, window.id) && window_read_facts(&lister->reader, &window))
            status = bytes_append(window.is_hidden ? &lister->hidden : &lister->shown, &window,
                                  sizeof window, lister->err);
    }
    free(ids);
    return status;
}

static int add_all_shown(struct lister *lister)
{
    struct x11_connection *conn = lister->conn;
    xcb_query_tree_reply_t *tree =
        x11_reply(conn, xcb_query_tree(conn->xcb, conn->screen->root).sequence);
    int count = tree ? tree->children_len : 0;
    int status = 0;
    for (int first = 0; first < count && status == 0 && x11_is_up(conn); first += BATCH_WINDOWS)
        status = add_shown(lister, xcb_query_tree_children(tree) + first,
                           min_int(count - first, BATCH_WINDOWS));
    free(tree);
    return status;
}

int window_list(struct x11_connection *conn, xcb_window_t only, struct window_list *out,
                struct error *err)
{
    struct lister lister = {.conn = conn, .focused = find_focused(conn), .err = err};
    facts_reader_open(&lister.reader, conn);
    int status =
        only ? add_window(&lister, (struct window){.id = only}, window_top_level(conn, only))
             : add_all_shown(&lister);
    if (status == 0 && out->includes_hidden)
        status = add_hidden(&lister);
    if (status == 0)
        status = bytes_append(&lister.hidden, lister.shown.data, lister.shown.size, err);
    bytes_free(&lister.shown);
    out->windows = lister.hidden;
    out->title_error = lister.reader.title_error;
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
 * Those above it follow it in the list. Toolkits keep helpers of their own beyond the screen. */
static bool is_shared(const struct window *window, const struct window *end, struct rect area,
                      bool is_confined)
{
    struct rect inside = rect_intersect(window->place, area);
    if (!is_confined)
        return !rect_is_empty(inside) || (!window->is_popup && window->title[0]);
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
        window.is_hidden |= rect_is_empty(rect_intersect(window.place, area));
        window.place = rect_moved(window.place, -area.x, -area.y);
        window.content = rect_moved(window.content, -area.x, -area.y);
        window.frame = rect_moved(window.frame, -area.x, -area.y);
        layout->windows[layout->window_count++] = window;
    }
}
