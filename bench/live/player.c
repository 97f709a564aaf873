/* Usage: player FPS COUNT < FRAMES
 *
 * Plays BGRX frames of the screen's size on $DISPLAY, forwards and backwards in turn, drawing only
 * the box that changes. It shows the first, prints "ready" and waits for SIGUSR1. It then shows
 * COUNT more, prints the seconds that took and the last one's number, and ends. */
#include "bench/live/tool.h"

#define FRAMES_MAX 120

static struct canvas canvas;
static struct frames frames;
static struct rect whole;
static size_t frame_pixels;

static struct rect changed_box(const uint32_t *a, const uint32_t *b)
{
    struct rect box = {0};
    for (int y = 0; y < whole.height; y++, a += whole.width, b += whole.width) {
        int left = 0, right = whole.width;
        while (left < right && a[left] == b[left])
            left++;
        while (left < right && a[right - 1] == b[right - 1])
            right--;
        if (left < right)
            box = rect_union(box, (struct rect){left, y, right - left, 1});
    }
    return box;
}

static void show(int frame, struct rect box)
{
    if (rect_is_empty(box))
        return;
    xcb_shm_put_image(canvas.xcb, canvas.screen->root, canvas.gc, whole.width, whole.height, box.x,
                      box.y, box.width, box.height, box.x, box.y, canvas.screen->root_depth,
                      XCB_IMAGE_FORMAT_Z_PIXMAP, 0, frames.segment, frame * frame_pixels * 4);
    canvas_sync(&canvas);
}

int main(int argc, char **argv)
{
    need(argc == 3, "run without FPS and COUNT");
    double fps = strtod(argv[1], NULL);
    long steps = strtol(argv[2], NULL, 10);

    canvas = canvas_open();
    whole = (struct rect){0, 0, canvas.screen->width_in_pixels, canvas.screen->height_in_pixels};
    frame_pixels = (size_t)whole.width * whole.height;
    frames = frames_read(&canvas, frame_pixels, FRAMES_MAX);
    int count = frames.count;
    struct rect boxes[FRAMES_MAX] = {0}; /* what differs between frames i - 1 and i */
    for (int i = 1; i < count; i++)
        boxes[i] =
            changed_box(frames.pixels + (i - 1) * frame_pixels, frames.pixels + i * frame_pixels);
    for (int frame = count - 1; frame >= 0; frame--) /* the X server maps their pages now */
        show(frame, whole);
    await_start();

    double began_s = now_s();
    int frame = 0;
    for (int step = 1, direction = 1; step <= steps; step++) {
        if (frame + direction < 0 || frame + direction == count)
            direction = -direction;
        struct rect box = boxes[max_int(frame, frame + direction)];
        frame += direction;
        sleep_until(began_s + step / fps);
        show(frame, box);
    }
    printf("%f %d\n", now_s() - began_s, frame);
    xcb_disconnect(canvas.xcb);
    return 0;
}
