#include "input/x11/randr.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xcb/randr.h>

#include "base/pixels.h"
#include "capture/monitors.h"
#include "input/x11/client.h"

#define MODE_PREFIX "tilecast-"
#define REFRESH_HZ 60

/* What the server says now. The replies are from malloc. */
struct randr_state {
    struct x11_connection *conn;
    xcb_randr_get_screen_resources_current_reply_t *resources;
    xcb_randr_output_t output_id;
    xcb_randr_get_output_info_reply_t *output;
    xcb_randr_crtc_t crtc_id;
    xcb_randr_get_crtc_info_reply_t *crtc;
    int width, height;
};

static int check_range(struct x11_connection *conn, int width, int height, struct error *err)
{
    xcb_randr_get_screen_size_range_reply_t *range =
        conn->has.randr ? X11_ASK(conn, randr_get_screen_size_range, conn->screen->root) : NULL;
    int status = 0;
    if (!range)
        status = error_set(err, FAULT_UNSUPPORTED, "the display lacks the extension RandR");
    else if (width > range->max_width || height > range->max_height)
        status = error_set(err, FAULT_INVALID,
                           "the screen can be at most %dx%d. Xvfb cannot grow past the size that "
                           "it started with: give `tilecast run` --max-size",
                           range->max_width, range->max_height);
    else if (width < range->min_width || height < range->min_height)
        status = error_set(err, FAULT_INVALID, "the screen must be at least %dx%d",
                           range->min_width, range->min_height);
    else if ((int64_t)width * height > PICTURE_MAX_PIXELS)
        status = error_set(err, FAULT_INVALID, "a screen can have at most %d pixels",
                           PICTURE_MAX_PIXELS);
    free(range);
    return status;
}

/* The output that is on, or else the first. */
static int find_output(struct randr_state *state, struct error *err)
{
    const xcb_randr_output_t *ids =
        xcb_randr_get_screen_resources_current_outputs(state->resources);
    int on_count = 0;
    for (int i = 0; i < state->resources->num_outputs; i++) {
        xcb_randr_get_output_info_reply_t *output =
            X11_ASK(state->conn, randr_get_output_info, ids[i], XCB_CURRENT_TIME);
        on_count += output && output->crtc;
        if (output && output->num_crtcs && (output->crtc || !state->output)) {
            free(state->output);
            state->output = output;
            state->output_id = ids[i];
        } else {
            free(output);
        }
    }
    if (state->output && on_count <= 1)
        return 0;
    return error_set(err, FAULT_UNSUPPORTED,
                     "only a screen with one monitor can be resized, and this has %d", on_count);
}

static int read_state(struct randr_state *state, struct error *err)
{
    struct x11_connection *conn = state->conn;
    xcb_get_geometry_reply_t *root = X11_ASK(conn, get_geometry, conn->screen->root);
    if (root) {
        state->width = root->width;
        state->height = root->height;
    }
    free(root);
    state->resources = X11_ASK(conn, randr_get_screen_resources_current, conn->screen->root);
    int status = state->resources ? find_output(state, err) : 0;
    if (status < 0)
        return status;
    if (state->output) {
        state->crtc_id = state->output->crtc ? state->output->crtc
                                             : xcb_randr_get_output_info_crtcs(state->output)[0];
        state->crtc = X11_ASK(conn, randr_get_crtc_info, state->crtc_id, XCB_CURRENT_TIME);
    }
    if (state->crtc)
        return 0;
    error_describe(err, "RandR does not describe the screen");
    return FAULT_FAILED;
}

static bool starts_with(const uint8_t *name, size_t length, const char *prefix)
{
    return length >= strlen(prefix) && memcmp(name, prefix, strlen(prefix)) == 0;
}

/* A real monitor would go dark with a mode of ours. */
static bool is_virtual(const xcb_randr_get_output_info_reply_t *output)
{
    return monitor_is_virtual((const char *)xcb_randr_get_output_info_name(output),
                              output->name_len);
}

static xcb_randr_mode_t find_mode(const struct randr_state *state, int width, int height)
{
    const xcb_randr_mode_info_t *modes =
        xcb_randr_get_screen_resources_current_modes(state->resources);
    for (int offered = 0; offered < state->output->num_modes; offered++) {
        for (int i = 0; i < state->resources->num_modes; i++) {
            if (modes[i].id == xcb_randr_get_output_info_modes(state->output)[offered] &&
                modes[i].width == width && modes[i].height == height)
                return modes[i].id;
        }
    }
    return XCB_NONE;
}

static xcb_randr_mode_t add_mode(const struct randr_state *state, int width, int height)
{
    struct x11_connection *conn = state->conn;
    char name[32];
    int length = snprintf(name, sizeof name, MODE_PREFIX "%dx%d", width, height);
    uint64_t clock_hz = (uint64_t)width * height * REFRESH_HZ;
    xcb_randr_mode_info_t info = {.width = width,
                                  .height = height,
                                  .dot_clock = clock_hz < UINT32_MAX ? clock_hz : UINT32_MAX,
                                  .htotal = width,
                                  .vtotal = height,
                                  .name_len = length};
    xcb_randr_create_mode_reply_t *made =
        X11_ASK(conn, randr_create_mode, conn->screen->root, info, length, name);
    xcb_randr_mode_t mode = made ? made->mode : XCB_NONE;
    free(made);
    if (mode)
        xcb_randr_add_output_mode(conn->xcb, state->output_id, mode);
    return mode;
}

/* Of those that the state lists, the ones that add_mode has made. */
static void remove_modes(const struct randr_state *state, xcb_randr_mode_t kept)
{
    const xcb_randr_mode_info_t *modes =
        xcb_randr_get_screen_resources_current_modes(state->resources);
    const uint8_t *name = xcb_randr_get_screen_resources_current_names(state->resources);
    for (int i = 0; i < state->resources->num_modes; name += modes[i++].name_len) {
        if (modes[i].id != kept && starts_with(name, modes[i].name_len, MODE_PREFIX)) {
            xcb_randr_delete_output_mode(state->conn->xcb, state->output_id, modes[i].id);
            xcb_randr_destroy_mode(state->conn->xcb, modes[i].id);
        }
    }
}

static bool set_mode(const struct randr_state *state, xcb_randr_mode_t mode, uint16_t rotation)
{
    xcb_randr_set_crtc_config_reply_t *reply =
        X11_ASK(state->conn, randr_set_crtc_config, state->crtc_id, XCB_CURRENT_TIME,
                XCB_CURRENT_TIME, 0, 0, mode, rotation, mode != XCB_NONE, &state->output_id);
    bool is_set = reply && reply->status == XCB_RANDR_SET_CONFIG_SUCCESS;
    free(reply);
    return is_set;
}

static uint32_t scale_mm(int pixels, int old_mm, int old_pixels)
{
    return (uint32_t)max_int((pixels * old_mm + old_pixels / 2) / old_pixels, 1);
}

/* A monitor must lie within the screen, so it is off meanwhile. The pixels keep their size in
 * millimetres, from which programs choose the size of their text. */
static bool apply(const struct randr_state *state, xcb_randr_mode_t mode, int width, int height)
{
    struct x11_connection *conn = state->conn;
    const xcb_screen_t *screen = conn->screen;
    return set_mode(state, XCB_NONE, XCB_RANDR_ROTATION_ROTATE_0) &&
           x11_check(
               conn,
               xcb_randr_set_screen_size_checked(
                   conn->xcb, screen->root, width, height,
                   scale_mm(width, screen->width_in_millimeters, screen->width_in_pixels),
                   scale_mm(height, screen->height_in_millimeters, screen->height_in_pixels))) &&
           set_mode(state, mode, mode ? state->crtc->rotation : XCB_RANDR_ROTATION_ROTATE_0);
}

static int change(const struct randr_state *state, int width, int height, struct error *err)
{
    bool is_turned =
        state->crtc->rotation & (XCB_RANDR_ROTATION_ROTATE_90 | XCB_RANDR_ROTATION_ROTATE_270);
    int mode_width = is_turned ? height : width, mode_height = is_turned ? width : height;
    xcb_randr_mode_t mode = find_mode(state, mode_width, mode_height);
    if (!mode && is_virtual(state->output))
        mode = add_mode(state, mode_width, mode_height);
    if (!mode)
        return error_set(err, FAULT_INVALID, "the monitor has no mode of %dx%d; xrandr lists them",
                         width, height);
    if (apply(state, mode, width, height)) {
        remove_modes(state, mode);
        return 0;
    }
    apply(state, state->crtc->mode, state->width, state->height);
    return error_set(err, FAULT_FAILED, "the X server refused the size %dx%d", width, height);
}

int randr_resize(struct x11_connection *conn, int width, int height, struct error *err)
{
    int status = check_range(conn, width, height, err);
    if (status < 0)
        return status;
    struct randr_state state = {conn};
    x11_grab_server(conn); /* so that no program sees the steps between */
    status = read_state(&state, err);
    if (status == 0 && (width != state.width || height != state.height))
        status = change(&state, width, height, err);
    x11_ungrab_server(conn);
    x11_sync(conn);
    free(state.resources);
    free(state.output);
    free(state.crtc);
    return status;
}
