/* Arithmetic that needs no engine. */

#include "codec/cpu/huffman.h"
#include "codec/rules/area.h"
#include "lib/analysis.h"
#include "lib/view_shape.h"
#include "tests/unit/samples.h"

/* Fibonacci counts make the deepest tree that there is. */
static void codes_are_complete_at_the_length_limit(void **state)
{
    (void)state;
    uint32_t counts[28] = {1, 1};
    uint16_t codes[28];
    for (int symbols = 2; symbols < 28; symbols++) {
        uint8_t lengths[28] = {0};
        huffman_build(counts, symbols, 7, lengths, codes);
        int filled = 0;
        for (int i = 0; i < symbols; i++) {
            assert_in_range(lengths[i], 1, 7);
            filled += 1 << (7 - lengths[i]);
        }
        assert_int_equal(filled, 1 << 7);
        counts[symbols] = counts[symbols - 1] + counts[symbols - 2];
    }
}

static void blank_means_five_levels_hold_nearly_all(void **state)
{
    (void)state;
    struct histogram histogram = {.red = {[251] = 500, [255] = 499, [0] = 1},
                                  .green = {1000},
                                  .blue = {1000},
                                  .segments = {1000}};
    assert_true(histogram_is_blank(&histogram));
    histogram.red[251]--;
    histogram.red[250]++;
    assert_false(histogram_is_blank(&histogram));
    assert_int_equal(histogram_normalize(1, 2), 1024);
    assert_int_equal(histogram_normalize(PICTURE_MAX_PIXELS, PICTURE_MAX_PIXELS), 2047);
    assert_int_equal(histogram_quantize(1024), 11);
    assert_int_equal(histogram_quantize(2047), 15);
}

static void shapes_resolve_to_sizes(void **state)
{
    (void)state;
    static const struct {
        struct view_shape shape;
        int status, width, height;
    } cases[] = {
        {{.box_width = 1366}, 0, 1366, 768},
        {{.box_width = 1000, .box_height = 100}, 0, 178, 100},
        {{.box_width = 4000, .box_height = 4000}, 0, 1920, 1080},
        {{.scale = 0.0001}, 0, 1, 1},
        {{.crop = {0, 0, 50, 10}, .scale = 0.29}, 0, 15, 3},
        {{.crop = {1900, -10, INT32_MAX, 30}}, 0, 20, 20},
        {{.crop = {1920, 0, 5, 5}}, FAULT_OUTSIDE, 0, 0},
        {{.scale = 20}, FAULT_TOO_LARGE, 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct view_geometry geometry = {0};
        assert_int_equal(view_shape_resolve(&cases[i].shape, (struct rect){7, 9, 1920, 1080},
                                            &geometry, &last_error),
                         cases[i].status);
        assert_int_equal(geometry.width, cases[i].width);
        assert_int_equal(geometry.height, cases[i].height);
    }
}

/* The CPU halves with a plain mean of four, and the GPU with the area average's two steps. */
static void halving_is_the_rounded_mean_at_every_size(void **state)
{
    (void)state;
    enum {
        HALF = 1 << (AREA_FRACTION_BITS - 1),
        MOST_DROPPED = 2
    };
    for (int size = 2; size <= PICTURE_MAX_SIDE; size += 2) {
        struct area_axis axis = area_axis_for(size, size / 2);
        uint32_t weight = (uint32_t)axis.source_span;
        for (uint32_t two = 0; two <= 2 * 255; two++)
            assert_in_range(two * HALF - area_finish_column(two * weight, axis.reciprocal), 0,
                            MOST_DROPPED);
        for (uint32_t four = 1; four <= 4 * 255; four++) {
            uint32_t most = four * HALF, least = most - 2 * MOST_DROPPED;
            assert_int_equal(area_finish_row(least * weight, axis.reciprocal), (four + 2) / 4);
            assert_int_equal(area_finish_row(most * weight, axis.reciprocal), (four + 2) / 4);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(codes_are_complete_at_the_length_limit),
        cmocka_unit_test(blank_means_five_levels_hold_nearly_all),
        cmocka_unit_test(shapes_resolve_to_sizes),
        cmocka_unit_test(halving_is_the_rounded_mean_at_every_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
