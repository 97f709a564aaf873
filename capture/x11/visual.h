/* Asks the X server what the pixel values of a window mean. */
#pragma once

#include "capture/raw_picture.h"
#include "capture/x11/connection.h"

struct visual {
    struct pixel_format format;
    xcb_colormap_t colormap;
    int colour_count;
    bool direct; /* the colormap has a table for each channel */
};

/* FAULT_UNSUPPORTED for one that cannot be read. */
int visual_find(struct visual *visual, const struct x11_connection *conn, xcb_visualid_t id,
                xcb_colormap_t colormap, struct error *err);

/* Reads the colormap, if the pixels depend on it, and says whether it has changed. No event tells
 * of that. */
bool visual_update_palette(struct visual *visual, struct x11_connection *conn);
