#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/bits.h"
#include "codec/png_writer.h"
#include "codec/rules/colour.h"
#include "tests/unit/engines.h"

/* libpng may stop before the end of the zlib stream, and so pass over a wrong Adler-32. */
static void assert_inflates_whole(const struct bytes *png, size_t expected_bytes)
{
    struct bytes deflated = {0};
    for (const uint8_t *at = png->data + 8; at < png->data + png->size;) {
        size_t size = (size_t)at[0] << 24 | (size_t)at[1] << 16 | (size_t)at[2] << 8 | at[3];
        if (memcmp(at + 4, "IDAT", 4) == 0)
            OK(bytes_append(&deflated, at + 8, size, &last_error));
        at += 12 + size;
    }
    uLongf size = expected_bytes + 1;
    uint8_t *rows = malloc(size);
    assert_int_equal(uncompress(rows, &size, deflated.data, deflated.size), Z_OK);
    assert_int_equal(size, expected_bytes);
    free(rows);
    bytes_free(&deflated);
}

static size_t check_png(struct engine *engine, struct sample sample, bool gray)
{
    const struct pixels *pixels = &sample.pixels;
    struct bytes png = {0};
    OK(png_write_once(engine, pixels, gray ? PNG_COLOURS_GRAY : PNG_COLOURS_RGB, &png,
                      &last_error));
    for (int at = 0; gray && at < pixels->width * pixels->height; at++) {
        int x = at % pixels->width, y = at / pixels->width;
        set_pixel(pixels, x, y, gray_pixel(blue_of(pixel_at(pixels, x, y))));
    }
    assert_png(&png, pixels);
    assert_inflates_whole(&png,
                          (size_t)(pixels->width * (gray ? 1 : 3) + 1) * (size_t)pixels->height);
    size_t size = png.size;
    bytes_free(&png);
    sample_free(&sample);
    return size;
}

static void libpng_reads_every_size_and_content(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    for (int i = 0; i < 140; i++)
        check_png(engine, sample_new(random_side(), random_side(), i % CONTENT_COUNT), i % 7 < 2);
    check_png(engine, sample_new(1, 1, CONTENT_NOISE), false);
    check_png(engine, sample_new(1, 1, CONTENT_NOISE), true);
    check_png(engine, sample_new(1200, 400, CONTENT_PATCHWORK), false);
    check_png(engine, sample_new(2, PICTURE_MAX_SIDE, CONTENT_FEW_COLOURS), false);
}

static void rows_may_be_wider_than_the_window(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    static const int widths[] = {10922, 10923, PICTURE_MAX_SIDE};
    for (int i = 0; i < 6; i++) {
        struct sample sample = sample_new(widths[i / 2], 7, i % 3 ? CONTENT_TEXT : CONTENT_NOISE);
        copy_part(&sample.pixels, (struct rect){0, 1, widths[i / 2], 1}, &sample.pixels, 0, 0);
        check_png(engine, sample, i % 2);
    }
}

static void sizes_follow_the_content(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    size_t raw = (size_t)640 * 256 * 3;
    assert_in_range(check_png(engine, sample_new(640, 256, CONTENT_NOISE), false), raw, raw * 1.02);
    assert_in_range(check_png(engine, sample_new(640, 256, CONTENT_PHOTO), false), 1, raw / 2);
    assert_in_range(check_png(engine, sample_new(640, 256, CONTENT_TEXT), false), 1, raw / 6);
    assert_in_range(check_png(engine, sample_new(640, 256, CONTENT_FLAT), false), 1, raw / 100);
}

static void a_repeated_row_costs_next_to_nothing(void **state)
{
    (void)state;
    struct sample sample = sample_new(4000, 256, CONTENT_NOISE);
    for (int y = 1; y < 256; y++)
        memcpy(pixels_row(&sample.pixels, y), pixels_row(&sample.pixels, 0), (size_t)4000 * 4);
    assert_in_range(check_png(tested_engine(), sample, false), 4000 * 3, 4000 * 3 * 2);
}

/* As in a translucent panel: noise of one level, in a pattern that comes back every 256 pixels. */
static void noise_that_repeats_is_paid_for_once(void **state)
{
    (void)state;
    size_t sizes[2];
    for (int repeats = 0; repeats < 2; repeats++) {
        struct sample sample = sample_new(2048, 64, CONTENT_NOISE);
        for (int at = 2048 * 64; at-- > 0;) {
            int x = at % 2048, y = at / 2048;
            uint32_t noise = pixel_at(&sample.pixels, repeats ? x % 256 : x, y) & 0x030303;
            set_pixel(&sample.pixels, x, y, 0x404040 + (uint32_t)(x / 16) * 0x010101 + noise);
        }
        sizes[repeats] = check_png(tested_engine(), sample, false);
    }
    assert_in_range(sizes[1], 1, sizes[0] / 3);
}

/* Plain stretches of every length lie in a photograph, some of them up to the end of a row. */
static void runs_in_a_photograph_cost_little(void **state)
{
    (void)state;
    size_t whole = check_png(tested_engine(), sample_new(1200, 600, CONTENT_PHOTO), false);
    for (int i = 0; i < 4; i++) {
        struct sample sample = sample_new(1200, 600, CONTENT_PHOTO);
        for (int y = 0; y < 600; y++) {
            for (int x = 0; x < 300 + y; x++)
                set_pixel(&sample.pixels, i % 2 ? 1199 - x : x + 50, y, 0x336699);
        }
        assert_in_range(check_png(tested_engine(), sample, i > 1), 1, whole * 0.58);
    }
}

/* Each level is half as common as the one before, so Huffman's code would pass deflate's limit. */
static void very_rare_bytes_get_a_code(void **state)
{
    (void)state;
    struct sample sample = sample_new(16384, 32, CONTENT_NOISE);
    for (int at = 0; at < 16384 * 32; at++) {
        int x = at % 16384, y = at / 16384;
        uint32_t noise = pixel_at(&sample.pixels, x, y);
        uint32_t level = (uint32_t)bits_lowest(noise | 1 << 23);
        set_pixel(&sample.pixels, x, y,
                  (noise >> 16 & 15) << 20 | (noise >> 20 & 15) << 12 | level);
    }
    check_png(tested_engine(), sample, false);
}

static void a_lent_file_is_the_written_one(void **state)
{
    (void)state;
    for (int i = 0; i < 30; i++) {
        int least = i ? 0 : 900; /* enough for threads */
        struct sample sample =
            sample_new(least + random_side(), least + random_side(), i % CONTENT_COUNT);
        struct bytes written = {0}, lent;
        OK(png_write_once(tested_engine(), &sample.pixels, PNG_COLOURS_RGB, &written, &last_error));
        OK(png_lend(tested_engine(), &sample.pixels, 1, PNG_COLOURS_RGB, &lent, &last_error));
        assert_int_equal(lent.size, written.size);
        assert_memory_equal(lent.data, written.data, written.size);
        bytes_free(&written);
        sample_free(&sample);
    }
}

/* Each starts with the row that ends the one above, which its filter must not use. */
static void stacked_pictures_give_the_files_that_each_would_alone(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    for (int i = 0; i < 12; i++) {
        int least = i ? 0 : 400, count = i ? random_between(2, 5) : 5; /* enough for threads */
        struct rect part = {0, 0, least + random_side(), least + random_side()};
        struct sample sample = sample_new(part.width, count * part.height, i % CONTENT_COUNT);
        for (int y = part.height; y < count * part.height; y += part.height)
            copy_part(&sample.pixels, (struct rect){0, y, part.width, 1}, &sample.pixels, 0, y - 1);
        struct pixels stack = engine_picture_of(engine, &sample.pixels);
        struct pixels first = pixels_crop(&stack, part);
        struct bytes lent[5];
        OK(png_lend(engine, &first, count, PNG_COLOURS_RGB, lent, &last_error));
        for (int at = 0; at < count; at++, part.y += part.height) {
            struct pixels expected = pixels_crop(&sample.pixels, part);
            assert_png(&lent[at], &expected);
        }
        engine->ops->picture_free(engine, &stack);
        sample_free(&sample);
    }
}

static void alpha_is_the_fourth_byte(void **state)
{
    (void)state;
    for (int i = 0; i < 60; i++) {
        struct sample sample = i ? sample_new(random_side(), random_side(), i % CONTENT_COUNT)
                                 : sample_new(PICTURE_MAX_SIDE, 33, CONTENT_NOISE);
        const struct pixels *pixels = &sample.pixels;
        size_t count = (size_t)pixels->width * (size_t)pixels->height;
        uint32_t *expected = malloc(4 * count), *actual = malloc(4 * count);
        for (size_t at = 0; at < count; at++) {
            uint32_t *pixel =
                pixels_row(pixels, (int)at / pixels->width) + at % (size_t)pixels->width;
            if (i % 4) /* else it is noise, and nothing matches */
                *pixel = (*pixel & 0xffffff) | (i % 4 == 1 ? 0xff000000 : *pixel << 24);
            expected[at] = pixel_clean(*pixel, pixels->order) | (*pixel & 0xff000000);
        }
        struct bytes png = {0};
        OK(png_write_once(tested_engine(), pixels, PNG_COLOURS_RGBA, &png, &last_error));
        assert_inflates_whole(&png, 4 * count + (size_t)pixels->height);
        png_image image = {.version = PNG_IMAGE_VERSION};
        assert_true(png_image_begin_read_from_memory(&image, png.data, png.size));
        image.format = PNG_FORMAT_BGRA;
        assert_true(png_image_finish_read(&image, NULL, actual, 0, NULL));
        assert_memory_equal(actual, expected, 4 * count);
        free(actual);
        free(expected);
        bytes_free(&png);
        sample_free(&sample);
    }
}

static void kept_bands_give_the_same_picture(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    struct png_writer *writer;
    OK(png_writer_new(&writer, &last_error));
    for (int height = 300; height < 302; height++) {
        struct sample sample = sample_new(130, height, CONTENT_PHOTO);
        struct tile_set changed = {0};
        OK(tile_set_resize(&changed, 130, height, &last_error));
        for (int step = 0; step < 12; step++) {
            struct bytes png = {0};
            OK(png_writer_write(writer, engine, &sample.pixels, PNG_COLOURS_RGB, &changed, &png,
                                &last_error));
            assert_png(&png, &sample.pixels);
            assert_inflates_whole(&png, (size_t)391 * (size_t)height);
            bytes_free(&png);
            struct rect last_row_of_tile = {step, step % 4 * TILE_SIDE + TILE_SIDE - 1, 40, 1};
            paint(&sample.pixels, last_row_of_tile, CONTENT_NOISE);
            tile_set_fill(&changed, false);
            tile_set_mark(&changed, last_row_of_tile);
        }
        tile_set_free(&changed);
        sample_free(&sample);
    }
    png_writer_free(writer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(libpng_reads_every_size_and_content),
        cmocka_unit_test(rows_may_be_wider_than_the_window),
        cmocka_unit_test(sizes_follow_the_content),
        cmocka_unit_test(a_repeated_row_costs_next_to_nothing),
        cmocka_unit_test(noise_that_repeats_is_paid_for_once),
        cmocka_unit_test(runs_in_a_photograph_cost_little),
        cmocka_unit_test(very_rare_bytes_get_a_code),
        cmocka_unit_test(a_lent_file_is_the_written_one),
        cmocka_unit_test(stacked_pictures_give_the_files_that_each_would_alone),
        cmocka_unit_test(alpha_is_the_fourth_byte),
        cmocka_unit_test(kept_bands_give_the_same_picture),
    };
    return run_on_engines(tests);
}
