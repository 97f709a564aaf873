/* The judge of waits, and the earlier pictures that it compares with. */
#include "base/clock.h"
#include "lib/judge.h"
#include "tests/unit/engines.h"

struct stage {
    struct sample screen;
    struct surface surface;
    struct view view;
    struct past past;
    struct judge judge;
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
    judge_release(&stage->judge, stage->surface.engine);
    past_release(&stage->past, stage->surface.engine);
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
    OK(past_keep(&stage->past, &stage->surface, &last_error));
    return stage->surface.seq;
}

static int64_t look_at_ms(struct stage *stage, const struct judge_terms *terms, int now_ms)
{
    OK(judge_look(&stage->judge, &stage->view, terms, now_ms * US_PER_MS, &last_error));
    return judge_met_us(&stage->judge, terms) / US_PER_MS;
}

static bool changed_after(struct stage *stage, uint64_t seq, const struct judge_terms *terms)
{
    judge_release(&stage->judge, stage->surface.engine);
    stage->judge = (struct judge){0};
    OK(judge_await_change_after(&stage->judge, &stage->view, &stage->past, seq, terms,
                                &last_error));
    return look_at_ms(stage, terms, 1) == 1;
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
        assert_int_equal(past_recall(&stage.past, &stage.view, seqs[i], &then, &last_error), 1);
        assert_engine_picture(engine, &then.picture, &shown[i]);
        pixels_free(&shown[i]);
    }
    assert_int_equal(
        past_recall(&stage.past, &stage.view, stage.surface.previous_seq, &then, &last_error), 0);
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
        assert_int_equal(past_recall(&stage.past, &stage.view, seqs[i], &then, &last_error),
                         i >= 2);
    baseline_release(&then, stage.surface.engine);
    stage_close(&stage);
}

static void only_what_counts_starts_the_quiet_anew(void **state)
{
    (void)state;
    struct stage stage;
    stage_open(&stage, 200, 100, (struct view_shape){0});
    struct judge_terms terms = {300, 10, {{{-5, -5, 25, 25}, {150, 50, 900, 900}}, 2}};
    assert_int_equal(look_at_ms(&stage, &terms, 1000), 1300);
    invert(&stage, (struct rect){0, 0, 20, 20});
    invert(&stage, (struct rect){149, 90, 51, 10}); /* ten pixels of it count */
    assert_int_equal(look_at_ms(&stage, &terms, 1100), 1300);
    invert(&stage, (struct rect){20, 0, 1, 1});
    assert_int_equal(look_at_ms(&stage, &terms, 1200), 1500);
    stage_close(&stage);
}

static void a_change_is_counted_from_the_picture_of_that_number(void **state)
{
    (void)state;
    struct stage stage;
    stage_open(&stage, 200, 100, (struct view_shape){0});
    const struct rect caret = {70, 10, 2, 10};
    uint64_t seq = keep(&stage);
    invert(&stage, caret);
    keep(&stage);
    assert_true(changed_after(&stage, seq, &(struct judge_terms){0}));
    assert_true(changed_after(&stage, seq, &(struct judge_terms){.tolerance = 19}));
    assert_false(changed_after(&stage, seq, &(struct judge_terms){.tolerance = 20}));
    assert_false(changed_after(&stage, seq, &(struct judge_terms){.ignored = {{caret}, 1}}));
    assert_true(changed_after(&stage, 5, &(struct judge_terms){.tolerance = 20}));

    past_release(&stage.past, stage.surface.engine);
    assert_true(changed_after(&stage, seq, &(struct judge_terms){.ignored = {{caret}, 1}}));
    assert_false(
        changed_after(&stage, seq, &(struct judge_terms){.ignored = {{{64, 0, 64, 64}}, 1}}));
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
    OK(past_changed_tiles(&stage.past, &stage.view, seq, &ignored, &tiles, &last_error));
    assert_memory_equal(tiles.marks, ((uint8_t[]){0, 0, 1, 0}), 4);
    tile_set_free(&tiles);
    stage_close(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kept_pictures_come_back_as_the_view_showed_them),
        cmocka_unit_test(the_oldest_pictures_make_room),
        cmocka_unit_test(only_what_counts_starts_the_quiet_anew),
        cmocka_unit_test(a_change_is_counted_from_the_picture_of_that_number),
        cmocka_unit_test(changed_tiles_leave_out_what_is_ignored),
    };
    return run_on_engines(tests);
}
