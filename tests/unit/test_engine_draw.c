/* Copying, scaling, gray, the cursor and YUV. */
#include <math.h>
#include <stdlib.h>

#include "codec/rules/colour.h"
#include "tests/unit/engines.h"

static double overlap(int at, int result_size, int source, int source_size)
{
    double span = (double)source_size / result_size;
    return (fmin((at + 1) * span, source + 1) - fmax(at * span, source)) / span;
}

static double area_average(const struct pixels *from, const struct pixels *to, int x, int y,
                           int shift)
{
    double sum = 0;
    for (int row = y * from->height / to->height; row * to->height < (y + 1) * from->height;
         row++) {
        for (int at = x * from->width / to->width; at * to->width < (x + 1) * from->width; at++)
            sum += overlap(x, to->width, at, from->width) *
                   overlap(y, to->height, row, from->height) *
                   (pixel_at(from, at, row) >> shift & 0xff);
    }
    return sum;
}

static struct pixels drawn_by(struct engine *engine, const struct pixels *from, int width,
                              int height, bool gray)
{
    struct drawing drawing = {.from = *from, .gray = gray};
    OK(engine->ops->picture_new(engine, &drawing.to, width, height, &last_error));
    OK(engine->ops->draw(engine, &drawing, &last_error));
    struct pixels host = host_picture_of(engine, &drawing.to);
    engine->ops->picture_free(engine, &drawing.to);
    return host;
}

static void assert_near(double actual, double expected, double allowed)
{
    if (fabs(actual - expected) > allowed)
        fail_msg("%g is not within %g of %g", actual, allowed, expected);
}

static void check_scaling(struct engine *engine, struct sample sample, int width, int height)
{
    struct pixels actual = drawn_by(engine, &sample.pixels, width, height, false);
    struct pixels expected = drawn_by(reference_engine(), &sample.pixels, width, height, false);
    assert_same_pixels(&actual, &expected);
    for (int i = 0; i < 3 * width * height; i++) {
        int x = i / 3 % width, y = i / 3 / width, shift = i % 3 * 8;
        assert_near(pixel_at(&actual, x, y) >> shift & 0xff,
                    area_average(&sample.pixels, &actual, x, y, shift), 0.56);
    }
    pixels_free(&actual);
    pixels_free(&expected);
    sample_free(&sample);
}

static void scaling_is_the_area_average(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    for (int i = 0; i < 40; i++)
        check_scaling(engine, sample_new(random_side(), random_side(), i % CONTENT_COUNT),
                      random_side(), random_side());
    check_scaling(engine, sample_new(258, 130, CONTENT_NOISE), 129, 65);
    check_scaling(engine, sample_new(393, 198, CONTENT_NOISE), 262, 132);
    check_scaling(engine, sample_new(960, 135, CONTENT_NOISE), 683, 96);
    for (int height = 126; height <= 129; height++) /* where weights stop fitting in bytes */
        check_scaling(engine, sample_new(90, height, CONTENT_NOISE), 47, 125);
    check_scaling(engine, sample_new(1500, 600, CONTENT_NOISE), 500, 400);
    check_scaling(engine, sample_new(PICTURE_MAX_SIDE, 2, CONTENT_NOISE), 1, 1);
    check_scaling(engine, sample_new(2, PICTURE_MAX_SIDE, CONTENT_NOISE), 3, PICTURE_MAX_SIDE - 1);
    check_scaling(engine, sample_new(9000, 1, CONTENT_NOISE), PICTURE_MAX_SIDE, 2);
}

/* Rows that repeat are not scaled again, so single pixels lie in the way, also at the tiles' edges.
 */
static void scaling_sees_each_pixel_on_a_plain_ground(void **state)
{
    (void)state;
    for (int i = 0; i < 12; i++) {
        struct sample sample = sample_new(300 + random_side(), 200 + random_side(), CONTENT_FLAT);
        int width = random_between(130, sample.pixels.width), height = random_between(70, 500);
        for (int y = 0; y < sample.pixels.height; y += random_between(1, 9)) {
            int edge = random_between(1, 2) * TILE_SIDE * sample.pixels.width / width;
            set_pixel(&sample.pixels, edge + random_between(-1, 1), y, random_bits() & 0xffffff);
        }
        check_scaling(tested_engine(), sample, width, height);
    }
}

static void gray_is_bt601_luma_of_the_scaled_picture(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    for (int i = 0; i < 20; i++) {
        struct sample sample = sample_new(random_side(), random_side(), CONTENT_NOISE);
        int width = i % 2 ? sample.pixels.width : random_side(), height = sample.pixels.height;
        struct pixels colour = drawn_by(engine, &sample.pixels, width, height, false);
        struct pixels gray = drawn_by(engine, &sample.pixels, width, height, true);
        for (int at = 0; at < width * height; at++) {
            uint32_t pixel = pixel_at(&colour, at % width, at / width);
            assert_int_equal(pixels_row(&gray, at / width)[at % width], gray_pixel(luma_of(pixel)));
            assert_near(luma_of(pixel),
                        0.299 * red_of(pixel) + 0.587 * green_of(pixel) + 0.114 * blue_of(pixel),
                        0.51);
        }
        pixels_free(&colour);
        pixels_free(&gray);
        sample_free(&sample);
    }
}

static void draws_the_wanted_tiles_and_tells_which_changed(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    for (int i = 0; i < 30; i++) {
        int least = i ? 64 : 1600; /* a GPU takes so much in several strips */
        int width = random_side() + least, height = random_side() + least;
        struct sample before = sample_new(width, height, CONTENT_PATCHWORK);
        struct sample after = sample_of(&before.pixels);
        struct tile_set wanted = {0}, changed = {0}, expected = {0};
        OK(tile_set_resize(&wanted, width, height, &last_error));
        OK(tile_set_resize(&changed, width, height, &last_error));
        OK(tile_set_resize(&expected, width, height, &last_error));
        tile_set_fill(&changed, true);
        struct drawing drawing = {engine_picture_of(engine, &before.pixels), after.pixels, false,
                                  &wanted, &changed};
        for (int tile = 0; tile < wanted.count; tile++) {
            struct rect place = tile_rect(tile, width, height);
            int x = place.x + random_between(0, place.width - 1);
            int y = place.y + random_between(0, place.height - 1);
            bool differs = random_bits() % 2;
            uint32_t colour = pixel_at(&after.pixels, x, y) ^ differs << random_bits() % 24;
            set_pixel(&after.pixels, x, y, colour);
            wanted.marks[tile] = random_bits() % 3 > 0;
            expected.marks[tile] = differs && wanted.marks[tile];
            if (wanted.marks[tile])
                set_pixel(&before.pixels, x, y, colour);
        }
        OK(engine->ops->draw(engine, &drawing, &last_error));
        assert_memory_equal(changed.marks, expected.marks, (size_t)changed.count);
        assert_engine_picture(engine, &drawing.to, &before.pixels);
        engine->ops->picture_free(engine, &drawing.to);
        tile_set_free(&wanted);
        tile_set_free(&changed);
        tile_set_free(&expected);
        sample_free(&before);
        sample_free(&after);
    }
}

static void the_cursor_is_blended_and_clipped(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    static const uint32_t argb[] = {0xff102030, 0x00000000, 0x80400000, 0xffffffff};
    struct sample sample = sample_new(3, 2, CONTENT_FLAT);
    for (int at = 0; at < 6; at++)
        set_pixel(&sample.pixels, at % 3, at / 3, 0x0000fe);
    struct pixels picture = engine_picture_of(engine, &sample.pixels);
    static const struct rect places[] = {{0, 0, 2, 2}, {2, -1, 2, 2}, {-2, 0, 2, 2}, {1, 2, 2, 2}};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        OK(engine->ops->blend(engine, &picture, &(struct cursor){argb, places[i], 1}, &last_error));
    static const uint32_t expected[] = {0x102030, 0x0000fe, 0x40007f, 0x40007f, 0xffffff, 0x0000fe};
    for (int at = 0; at < 6; at++)
        set_pixel(&sample.pixels, at % 3, at / 3, expected[at]);
    assert_engine_picture(engine, &picture, &sample.pixels);
    engine->ops->picture_free(engine, &picture);
    sample_free(&sample);
}

static uint8_t *random_plane(int width, int height)
{
    uint8_t *plane = malloc((size_t)width * (size_t)height);
    for (int i = 0; i < width * height; i++)
        plane[i] = (uint8_t)random_bits();
    return plane;
}

static void check_yuv_pixel(uint32_t pixel, const struct yuv_planes *planes, int x, int y)
{
    struct yuv_row row = yuv_row_of(planes, y);
    assert_int_equal(pixel, yuv_row_pixel(&row, x));
    ptrdiff_t at =
        (y >> planes->chroma_shift_y) * planes->chroma_pitch_bytes + (x >> planes->chroma_shift_x);
    double luma = planes->y[y * planes->y_pitch_bytes + x];
    double stretch = planes->full_range ? 1 : 255.0 / 224;
    double u = planes->u ? (planes->u[at] - 128) * stretch : 0;
    double v = planes->u ? (planes->v[at] - 128) * stretch : 0;
    luma = planes->full_range ? luma : (luma - 16) * 255 / 219;
    assert_near(red_of(pixel), fmin(fmax(luma + 1.402 * v, 0), 255), 0.55);
    assert_near(green_of(pixel), fmin(fmax(luma - 0.344136 * u - 0.714136 * v, 0), 255), 0.55);
    assert_near(blue_of(pixel), fmin(fmax(luma + 1.772 * u, 0), 255), 0.55);
}

static void yuv_agrees_with_floating_point(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    for (int i = 0; i < 60; i++) {
        int width = random_side(), height = random_side(), shift_x = i % 3, shift_y = i / 3 % 3;
        int chroma_width = divide_up(width, 1 << shift_x);
        uint8_t *y = random_plane(width, height);
        uint8_t *u = i % 7 ? random_plane(chroma_width, divide_up(height, 1 << shift_y)) : NULL;
        uint8_t *v = i % 7 ? random_plane(chroma_width, divide_up(height, 1 << shift_y)) : NULL;
        struct rect visible =
            i % 4 ? (struct rect){0, 0, width, height} : random_part(width, height);
        struct yuv_planes planes = {y,       u,       v,         width,   chroma_width,
                                    shift_x, shift_y, i % 5 < 2, visible, false};
        struct pixels picture;
        OK(engine->ops->picture_new(engine, &picture, visible.width, visible.height, &last_error));
        OK(engine->ops->convert_yuv(engine, &picture, &planes, &last_error));
        struct pixels host = host_picture_of(engine, &picture);
        for (int at = 0; at < host.width * host.height; at++)
            check_yuv_pixel(pixels_row(&host, at / host.width)[at % host.width], &planes,
                            visible.x + at % host.width, visible.y + at / host.width);
        pixels_free(&host);
        engine->ops->picture_free(engine, &picture);
        free(y);
        free(u);
        free(v);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scaling_is_the_area_average),
        cmocka_unit_test(scaling_sees_each_pixel_on_a_plain_ground),
        cmocka_unit_test(gray_is_bt601_luma_of_the_scaled_picture),
        cmocka_unit_test(draws_the_wanted_tiles_and_tells_which_changed),
        cmocka_unit_test(the_cursor_is_blended_and_clipped),
        cmocka_unit_test(yuv_agrees_with_floating_point),
    };
    return run_on_engines(tests);
}
