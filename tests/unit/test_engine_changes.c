/* The judge of waits, and the earlier pictures that it compares with. */
#include "base/clock.h"
#include "lib/change_detector.h"
#include "tests/unit/engines.h"

struct stage {
    struct sample screen;
    struct surface surface;
    struct view view;
    struct frame_cache cache;
    struct change_detector detector;
};

static void show(struct stage *stage)
{
    OK(surface_update(&stage->surface, &stage->screen.pixels, NULL, &last_error));
    OK(view_refresh(&stage->view, pixels_bounds(&stage->screen.pixels), NULL, &last_error));
}

static void stage_open(struct stage *stage, int width, int height, struct view_shape shape)
{
    struct engine *engine = tested_engine();
    *stage = (struct stage){.screen = sample_new(width, height, CONTENT_PATCHWORK),
                            .surface.engine = engine,
                            .view = {&stage->surface, shape}};
    show(stage);
}

static void stage_close(struct stage *stage)
{
    detector_release(&stage->detector, stage->surface.engine);
    frame_cache_release(&stage->cache, stage->surface.engine);
    view_release(&stage->view);
    surface_release(&stage->surface);
    sample_free(&stage->screen);
}

static void invert(struct stage *stage, struct rect part)
{
    const struct pixels *screen = &stage->screen.pixels;
    for (int y = part.y; y < part.y + part.height; y++)
        for (int x = part.x; x < part.x + part.width; x++)
            set_pixel(screen, x, y, pixel_at(screen, x, y) ^ 0xffffff);
    show(stage);
}

static uint64_t keep(struct stage *stage)
{
    OK(frame_cache_add(&stage->cache, &stage->surface, &last_error));
    return stage->surface.seq;
}

static int64_t look_at_ms(struct stage *stage, const struct change_options *options, int now_ms)
{
    int64_t now_us = now_ms * US_PER_MS;
    OK(frame_cache_follow_carets(&stage->cache, &stage->surface, now_us, &last_error));
    OK(detector_update(&stage->detector, &stage->view, &stage->cache.carets, options, now_us,
                       &last_error));
    return detector_still_since_us(&stage->detector) / US_PER_MS + options->stable_ms;
}

static bool changed_after(struct stage *stage, uint64_t seq, const struct change_options *options)
{
    detector_release(&stage->detector, stage->surface.engine);
    stage->detector = (struct change_detector){0};
    OK(detector_await_change_after(&stage->detector, &stage->view, &stage->cache, seq, options,
                                   &last_error));
    return look_at_ms(stage, options, 1) == 1;
}

static void kept_pictures_come_back_as_the_view_showed_them(void **state)
{
    (void)state;
    struct stage stage;
    stage_open(&stage, 300, 200, (struct view_shape){{7, 9, 280, 170}, 0.7, .gray = true});
    struct engine *engine = stage.surface.engine;
    struct pixels shown[12];
    uint64_t seqs[COUNT_OF(shown)];
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        seqs[i] = keep(&stage);
        shown[i] = host_picture_of(engine, &stage.view.picture);
        invert(&stage, random_part(300, 200));
        invert(&stage, random_part(300, 200));
    }
    struct baseline then = {0};
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        assert_int_equal(frame_cache_draw(&stage.cache, &stage.view, seqs[i], &then, &last_error),
                         1);
        assert_engine_picture(engine, &then.picture, &shown[i]);
        pixels_free(&shown[i]);
    }
    assert_int_equal(
        frame_cache_draw(&stage.cache, &stage.view, stage.surface.previous_seq, &then, &last_error),
        0);
    baseline_release(&then, engine);
    stage_close(&stage);
}

static void the_oldest_pictures_make_room(void **state)
{
    (void)state;
    struct stage stage;
    stage_open(&stage, 1024, 384, (struct view_shape){0});
    uint64_t seqs[5];
    for (size_t i = 0; i < COUNT_OF(seqs); i++) {
        invert(&stage, pixels_bounds(&stage.screen.pixels));
        seqs[i] = keep(&stage);
    }
    struct baseline then = {0};
    for (size_t i = 0; i < COUNT_OF(seqs); i++)
        assert_int_equal(frame_cache_draw(&stage.cache, &stage.view, seqs[i], &then, &last_error),
                         i >= 2);
    baseline_release(&then, stage.surface.engine);
    stage_close(&stage);
}

static void a_trim_spares_the_pictures_that_pack_well(void **state)
{
    (void)state;
    for (uint32_t is_noise = 0; is_noise < 2; is_noise++) {
        struct stage stage;
        stage_open(&stage, 1280, 640, (struct view_shape){0});
        struct engine *engine = stage.surface.engine;
        stage.cache.consulted = true;
        uint64_t seqs[3];
        for (uint32_t i = 0; i < COUNT_OF(seqs); i++) {
            for (int at = 0; at < 1280 * 640; at++)
                set_pixel(&stage.screen.pixels, at % 1280, at / 1280, i + is_noise * (uint32_t)at);
            show(&stage);
            seqs[i] = keep(&stage);
        }
        frame_cache_trim(&stage.cache, engine);
        struct baseline then = {0};
        for (size_t i = 0; i < COUNT_OF(seqs); i++)
            assert_int_equal(
                frame_cache_draw(&stage.cache, &stage.view, seqs[i], &then, &last_error),
                i > 0 || (!is_noise && !engine_is_on_gpu(engine)));
        baseline_release(&then, engine);
        stage_close(&stage);
    }
}

static void only_what_counts_starts_the_quiet_anew(void **state)
{
    (void)state;
    struct stage stage;
    stage_open(&stage, 200, 100, (struct view_shape){0});
    struct change_options options = {300, 10, {{{-5, -5, 25, 25}, {150, 50, 900, 900}}, 2}};
    assert_int_equal(look_at_ms(&stage, &options, 1000), 1300);
    invert(&stage, (struct rect){0, 0, 20, 20});
    invert(&stage, (struct rect){149, 90, 51, 10}); /* ten pixels of it count */
    assert_int_equal(look_at_ms(&stage, &options, 1100), 1300);
    invert(&stage, (struct rect){20, 0, 1, 1});
    assert_int_equal(look_at_ms(&stage, &options, 1200), 1500);
    stage_close(&stage);
}

static void a_change_is_counted_from_the_picture_of_that_number(void **state)
{
    (void)state;
    struct stage stage;
    stage_open(&stage, 200, 100, (struct view_shape){0});
    const struct rect mark = {70, 10, 10, 2};
    uint64_t seq = keep(&stage);
    invert(&stage, mark);
    keep(&stage);
    assert_true(changed_after(&stage, seq, &(struct change_options){0}));
    assert_true(changed_after(&stage, seq, &(struct change_options){.tolerance = 19}));
    assert_false(changed_after(&stage, seq, &(struct change_options){.tolerance = 20}));
    assert_false(changed_after(&stage, seq, &(struct change_options){.ignored = {{mark}, 1}}));
    assert_true(changed_after(&stage, 5, &(struct change_options){.tolerance = 20}));

    frame_cache_release(&stage.cache, stage.surface.engine);
    assert_true(changed_after(&stage, seq, &(struct change_options){.ignored = {{mark}, 1}}));
    assert_false(
        changed_after(&stage, seq, &(struct change_options){.ignored = {{{64, 0, 64, 64}}, 1}}));
    stage_close(&stage);
}

static void changed_tiles_leave_out_what_is_ignored(void **state)
{
    (void)state;
    struct stage stage;
    stage_open(&stage, 200, 64, (struct view_shape){0});
    const struct ignored ignored = {{{50, 5, 90, 10}}, 1};
    uint64_t seq = keep(&stage);
    invert(&stage, ignored.rects[0]);
    invert(&stage, (struct rect){140, 5, 1, 1});
    struct tile_set tiles = {0};
    OK(frame_cache_changed_tiles(&stage.cache, &stage.view, seq, &ignored, &tiles, &last_error));
    assert_memory_equal(tiles.marks, ((uint8_t[]){0, 0, 1, 0}), 4);
    tile_set_free(&tiles);
    stage_close(&stage);
}

static void a_change_beside_the_view_is_none_to_a_new_view(void **state)
{
    (void)state;
    struct stage stage;
    stage_open(&stage, 200, 100, (struct view_shape){{0, 0, 100, 100}});
    uint64_t seq = keep(&stage);
    invert(&stage, (struct rect){101, 5, 20, 5});
    view_release(&stage.view);
    show(&stage);
    assert_false(changed_after(&stage, seq, &(struct change_options){0}));
    struct tile_set tiles = {0};
    OK(frame_cache_changed_tiles(&stage.cache, &stage.view, seq, &(struct ignored){0}, &tiles,
                                 &last_error));
    assert_false(tile_set_any(&tiles));
    tile_set_free(&tiles);
    invert(&stage, (struct rect){99, 5, 1, 1});
    assert_true(changed_after(&stage, seq, &(struct change_options){0}));
    stage_close(&stage);
}

#define PAPER 0xffffff
#define INK 0x000000

static const struct rect bar = {63, 56, 2, 17}, block = {20, 56, 8, 16}; /* across tiles */

/* An empty page, on which a change is awaited from 1 s on. */
static void page_open(struct stage *stage, struct view_shape shape,
                      const struct change_options *options)
{
    stage_open(stage, 320, 200, shape);
    for (int i = 0; i < 320 * 200; i++)
        set_pixel(&stage->screen.pixels, i % 320, i / 320, PAPER);
    show(stage);
    keep(stage);
    look_at_ms(stage, options, 1000);
    OK(detector_await_change(&stage->detector, &stage->view, options, &last_error));
}

static enum change_kind verdict_at_ms(struct stage *stage, const struct change_options *options,
                                      int now_ms)
{
    look_at_ms(stage, options, now_ms);
    return stage->detector.quiet_since_us ? CHANGE_REAL : stage->detector.doubt.kind;
}

static enum change_kind invert_at_ms(struct stage *stage, struct rect part,
                                     const struct change_options *options, int now_ms)
{
    invert(stage, part);
    return verdict_at_ms(stage, options, now_ms);
}

/* The caret ends up off. */
static void blink_until_known(struct stage *stage, struct rect caret,
                              const struct change_options *options)
{
    assert_int_equal(invert_at_ms(stage, caret, options, 1500), CHANGE_IN_DOUBT);
    assert_true(invert_at_ms(stage, caret, options, 2000) <= CHANGE_BLINK);
}

static void a_blink_is_no_change_but_a_full_stop_is(void **state)
{
    (void)state;
    const struct change_options options[] = {{0}, {.ignored = {{{300, 0, 9, 9}}, 1}}};
    const struct view_shape shapes[] = {{{0}}, {{10, 10, 300, 100}, 0.4, .gray = true}};
    for (int i = 0; i < 8; i++) {
        const struct change_options *these = &options[i & 1];
        struct rect caret = i & 2 ? block : bar;
        struct stage stage;
        page_open(&stage, shapes[i / 4], these);
        blink_until_known(&stage, caret, these);
        assert_true(invert_at_ms(&stage, caret, these, 2500) <= CHANGE_BLINK);
        assert_true(invert_at_ms(&stage, caret, these, 60000) <= CHANGE_BLINK);
        invert(&stage, caret);
        struct rect full_stop = {caret.x - 3, caret.y + 12, 2, 2};
        assert_int_equal(invert_at_ms(&stage, full_stop, these, 60500), CHANGE_REAL);
        stage_close(&stage);
    }
}

static void what_only_looks_like_a_caret_is_a_change(void **state)
{
    (void)state;
    const struct change_options options = {0};
    struct stage stage;
    page_open(&stage, (struct view_shape){0}, &options); /* a letter l, which stays */
    assert_int_equal(invert_at_ms(&stage, bar, &options, 1500), CHANGE_IN_DOUBT);
    assert_int_equal(verdict_at_ms(&stage, &options, 2999), CHANGE_IN_DOUBT);
    assert_int_equal(verdict_at_ms(&stage, &options, 3000), CHANGE_REAL);
    stage_close(&stage);

    page_open(&stage, (struct view_shape){0}, &options); /* a flicker */
    invert_at_ms(&stage, bar, &options, 1500);
    assert_int_equal(invert_at_ms(&stage, bar, &options, 1550), CHANGE_REAL);
    stage_close(&stage);

    page_open(&stage, (struct view_shape){0}, &options); /* a progress bar */
    invert_at_ms(&stage, bar, &options, 1500);
    assert_int_equal(invert_at_ms(&stage, rect_moved(bar, 2, 0), &options, 2000), CHANGE_REAL);
    stage_close(&stage);

    page_open(&stage, (struct view_shape){0}, &options); /* a lamp */
    assert_int_equal(invert_at_ms(&stage, (struct rect){9, 9, 12, 12}, &options, 1500),
                     CHANGE_REAL);
    stage_close(&stage);
}

static void a_caret_that_moves_while_it_is_off_is_a_change(void **state)
{
    (void)state;
    const struct change_options options = {0};
    for (int dx = -8; dx < 200; dx += 150) {
        struct stage stage;
        page_open(&stage, (struct view_shape){0}, &options);
        blink_until_known(&stage, bar, &options);
        assert_int_equal(invert_at_ms(&stage, rect_moved(bar, dx, 0), &options, 2300), CHANGE_REAL);

        OK(detector_await_change(&stage.detector, &stage.view, &options, &last_error));
        assert_int_equal(invert_at_ms(&stage, rect_moved(bar, dx, 0), &options, 2800),
                         CHANGE_BLINK);
        stage_close(&stage);
    }
}

static void a_bar_may_fade_but_a_block_hides_no_letter(void **state)
{
    (void)state;
    const struct change_options options = {0};
    const uint32_t greys[] = {0xaaaaaa, 0x555555, INK, 0x333333, 0xcccccc, PAPER, 0x999999};
    struct stage stage;
    page_open(&stage, (struct view_shape){0}, &options);
    for (int step = 0; step < (int)COUNT_OF(greys); step++) {
        for (int i = 0; i < bar.width * bar.height; i++)
            set_pixel(&stage.screen.pixels, bar.x + i % bar.width, bar.y + i / bar.width,
                      greys[step]);
        show(&stage);
        assert_int_equal(verdict_at_ms(&stage, &options, 1500 + 100 * step),
                         step < 3 ? CHANGE_IN_DOUBT : CHANGE_BLINK);
    }
    stage_close(&stage);

    page_open(&stage, (struct view_shape){0}, &options);
    blink_until_known(&stage, block, &options);
    invert(&stage, (struct rect){block.x + 3, block.y + 12, 2, 2});
    assert_int_equal(invert_at_ms(&stage, block, &options, 2500), CHANGE_REAL);
    stage_close(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kept_pictures_come_back_as_the_view_showed_them),
        cmocka_unit_test(the_oldest_pictures_make_room),
        cmocka_unit_test(a_trim_spares_the_pictures_that_pack_well),
        cmocka_unit_test(only_what_counts_starts_the_quiet_anew),
        cmocka_unit_test(a_change_is_counted_from_the_picture_of_that_number),
        cmocka_unit_test(changed_tiles_leave_out_what_is_ignored),
        cmocka_unit_test(a_change_beside_the_view_is_none_to_a_new_view),
        cmocka_unit_test(a_blink_is_no_change_but_a_full_stop_is),
        cmocka_unit_test(what_only_looks_like_a_caret_is_a_change),
        cmocka_unit_test(a_caret_that_moves_while_it_is_off_is_a_change),
        cmocka_unit_test(a_bar_may_fade_but_a_block_hides_no_letter),
    };
    return run_on_engines(tests);
}
