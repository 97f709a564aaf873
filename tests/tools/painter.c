/* Draws on $DISPLAY for the tests; tests/support/painter.js drives it.
 *
 * A command is a line: a name, a window (0 for the root) and numbers. Some are followed by bytes.
 * The answer, "ok NUMBER" or "error ...", comes after a round trip, so the drawing is done by then.
 * Each window's pixels are also its background, which lets X repaint it when it is uncovered. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xcb/shape.h>
#include <xcb/shm.h>
#include <xcb/xcb.h>

#include "base/rect.h"

#define MAX_CANVASES 1024
#define MAX_NUMBERS 8
#define PUT_ROWS 16

struct canvas {
    xcb_window_t window;
    xcb_pixmap_t pixmap;
    int width, height;
    bool bare; /* the pixmap is not its background */
};

static xcb_connection_t *xcb;
static xcb_screen_t *screen;
static xcb_gcontext_t gc;
static struct canvas canvases[MAX_CANVASES]; /* the root comes first */
static int canvas_count;
static uint32_t answer;

static void *need(void *pointer, const char *what)
{
    if (!pointer) {
        fprintf(stderr, "painter: no %s\n", what);
        exit(1);
    }
    return pointer;
}

static uint8_t *read_bytes(size_t size)
{
    uint8_t *bytes = need(malloc(size + 1), "memory");
    return need(fread(bytes, 1, size, stdin) == size ? bytes : NULL, "bytes after the command");
}

static xcb_atom_t atom(const char *name)
{
    xcb_intern_atom_reply_t *reply =
        need(xcb_intern_atom_reply(xcb, xcb_intern_atom(xcb, 0, strlen(name), name), NULL), name);
    xcb_atom_t value = reply->atom;
    free(reply);
    return value;
}

static uint16_t channel(int colour, int shift)
{
    return (colour >> shift & 0xff) * 0x101;
}

static void fill_pixmap(xcb_pixmap_t pixmap, struct rect area, int colour)
{
    xcb_alloc_color_cookie_t cookie = xcb_alloc_color(
        xcb, screen->default_colormap, channel(colour, 16), channel(colour, 8), channel(colour, 0));
    xcb_alloc_color_reply_t *reply = need(xcb_alloc_color_reply(xcb, cookie, NULL), "colour");
    xcb_change_gc(xcb, gc, XCB_GC_FOREGROUND, &reply->pixel);
    free(reply);
    xcb_poly_fill_rectangle(xcb, pixmap, gc, 1,
                            &(xcb_rectangle_t){area.x, area.y, area.width, area.height});
}

static void copy(xcb_drawable_t from, xcb_drawable_t to, struct rect area)
{
    xcb_copy_area(xcb, from, to, gc, area.x, area.y, area.x, area.y, area.width, area.height);
}

static void new_background(struct canvas *canvas, int width, int height, int colour)
{
    *canvas = (struct canvas){canvas->window, xcb_generate_id(xcb), width, height, canvas->bare};
    xcb_create_pixmap(xcb, screen->root_depth, canvas->pixmap, screen->root, width, height);
    fill_pixmap(canvas->pixmap, (struct rect){0, 0, width, height}, colour);
    if (!canvas->bare)
        xcb_change_window_attributes(xcb, canvas->window, XCB_CW_BACK_PIXMAP, &canvas->pixmap);
}

static struct rect area_of(const int *numbers)
{
    return (struct rect){numbers[0], numbers[1], numbers[2], numbers[3]};
}

/* X Y WIDTH HEIGHT COLOUR */
static void fill(struct canvas *canvas, const int *numbers)
{
    fill_pixmap(canvas->pixmap, area_of(numbers), numbers[4]);
    copy(canvas->pixmap, canvas->window, area_of(numbers));
}

/* X Y WIDTH HEIGHT, then BGRX pixels */
static void put(struct canvas *canvas, const int *numbers)
{
    struct rect area = area_of(numbers);
    size_t pitch_bytes = (size_t)area.width * 4;
    uint8_t *pixels = read_bytes(pitch_bytes * area.height);
    for (int y = 0; y < area.height; y += PUT_ROWS) {
        int rows = min_int(PUT_ROWS, area.height - y);
        xcb_put_image(xcb, XCB_IMAGE_FORMAT_Z_PIXMAP, canvas->pixmap, gc, area.width, rows, area.x,
                      area.y + y, 0, 24, rows * pitch_bytes, pixels + y * pitch_bytes);
    }
    free(pixels);
    copy(canvas->pixmap, canvas->window, area);
}

/* X Y WIDTH HEIGHT COLOUR BORDER POP_UP */
static void create(struct canvas *parent, const int *numbers)
{
    struct canvas *canvas =
        need(canvas_count < MAX_CANVASES ? &canvases[canvas_count++] : NULL, "room for a window");
    struct rect area = area_of(numbers);
    answer = canvas->window = xcb_generate_id(xcb);
    xcb_create_window(xcb, XCB_COPY_FROM_PARENT, canvas->window, parent->window, area.x, area.y,
                      area.width, area.height, numbers[5], XCB_WINDOW_CLASS_INPUT_OUTPUT,
                      XCB_COPY_FROM_PARENT, XCB_CW_BORDER_PIXEL | XCB_CW_OVERRIDE_REDIRECT,
                      (uint32_t[]){screen->white_pixel, numbers[6]});
    new_background(canvas, area.width, area.height, numbers[4]);
}

/* X Y */
static void move(struct canvas *canvas, const int *numbers)
{
    xcb_configure_window(xcb, canvas->window, XCB_CONFIG_WINDOW_X | XCB_CONFIG_WINDOW_Y, numbers);
}

/* WIDTH HEIGHT */
static void resize(struct canvas *canvas, const int *numbers)
{
    struct canvas old = *canvas;
    new_background(canvas, numbers[0], numbers[1], 0);
    copy(old.pixmap, canvas->pixmap, (struct rect){0, 0, old.width, old.height});
    xcb_free_pixmap(xcb, old.pixmap);
    xcb_configure_window(xcb, canvas->window, XCB_CONFIG_WINDOW_WIDTH | XCB_CONFIG_WINDOW_HEIGHT,
                         numbers);
}

/* SIZE KIND, then the title's bytes */
static void title(struct canvas *canvas, const int *numbers)
{
    uint8_t *text = read_bytes(numbers[0]);
    xcb_atom_t property = numbers[1] ? XCB_ATOM_WM_NAME : atom("_NET_WM_NAME");
    xcb_atom_t type = atom((const char *[]){"UTF8_STRING", "STRING", "COMPOUND_TEXT"}[numbers[1]]);
    xcb_change_property(xcb, XCB_PROP_MODE_REPLACE, canvas->window, property, type, 8, numbers[0],
                        text);
    free(text);
}

/* HOT_X HOT_Y WIDTH HEIGHT COLOUR */
static void pointer(struct canvas *canvas, const int *numbers)
{
    xcb_pixmap_t bitmap = xcb_generate_id(xcb);
    xcb_gcontext_t bitmap_gc = xcb_generate_id(xcb);
    xcb_cursor_t cursor = xcb_generate_id(xcb);
    xcb_create_pixmap(xcb, 1, bitmap, screen->root, numbers[2], numbers[3]);
    xcb_create_gc(xcb, bitmap_gc, bitmap, XCB_GC_FOREGROUND, (uint32_t[]){1});
    xcb_poly_fill_rectangle(xcb, bitmap, bitmap_gc, 1,
                            &(xcb_rectangle_t){0, 0, numbers[2], numbers[3]});
    xcb_create_cursor(xcb, cursor, bitmap, bitmap, channel(numbers[4], 16), channel(numbers[4], 8),
                      channel(numbers[4], 0), 0, 0, 0, numbers[0], numbers[1]);
    xcb_change_window_attributes(xcb, canvas->window, XCB_CW_CURSOR, &cursor);
    xcb_free_gc(xcb, bitmap_gc);
    xcb_free_pixmap(xcb, bitmap);
}

/* X Y */
static void warp(struct canvas *canvas, const int *numbers)
{
    xcb_warp_pointer(xcb, XCB_NONE, canvas->window, 0, 0, 0, 0, numbers[0], numbers[1]);
}

/* Like most programs, it now leaves its repainting to `repaint`. */
static void drop_background(struct canvas *canvas, const int *numbers)
{
    (void)numbers;
    xcb_change_window_attributes(xcb, canvas->window, XCB_CW_BACK_PIXEL | XCB_CW_EVENT_MASK,
                                 (uint32_t[]){screen->black_pixel, XCB_EVENT_MASK_EXPOSURE});
}

/* X now leaves in it what was there before, until `repaint`. */
static void bare(struct canvas *canvas, const int *numbers)
{
    (void)numbers;
    canvas->bare = true;
    xcb_change_window_attributes(xcb, canvas->window, XCB_CW_BACK_PIXMAP | XCB_CW_EVENT_MASK,
                                 (uint32_t[]){XCB_NONE, XCB_EVENT_MASK_EXPOSURE});
}

/* X Y WIDTH HEIGHT */
static void shape(struct canvas *canvas, const int *numbers)
{
    xcb_shape_rectangles(xcb, XCB_SHAPE_SO_SET, XCB_SHAPE_SK_BOUNDING, XCB_CLIP_ORDERING_UNSORTED,
                         canvas->window, 0, 0, 1,
                         &(xcb_rectangle_t){numbers[0], numbers[1], numbers[2], numbers[3]});
}

/* COLOUR X Y: X gets both requests at once. */
static void flood_and_warp(struct canvas *canvas, const int *numbers)
{
    fill(canvas, (int[]){0, 0, canvas->width, canvas->height, numbers[0]});
    warp(canvas, numbers + 1);
}

/* DELAY_MS: waits for an exposure, and takes that long over it. */
static void repaint(struct canvas *canvas, const int *numbers)
{
    free(need(xcb_wait_for_event(xcb), "X server"));
    poll(NULL, 0, numbers[0]);
    copy(canvas->pixmap, canvas->window, (struct rect){0, 0, canvas->width, canvas->height});
}

static void shm_opcode(struct canvas *canvas, const int *numbers)
{
    (void)canvas;
    (void)numbers;
    answer = xcb_get_extension_data(xcb, &xcb_shm_id)->major_opcode;
}

static const struct {
    const char *name;
    void (*run)(struct canvas *canvas, const int *numbers);
} commands[] = {
    {"fill", fill},
    {"put", put},
    {"create", create},
    {"move", move},
    {"resize", resize},
    {"title", title},
    {"pointer", pointer},
    {"warp", warp},
    {"drop_background", drop_background},
    {"bare", bare},
    {"shape", shape},
    {"flood_and_warp", flood_and_warp},
    {"repaint", repaint},
    {"shm_opcode", shm_opcode},
};

/* Runs one of the commands that take no numbers. */
static bool run_plain(const char *name, xcb_window_t window)
{
    if (strcmp(name, "raise") == 0)
        xcb_configure_window(xcb, window, XCB_CONFIG_WINDOW_STACK_MODE,
                             (uint32_t[]){XCB_STACK_MODE_ABOVE});
    else if (strcmp(name, "map") == 0)
        xcb_map_window(xcb, window);
    else if (strcmp(name, "unmap") == 0)
        xcb_unmap_window(xcb, window);
    else if (strcmp(name, "close") == 0)
        xcb_destroy_window(xcb, window);
    else if (strcmp(name, "grab_server") == 0)
        xcb_grab_server(xcb);
    else if (strcmp(name, "ungrab_server") == 0)
        xcb_ungrab_server(xcb);
    else if (strcmp(name, "grab_pointer") == 0)
        xcb_discard_reply(xcb, xcb_grab_pointer(xcb, false, window, 0, XCB_GRAB_MODE_ASYNC,
                                                XCB_GRAB_MODE_ASYNC, XCB_NONE, XCB_NONE,
                                                XCB_CURRENT_TIME)
                                   .sequence);
    else if (strcmp(name, "manage") == 0)
        xcb_change_property(xcb, XCB_PROP_MODE_REPLACE, window, atom("WM_STATE"), atom("WM_STATE"),
                            32, 2, (uint32_t[]){1, XCB_NONE});
    else
        return strcmp(name, "sync") == 0;
    return true;
}

static struct canvas *find_canvas(xcb_window_t window)
{
    for (int i = 0; i < canvas_count; i++)
        if (!window || canvases[i].window == window)
            return &canvases[i];
    return NULL;
}

static bool run(char *line)
{
    const char *name = strsep(&line, " \n");
    int numbers[MAX_NUMBERS] = {0};
    for (int i = 0; line && i < MAX_NUMBERS; i++)
        numbers[i] = (int)strtol(line, &line, 10);
    struct canvas *canvas = need(find_canvas(numbers[0]), "such window");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i].name) == 0) {
            commands[i].run(canvas, numbers + 1);
            return true;
        }
    }
    return run_plain(name, canvas->window);
}

/* The code of an X error since the last call, or 0. */
static int round_trip(void)
{
    free(need(xcb_get_input_focus_reply(xcb, xcb_get_input_focus(xcb), NULL), "X server"));
    int code = 0;
    for (xcb_generic_event_t *event; (event = xcb_poll_for_event(xcb)); free(event))
        if (event->response_type == 0)
            code = ((xcb_generic_error_t *)event)->error_code;
    return code;
}

int main(void)
{
    xcb = xcb_connect(NULL, NULL);
    need(xcb_connection_has_error(xcb) ? NULL : xcb, "X server");
    screen = xcb_setup_roots_iterator(xcb_get_setup(xcb)).data;
    gc = xcb_generate_id(xcb);
    xcb_create_gc(xcb, gc, screen->root, XCB_GC_GRAPHICS_EXPOSURES, (uint32_t[]){0});
    struct canvas *root = &canvases[canvas_count++];
    root->window = screen->root;
    new_background(root, screen->width_in_pixels, screen->height_in_pixels, 0);
    copy(root->window, root->pixmap, (struct rect){0, 0, root->width, root->height});

    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        answer = 0;
        bool known = run(line);
        int code = round_trip();
        if (!known)
            printf("error: no such command\n");
        else if (code)
            printf("error: X error %d\n", code);
        else
            printf("ok %u\n", answer);
        fflush(stdout);
    }
    xcb_disconnect(xcb);
    return 0;
}
