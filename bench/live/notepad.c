/* Fills $DISPLAY with a page of text, prints "ready", and then echoes each key in its first line.
 *
 * The top rows of pixels show how many keys it has had, so that a screenshot can be checked without
 * decoding the rest: as a Gray code, lowest bit first, in cells that are black for 1. */
#include <string.h>

#include "bench/live/tool.h"

#define CELL_WIDTH 24
#define CELL_HEIGHT 6
#define MARGIN 40
#define LINE_HEIGHT 26
#define LETTER_WIDTH 6
#define LINE_LETTERS 160

static void write_text(const struct canvas *canvas, xcb_window_t window, int column, int line,
                       const char *text)
{
    xcb_image_text_8(canvas->xcb, (uint8_t)strlen(text), window, canvas->gc,
                     (int16_t)(MARGIN + column * LETTER_WIDTH),
                     (int16_t)(MARGIN + line * LINE_HEIGHT), text);
}

static void write_page(const struct canvas *canvas, xcb_window_t window)
{
    static const char *const words[] = {"the",  "screen", "of",     "a",     "program", "which",
                                        "test", "is",     "driven", "by",    "keys",    "and",
                                        "then", "shows",  "every",  "small", "change"};
    unsigned seed = 1;
    for (int line = 1; MARGIN + line * LINE_HEIGHT < canvas->screen->height_in_pixels; line++) {
        for (int column = 0, end = LINE_LETTERS / 2 + rand_r(&seed) % LINE_LETTERS; column < end;) {
            const char *word = words[(size_t)rand_r(&seed) % COUNT_OF(words)];
            write_text(canvas, window, column, line, word);
            column += (int)strlen(word) + 1;
        }
    }
}

/* No screenshot may have the letter without the count. */
static void echo(const struct canvas *canvas, xcb_window_t window, xcb_gcontext_t inverter,
                 int count)
{
    xcb_rectangle_t cell = {(int16_t)(__builtin_ctz((unsigned)count) * CELL_WIDTH), 0, CELL_WIDTH,
                            CELL_HEIGHT};
    xcb_grab_server(canvas->xcb);
    xcb_poly_fill_rectangle(canvas->xcb, window, inverter, 1, &cell);
    write_text(canvas, window, count % LINE_LETTERS, 0, (char[]){(char)('a' + count % 26), '\0'});
    xcb_ungrab_server(canvas->xcb);
    xcb_flush(canvas->xcb);
}

int main(void)
{
    struct canvas canvas = canvas_open();
    xcb_connection_t *xcb = canvas.xcb;
    const xcb_screen_t *screen = canvas.screen;
    xcb_window_t window = xcb_generate_id(xcb);
    xcb_gcontext_t inverter = xcb_generate_id(xcb);
    xcb_create_window(xcb, XCB_COPY_FROM_PARENT, window, screen->root, 0, 0,
                      screen->width_in_pixels, screen->height_in_pixels, 0,
                      XCB_WINDOW_CLASS_INPUT_OUTPUT, XCB_COPY_FROM_PARENT,
                      XCB_CW_BACK_PIXEL | XCB_CW_EVENT_MASK,
                      (uint32_t[]){screen->white_pixel, XCB_EVENT_MASK_KEY_PRESS});
    xcb_create_gc(xcb, inverter, window, XCB_GC_FUNCTION, (uint32_t[]){XCB_GX_INVERT});
    xcb_change_gc(xcb, canvas.gc, XCB_GC_FOREGROUND | XCB_GC_BACKGROUND,
                  (uint32_t[]){screen->black_pixel, screen->white_pixel});
    xcb_map_window(xcb, window);
    write_page(&canvas, window);
    canvas_sync(&canvas);
    puts("ready");
    fflush(stdout);
    int count = 0;
    for (xcb_generic_event_t *event; (event = xcb_wait_for_event(xcb)); free(event)) {
        if (event->response_type == XCB_KEY_PRESS)
            echo(&canvas, window, inverter, ++count);
    }
    return EXIT_SUCCESS;
}
