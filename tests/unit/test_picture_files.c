#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "capture/video/jpeg.h"
#include "codec/files/picture_files.h"
#include "codec/rules/colour.h"

static struct error err;

static struct pixels noise(int width, int height)
{
    struct pixels pixels;
    assert_int_equal(pixels_allocate(&pixels, width, height, &err), 0);
    unsigned seed = 1;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            pixels_row(&pixels, y)[x] = (uint32_t)rand_r(&seed);
    return pixels;
}

static void a_png_gives_back_its_pixels_and_no_part_of_one_reads(void **state)
{
    (void)state;
    struct pixels written = noise(13, 7), read;
    for (int gray = 0; gray <= 1; gray++) {
        struct bytes file = {0};
        assert_int_equal(png_file_write_best(&written, gray, &file, &err), 0);
        assert_int_equal(png_file_read(file.data, file.size, &read, &err), 0);
        assert_true(pixels_same_size(&read, &written));
        for (int i = 0; i < 13 * 7; i++) {
            uint32_t pixel = pixels_row(&written, i / 13)[i % 13];
            assert_int_equal(pixels_row(&read, i / 13)[i % 13],
                             gray ? gray_pixel(blue_of(pixel)) : pixel & 0xffffff);
        }
        pixels_free(&read);
        for (size_t size = 0; size < file.size; size++)
            assert_int_equal(png_file_read(file.data, size, &read, &err), FAULT_CORRUPT);
        bytes_free(&file);
    }
    pixels_free(&written);
}

static void a_large_jpeg_is_appended_whole(void **state)
{
    (void)state;
    struct pixels written = noise(401, 300);
    struct frame_pair frames = {.accelerator = &(struct accelerator){0}};
    for (int gray = 0; gray <= 1; gray++) {
        struct bytes file = {0};
        assert_int_equal(bytes_append(&file, "head", 4, &err), 0);
        assert_int_equal(jpeg_file_write(&written, gray, 100, &file, &err), 0);
        assert_memory_equal(file.data, "head", 4);
        struct jpeg_frame frame;
        assert_int_equal(jpeg_frame_decode(file.data + 4, file.size - 4, &frames, &frame, &err), 0);
        for (int i = 0; i < 401 * 300; i++) {
            uint32_t pixel = pixels_row(&written, i / 401)[i % 401];
            int luma = frame.yuv.y[i / 401 * frame.yuv.y_pitch_bytes + i % 401];
            assert_in_range(abs(luma - (gray ? blue_of(pixel) : luma_of(pixel))), 0, 3);
        }
        bytes_free(&file);
    }
    frame_pair_free(&frames);
    pixels_free(&written);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_png_gives_back_its_pixels_and_no_part_of_one_reads),
        cmocka_unit_test(a_large_jpeg_is_appended_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
