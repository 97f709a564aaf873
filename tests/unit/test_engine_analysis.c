/* Differences, histograms and segments. */
#include <string.h>

#include "codec/rules/colour.h"
#include "lib/analysis.h"
#include "lib/baseline.h"
#include "tests/unit/engines.h"

static const struct segment_limits defaults = {DEFAULT_DARK_BELOW, DEFAULT_NEUTRAL_BELOW};

static struct diff_result diff_on(struct engine *engine, const struct pixels *pixels,
                                  const struct pixels *file, const struct diff_options *options,
                                  struct bytes *png)
{
    struct pixels picture = engine_picture_of(engine, pixels);
    struct baseline baseline = {0};
    struct diff_result result;
    OK(baseline_set(&baseline, engine, file, options->ignored->transparent, &last_error));
    OK(baseline_compare(&baseline, engine, &picture, options, &result, png, &last_error));
    baseline_release(&baseline, engine);
    engine->ops->picture_free(engine, &picture);
    return result;
}

/* Some of the rectangles reach outside the picture. The baseline gets holes, ignored or not. */
static struct ignored random_ignored(const struct pixels *baseline)
{
    struct ignored ignored = {.count = random_between(0, 3), .transparent = random_bits() % 2};
    for (int i = 0; i < ignored.count; i++)
        ignored.rects[i] = rect_moved(random_part(baseline->width, baseline->height),
                                      random_between(-9, 9), random_between(-9, 9));
    for (int y = 0; y < baseline->height; y++)
        for (int x = 0; x < baseline->width; x++)
            pixels_row(baseline, y)[x] &= random_bits() % 3 ? UINT32_MAX : 0xffffff;
    return ignored;
}

static bool is_ignored(const struct ignored *ignored, const struct pixels *baseline, int x, int y)
{
    bool inside = ignored->transparent && pixels_row(baseline, y)[x] >> 24 == 0;
    for (int i = 0; i < ignored->count; i++)
        inside |= !rect_is_empty(rect_intersect(ignored->rects[i], (struct rect){x, y, 1, 1}));
    return inside;
}

static void differences_are_counted_boxed_and_drawn(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    for (int i = 0; i < 45; i++) {
        int width = i ? random_side() : 1100, height = i ? random_side() : 800;
        int threshold = i % 5 * 63, mode = i % 3;
        struct sample now = sample_new(width, height, CONTENT_NOISE), then = sample_of(&now.pixels);
        if (i % 8 != 7)
            paint(&then.pixels, random_part(width, height), CONTENT_NOISE);
        struct bytes png = {0};
        struct ignored ignored = random_ignored(&then.pixels);
        struct diff_options options = {.threshold = threshold, .mode = mode, .ignored = &ignored};
        struct diff_result expected = {0};
        struct diff_result result =
            diff_on(engine, &now.pixels, &then.pixels, &options, i % 4 ? &png : NULL);
        for (int at = 0; at < width * height; at++) {
            int x = at % width, y = at / width;
            uint32_t a = pixel_at(&now.pixels, x, y);
            uint32_t b =
                is_ignored(&ignored, &then.pixels, x, y) ? a : pixel_at(&then.pixels, x, y);
            int delta = largest_channel(distance_pixel(a, b));
            expected.max_delta = max_int(expected.max_delta, delta);
            expected.changed_pixels += delta > threshold;
            if (delta > threshold)
                expected.box = rect_union(expected.box, (struct rect){x, y, 1, 1});
            set_pixel(&now.pixels, x, y, diff_pixel(a, b, delta > threshold, mode));
        }
        assert_int_equal(result.changed_pixels, expected.changed_pixels);
        assert_int_equal(result.max_delta, expected.max_delta);
        assert_true(rect_equal(result.box, expected.box));
        if (i % 4)
            assert_png(&png, &now.pixels);
        bytes_free(&png);
        sample_free(&now);
        sample_free(&then);
    }
}

static void a_baseline_of_another_size_is_refused(void **state)
{
    (void)state;
    struct pixels picture = {.width = 4, .height = 3};
    struct baseline baseline = {.picture = {.width = 3, .height = 4}};
    struct diff_result result;
    assert_int_equal(baseline_compare(&baseline, tested_engine(), &picture,
                                      &(struct diff_options){0}, &result, NULL, &last_error),
                     FAULT_INVALID);
    assert_true(strstr(last_error.text, "4x3") && strstr(last_error.text, "3x4"));
}

static struct histogram histogram_on(struct engine *engine, const struct pixels *pixels,
                                     struct segment_limits limits)
{
    struct pixels picture = engine_picture_of(engine, pixels);
    struct histogram histogram;
    OK(engine->ops->histogram(engine, &picture, limits, &histogram, &last_error));
    engine->ops->picture_free(engine, &picture);
    return histogram;
}

static void histograms_and_segments_equal_the_reference(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    for (int i = 0; i < 30; i++) {
        int width = i ? random_side() : 1100, height = i ? random_side() : 800;
        struct sample sample = sample_new(width, height, i % CONTENT_COUNT);
        struct segment_limits limits = {random_between(0, 256), random_between(0, 256)};
        struct histogram actual = histogram_on(engine, &sample.pixels, limits);
        struct histogram expected = histogram_on(reference_engine(), &sample.pixels, limits);
        assert_memory_equal(&actual, &expected, sizeof actual);
        assert_int_equal(histogram_pixels(&actual), width * height);

        static const uint32_t palette[] = {0x000000, 0xc0c0c0, 0x0070ff, 0xff8000};
        struct pixels picture = engine_picture_of(engine, &sample.pixels);
        struct bytes png = {0};
        OK(analysis_segments_png(engine, &picture, limits, &png, &last_error));
        for (int at = 0; at < width * height; at++) {
            struct hsv hsv = hsv_of(pixel_at(&sample.pixels, at % width, at / width));
            set_pixel(&sample.pixels, at % width, at / width, palette[segment_of(hsv, limits)]);
        }
        assert_png(&png, &sample.pixels);
        bytes_free(&png);
        engine->ops->picture_free(engine, &picture);
        sample_free(&sample);
    }
}

static void known_colours_fall_in_their_bins(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    static const struct {
        uint32_t colour;
        int bin;
        enum segment segment;
    } cases[] = {
        {0x000000, 0, SEGMENT_DARK},    {0x3f0000, 12, SEGMENT_DARK},
        {0x400000, 13, SEGMENT_WARM},   {0x808080, 2, SEGMENT_NEUTRAL},
        {0xffd0d0, 3, SEGMENT_NEUTRAL}, {0xffcfcf, 3, SEGMENT_WARM},
        {0xff8000, 31, SEGMENT_WARM},   {0x80fe00, 63, SEGMENT_WARM},
        {0x7ffe00, 79, SEGMENT_COOL},   {0x0000ff, 175, SEGMENT_COOL},
        {0x7f00fe, 207, SEGMENT_WARM},  {0xff0001, 255, SEGMENT_WARM},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct sample sample = sample_new(8, 1, CONTENT_FLAT);
        for (int x = 0; x < 8; x++)
            set_pixel(&sample.pixels, x, 0, x ? cases[i].colour : 0xffff00);
        struct histogram histogram = histogram_on(engine, &sample.pixels, defaults);
        assert_int_equal(histogram.hsv[cases[i].bin], 7);
        assert_in_range(histogram.segments[cases[i].segment], 7, 8);
        sample_free(&sample);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(differences_are_counted_boxed_and_drawn),
        cmocka_unit_test(a_baseline_of_another_size_is_refused),
        cmocka_unit_test(histograms_and_segments_equal_the_reference),
        cmocka_unit_test(known_colours_fall_in_their_bins),
    };
    return run_on_engines(tests);
}
