#include "capture/x11/popups.h"

#include <stdlib.h>
#include <xcb/composite.h>

#include "capture/x11/windows.h"

#define MAX_NESTING 8
#define ARGB_DEPTH 32

/* The first item of a property, or 0. */
static uint32_t first_of(struct x11_connection *conn, xcb_window_t window, xcb_atom_t name)
{
    xcb_get_property_reply_t *reply = x11_reply(
        conn, xcb_get_property(conn->xcb, false, window, name, XCB_ATOM_ANY, 0, 1).sequence);
    uint32_t first = reply && reply->format == 32 && reply->value_len
                         ? *(uint32_t *)xcb_get_property_value(reply)
                         : 0;
    free(reply);
    return first;
}

static xcb_atom_t type_of(struct x11_connection *conn, xcb_window_t window)
{
    xcb_atom_t name = x11_atom(conn, "_NET_WM_WINDOW_TYPE", false);
    return name ? first_of(conn, window, name) : XCB_NONE;
}

/* Not every toolkit says whose a menu is. Then it goes by the connection that made it. */
static bool is_menu_of_client(struct x11_connection *conn, xcb_window_t window, xcb_window_t owner)
{
    if (!x11_is_up(conn) || (window ^ owner) & ~xcb_get_setup(conn->xcb)->resource_id_mask)
        return false;
    xcb_get_window_attributes_reply_t *attributes =
        x11_reply(conn, xcb_get_window_attributes(conn->xcb, window).sequence);
    bool is_menu = attributes && attributes->override_redirect &&
                   (attributes->save_under || type_of(conn, window));
    free(attributes);
    return is_menu;
}

bool popup_belongs(struct x11_connection *conn, xcb_window_t window, xcb_window_t owner)
{
    for (int depth = 0; depth < MAX_NESTING; depth++) {
        xcb_window_t parent = first_of(conn, window, XCB_ATOM_WM_TRANSIENT_FOR);
        if (!parent || parent == conn->screen->root)
            return is_menu_of_client(conn, window, owner);
        if (parent == owner)
            return true;
        window = parent;
    }
    return false;
}

/* A tooltip would make a picture depend on where the pointer rests. */
static bool is_tooltip(struct x11_connection *conn, xcb_window_t window)
{
    xcb_atom_t type = type_of(conn, window);
    return type && type == x11_atom(conn, "_NET_WM_WINDOW_TYPE_TOOLTIP", false);
}

/* Composite keeps its pixels where another window covers it. */
static void add(struct popups *popups, struct x11_connection *conn, const struct window *window)
{
    struct window_state state;
    if (!window_query(conn, window->id, &state))
        return;
    xcb_damage_damage_t damage = xcb_generate_id(conn->xcb);
    xcb_composite_redirect_window(conn->xcb, window->id, XCB_COMPOSITE_REDIRECT_AUTOMATIC);
    xcb_damage_create(conn->xcb, damage, window->id, XCB_DAMAGE_REPORT_LEVEL_RAW_RECTANGLES);
    popups->list[popups->count++] = (struct popup){window->id, window->place, state.visual, damage};
}

void popups_clear(struct popups *popups, struct x11_connection *conn)
{
    for (int i = 0; i < popups->count; i++) {
        xcb_damage_destroy(conn->xcb, popups->list[i].damage);
        xcb_composite_unredirect_window(conn->xcb, popups->list[i].window,
                                        XCB_COMPOSITE_REDIRECT_AUTOMATIC);
    }
    popups->count = 0;
}

static void mark(const struct popups *popups, struct rect place, struct tile_set *marked)
{
    for (int i = 0; i < popups->count; i++)
        tile_set_mark(marked, rect_moved(popups->list[i].place, -place.x, -place.y));
}

void popups_update(struct popups *popups, struct x11_connection *conn, xcb_window_t owner,
                   struct rect place, struct tile_set *marked)
{
    struct popups old = *popups;
    struct window_list listed = {0};
    *popups = (struct popups){0};
    window_list(conn, XCB_NONE, &listed, &(struct error){0});
    const struct window *windows = (const struct window *)listed.windows.data;
    bool is_above = false;
    for (size_t i = 0; i < listed.windows.size / sizeof *windows && popups->count < POPUPS_MAX;
         i++) {
        if (is_above && !rect_is_empty(rect_intersect(windows[i].place, place)) &&
            popup_belongs(conn, windows[i].id, owner) && !is_tooltip(conn, windows[i].id))
            add(popups, conn, &windows[i]);
        is_above |= windows[i].id == owner;
    }
    bytes_free(&listed.windows);
    mark(&old, place, marked);
    mark(popups, place, marked);
    popups_clear(&old, conn); /* only now, so that one that stays keeps its pixels */
}

const struct popup *popups_find(const struct popups *popups, xcb_damage_damage_t damage)
{
    for (int i = 0; i < popups->count; i++) {
        if (popups->list[i].damage == damage)
            return &popups->list[i];
    }
    return NULL;
}

/* `over` is premultiplied. */
static uint32_t blend(uint32_t over, uint32_t under)
{
    uint32_t clear = UINT8_MAX - (over >> 24), result = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        uint32_t sum = (over >> shift & 0xff) + ((under >> shift & 0xff) * clear + 127) / 255;
        result |= (sum < UINT8_MAX ? sum : UINT8_MAX) << shift;
    }
    return result;
}

static void draw_image(const xcb_get_image_reply_t *image, const struct pixel_format *format,
                       const struct pixels *to)
{
    size_t row_bytes = pixel_format_row_bytes(format, to->width);
    if ((size_t)xcb_get_image_data_length(image) != row_bytes * (size_t)to->height)
        return;
    for (int y = 0; y < to->height; y++) {
        const uint8_t *from = xcb_get_image_data(image) + (size_t)y * row_bytes;
        uint32_t *row = pixels_row(to, y);
        if (image->depth == ARGB_DEPTH && pixel_format_is_bgrx(format)) {
            for (int x = 0; x < to->width; x++)
                row[x] = blend(((const uint32_t *)from)[x], row[x]);
        } else {
            pixel_format_convert(format, row, from, to->width);
        }
    }
}

/* One that has closed meanwhile is left out, and its event is on the way. */
static void draw(const struct popup *popup, struct x11_connection *conn,
                 const struct tile_set *tiles, struct frame *frame)
{
    struct visual visual = {0};
    if (visual_find(&visual, conn, popup->visual, XCB_NONE, &(struct error){0}) < 0)
        return;
    visual_update_palette(&visual, conn);
    struct rect place = rect_moved(popup->place, -frame->place.x, -frame->place.y);
    for (int row = 0; row < tiles->rows; row++) {
        struct rect part = rect_intersect(tile_set_row_bounds(tiles, row), place);
        if (rect_is_empty(part))
            continue;
        xcb_get_image_reply_t *image =
            x11_reply(conn, xcb_get_image(conn->xcb, XCB_IMAGE_FORMAT_Z_PIXMAP, popup->window,
                                          (int16_t)(part.x - place.x), (int16_t)(part.y - place.y),
                                          part.width, part.height, UINT32_MAX)
                                .sequence);
        struct pixels to = pixels_crop(&frame->pixels, part);
        if (image)
            draw_image(image, &visual.format, &to);
        free(image);
    }
}

void popups_draw(const struct popups *popups, struct x11_connection *conn,
                 const struct tile_set *tiles, struct frame *frame)
{
    for (int i = 0; i < popups->count; i++)
        draw(&popups->list[i], conn, tiles, frame);
}
