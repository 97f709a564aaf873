/* Usage: film_player X Y WIDTH HEIGHT FPS < FRAMES
 *
 * Plays BGRX frames over and over at that place of $DISPLAY. Each has its count as a row of black
 * and white squares at the top left, lowest bit first. It prints "ready" and waits for SIGUSR1. It
 * then prints the time of day of each frame, in milliseconds, until SIGTERM. */
#include "bench/live/tool.h"

#define FRAMES_MAX 300
#define COUNT_BITS 12
#define SQUARE_SIDE 16

static void stamp(uint32_t *frame, int width, int count)
{
    for (int y = 0; y < SQUARE_SIDE; y++) {
        for (int x = 0; x < COUNT_BITS * SQUARE_SIDE; x++)
            frame[y * width + x] = count >> (x / SQUARE_SIDE) & 1 ? 0xffffff : 0;
    }
}

int main(int argc, char **argv)
{
    need(argc == 6, "run without X, Y, WIDTH, HEIGHT and FPS");
    int numbers[5];
    for (int i = 0; i < 5; i++)
        numbers[i] = (int)strtol(argv[i + 1], NULL, 10);
    struct rect place = {numbers[0], numbers[1], numbers[2], numbers[3]};

    struct canvas canvas = canvas_open();
    size_t frame_pixels = (size_t)place.width * place.height;
    struct frames frames = frames_read(&canvas, frame_pixels, FRAMES_MAX);
    await_start();

    double began_s = now_s();
    for (int count = 0; count < 1 << COUNT_BITS; count++) {
        size_t offset = (size_t)(count % frames.count) * frame_pixels;
        stamp(frames.pixels + offset, place.width, count);
        sleep_until(began_s + (double)count / numbers[4]);
        struct timespec day;
        clock_gettime(CLOCK_REALTIME, &day);
        xcb_shm_put_image(canvas.xcb, canvas.screen->root, canvas.gc, place.width, place.height, 0,
                          0, place.width, place.height, (int16_t)place.x, (int16_t)place.y,
                          canvas.screen->root_depth, XCB_IMAGE_FORMAT_Z_PIXMAP, 0, frames.segment,
                          offset * 4);
        canvas_sync(&canvas);
        printf("%.1f\n", (double)day.tv_sec * 1e3 + (double)day.tv_nsec / 1e6);
    }
    return 0;
}
