#include "capture/x11/visual.h"

#include <stdlib.h>

#define MAX_COLOURS (1 << CHANNEL_MAX_BITS)

static const xcb_visualtype_t *find_type(const xcb_screen_t *screen, xcb_visualid_t id, int *depth)
{
    xcb_depth_iterator_t depths = xcb_screen_allowed_depths_iterator(screen);
    for (; depths.rem; xcb_depth_next(&depths)) {
        const xcb_visualtype_t *types = xcb_depth_visuals(depths.data);
        *depth = depths.data->depth;
        for (int i = 0; i < depths.data->visuals_len; i++)
            if (types[i].visual_id == id)
                return &types[i];
    }
    return NULL;
}

/* 0 for a depth whose rows are not padded in the usual way. */
static int bits_per_pixel(const xcb_setup_t *setup, int depth)
{
    const xcb_format_t *formats = xcb_setup_pixmap_formats(setup);
    for (int i = 0; i < setup->pixmap_formats_len; i++)
        if (formats[i].depth == depth && formats[i].scanline_pad == 32)
            return formats[i].bits_per_pixel;
    return 0;
}

int visual_find(struct visual *visual, const struct x11_connection *conn, xcb_visualid_t id,
                xcb_colormap_t colormap, struct error *err)
{
    const xcb_setup_t *setup = xcb_get_setup(conn->xcb);
    int depth = 0;
    const xcb_visualtype_t *type = find_type(conn->screen, id, &depth);
    if (!setup || !type)
        return error_set(err, FAULT_UNSUPPORTED, "the X server does not describe visual 0x%x", id);
    bool masked = type->_class == XCB_VISUAL_CLASS_TRUE_COLOR ||
                  type->_class == XCB_VISUAL_CLASS_DIRECT_COLOR;
    const uint32_t masks[] = {type->red_mask, type->green_mask, type->blue_mask};
    if (!pixel_format_init(&visual->format, bits_per_pixel(setup, depth),
                           setup->image_byte_order == XCB_IMAGE_ORDER_MSB_FIRST,
                           masked ? masks : NULL))
        return error_set(err, FAULT_UNSUPPORTED,
                         "cannot read pixels of depth %d; 8, 15, 16, 24 and 30 work", depth);
    visual->colormap = colormap ? colormap : conn->screen->default_colormap;
    visual->direct = type->_class == XCB_VISUAL_CLASS_DIRECT_COLOR;
    visual->colour_count =
        min_int(type->colormap_entries, visual->direct ? MAX_COLOURS : PALETTE_SIZE);
    return 0;
}

/* The pixel value that has `index` in each channel, as far as the channel reaches. */
static uint32_t pixel_of_levels(const struct pixel_format *format, uint32_t index)
{
    uint32_t pixel = 0;
    for (int i = 0; i < 3; i++)
        pixel |= (index & format->channels[i].mask) << format->channels[i].shift;
    return pixel;
}

/* These two return whether the entry has changed. */
static bool set_levels(struct pixel_format *format, int index, xcb_rgb_t rgb)
{
    const uint8_t levels[] = {rgb.red >> 8, rgb.green >> 8, rgb.blue >> 8};
    bool changed = false;
    for (int i = 0; i < 3; i++) {
        changed |= format->channels[i].levels[index] != levels[i];
        format->channels[i].levels[index] = levels[i];
    }
    format->remapped |= changed;
    return changed;
}

static bool set_colour(struct pixel_format *format, int index, xcb_rgb_t rgb)
{
    uint32_t colour = (uint32_t)((rgb.red >> 8) << 16 | (rgb.green >> 8) << 8 | rgb.blue >> 8);
    bool changed = colour != format->palette[index];
    format->palette[index] = colour;
    return changed;
}

bool visual_update_palette(struct visual *visual, struct x11_connection *conn)
{
    struct pixel_format *format = &visual->format;
    if (!format->indexed && !visual->direct)
        return false;
    uint32_t pixels[MAX_COLOURS];
    for (uint32_t i = 0; i < MAX_COLOURS; i++)
        pixels[i] = visual->direct ? pixel_of_levels(format, i) : i;
    xcb_query_colors_reply_t *reply = x11_reply(
        conn, xcb_query_colors(conn->xcb, visual->colormap, visual->colour_count, pixels).sequence);
    int count = reply ? min_int(reply->colors_len, visual->colour_count) : 0;
    bool changed = false;
    for (int i = 0; i < count; i++) {
        xcb_rgb_t rgb = xcb_query_colors_colors(reply)[i];
        changed |= visual->direct ? set_levels(format, i, rgb) : set_colour(format, i, rgb);
    }
    free(reply);
    return changed;
}
