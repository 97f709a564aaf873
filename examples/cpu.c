/* Draws a square that crosses a scrolling pattern, in host memory, and encodes it as a stream.
 *
 *     cc cpu.c $(pkg-config --cflags --libs tilecast) -o cpu
 *     ./cpu | tilecast --source stream:- */
#include "example.h"

static uint32_t pixels[HEIGHT][WIDTH];

static void draw(long frame)
{
    for (long y = 0; y < HEIGHT; y++) {
        for (long x = 0; x < WIDTH; x++) {
            uint32_t cell = (uint32_t)(x / 24 * 7919 + (y + 2 * frame) / 24 * 104729);
            bool in_square = labs(x - 5 * frame % WIDTH) < 60 && labs(y - HEIGHT / 2) < 60;
            pixels[y][x] = in_square ? 0xff8000 : cell * cell >> 8 & 0x1f3f7f;
        }
    }
}

int main(int argc, char **argv)
{
    struct tilecast_settings settings = {
        .width = WIDTH, .height = HEIGHT, .engine = TILECAST_ENGINE_CPU};
    struct tilecast_encoder *encoder;
    check(tilecast_encoder_new(&encoder, &settings, &error));
    for (long frame = 0; await_frame(frame, argc, argv); frame++) {
        draw(frame);
        struct tilecast_picture picture = {
            .data = pixels, .width = WIDTH, .height = HEIGHT, .time_us = frame * FRAME_US};
        check(tilecast_encoder_submit(encoder, &picture, &error));
        struct tilecast_bytes bytes;
        check(tilecast_encoder_collect(encoder, &bytes, &error));
        require(fwrite(bytes.data, 1, bytes.size, stdout) == bytes.size && fflush(stdout) == 0,
                "cannot write to stdout");
    }
    tilecast_encoder_free(encoder);
    return 0;
}
