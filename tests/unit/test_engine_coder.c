/* Each stream must have the reference engine's bytes, and decode to the pictures that went in. */
#include "codec/decoder.h"
#include "codec/message.h"
#include "tests/unit/engines.h"

struct coder_pair {
    struct engine *engines[2];
    struct coder *coders[2];
    struct decoder *decoder;
    struct sample screen;
};

static struct coder_pair pair_new(int width, int height, enum content content, int in_flight)
{
    struct coder_pair pair = {.engines = {tested_engine(), reference_engine()}};
    for (int i = 0; i < 2; i++)
        OK(pair.engines[i]->ops->coder_new(pair.engines[i], &pair.coders[i], width, height,
                                           in_flight, &last_error));
    OK(decoder_new(&pair.decoder, &last_error));
    struct message signature = message_signature();
    OK(decoder_feed(pair.decoder, signature.data, signature.size, &last_error));
    pair.screen = sample_new(width, height, content);
    return pair;
}

static void pair_free(struct coder_pair *pair)
{
    for (int i = 0; i < 2; i++)
        pair->engines[i]->ops->coder_free(pair->coders[i]);
    decoder_free(pair->decoder);
    sample_free(&pair->screen);
}

static void submit(struct coder_pair *pair, struct coder_input input)
{
    input.pixels = pair->screen.pixels;
    for (int i = 0; i < 2; i++)
        OK(pair->engines[i]->ops->coder_submit(pair->coders[i], &input, &last_error));
}

static struct message collect_message(struct coder_pair *pair, bool key)
{
    struct message messages[2];
    for (int i = 0; i < 2; i++) {
        struct coded_tiles tiles;
        OK(pair->engines[i]->ops->coder_collect(pair->coders[i], &tiles, &last_error));
        messages[i] =
            key ? message_key(&tiles, 0, pair->screen.pixels.width, pair->screen.pixels.height)
                : message_update(&tiles, 0);
    }
    assert_int_equal(messages[0].size, messages[1].size);
    assert_memory_equal(messages[0].data, messages[1].data, messages[0].size);
    return messages[0];
}

static size_t collect(struct coder_pair *pair, bool key, const struct pixels *expected)
{
    struct message message = collect_message(pair, key);
    struct decoded decoded;
    OK(decoder_feed(pair->decoder, message.data, message.size, &last_error));
    OK(decoder_next(pair->decoder, &decoded, &last_error));
    assert_int_equal(decoded.kind, DECODED_PICTURE);
    assert_same_pixels(decoder_picture(pair->decoder), expected);
    return message.size;
}

static size_t code(struct coder_pair *pair, struct coder_input input)
{
    submit(pair, input);
    return collect(pair, input.key, &pair->screen.pixels);
}

/* What comes into sight is new text. */
static void scroll(const struct pixels *screen, struct rect pane, int dx, int dy)
{
    struct sample before = sample_of(screen);
    struct rect kept = rect_intersect(pane, rect_moved(pane, -dx, -dy));
    paint(screen, pane, CONTENT_TEXT);
    copy_part(screen, kept, &before.pixels, kept.x + dx, kept.y + dy);
    sample_free(&before);
}

static struct rect change_something(const struct pixels *screen)
{
    struct rect part = random_part(screen->width, screen->height);
    if (random_bits() % 2)
        scroll(screen, part, random_between(-9, 9), random_between(-9, 9));
    else
        paint(screen, part, random_bits() % CONTENT_COUNT);
    return part;
}

static void check_sequence(int width, int height, enum content content, int steps)
{
    struct coder_pair pair = pair_new(width, height, content, 1);
    struct tile_set suspect = {0};
    OK(tile_set_resize(&suspect, width, height, &last_error));
    for (int step = 0; step < steps; step++) {
        tile_set_fill(&suspect, false);
        for (int changes = step ? random_between(0, 3) : 0; changes > 0; changes--)
            tile_set_mark(&suspect, change_something(&pair.screen.pixels));
        code(&pair, (struct coder_input){.key = step % 7 == 0,
                                         .suspect = random_bits() % 2 ? &suspect : NULL});
    }
    tile_set_free(&suspect);
    pair_free(&pair);
}

static void sequences_round_trip(void **state)
{
    (void)state;
    for (int i = 0; i < 48; i++)
        check_sequence(random_side(), random_side(), i % CONTENT_COUNT, 10);
}

static void large_and_long_pictures_round_trip(void **state)
{
    (void)state;
    check_sequence(1300, 700, CONTENT_PATCHWORK, 3);
    check_sequence(2200, 1950, CONTENT_PATCHWORK, 2); /* two strips a row, and past the cache */
    check_sequence(PICTURE_MAX_SIDE, 3, CONTENT_TEXT, 3);
    check_sequence(3, PICTURE_MAX_SIDE, CONTENT_TEXT, 3);
}

static void any_scroll_keeps_the_pixels(void **state)
{
    (void)state;
    struct coder_pair pair = pair_new(150, 140, CONTENT_FEW_COLOURS, 1);
    code(&pair, (struct coder_input){.key = true});
    for (int step = 0; step < 30; step++) {
        scroll(&pair.screen.pixels, pixels_bounds(&pair.screen.pixels), random_between(-160, 160),
               random_between(-150, 150));
        code(&pair, (struct coder_input){0});
    }
    pair_free(&pair);
}

static void finds_two_panes_that_scroll_apart(void **state)
{
    (void)state;
    struct coder_pair pair = pair_new(768, 448, CONTENT_TEXT, 1);
    size_t key_bytes = code(&pair, (struct coder_input){.key = true});
    for (int step = 1; step < 5; step++) {
        scroll(&pair.screen.pixels, (struct rect){0, 0, 384, 448}, 0, 3 * step);
        scroll(&pair.screen.pixels, (struct rect){384, 0, 384, 448}, -2 * step, -step);
        assert_in_range(code(&pair, (struct coder_input){0}), 1, key_bytes / 12);
    }
    pair_free(&pair);
}

static void finds_motion_again_after_video(void **state)
{
    (void)state;
    struct coder_pair pair = pair_new(448, 384, CONTENT_NOISE, 1);
    struct rect all = pixels_bounds(&pair.screen.pixels);
    size_t bytes = 0, key_bytes = code(&pair, (struct coder_input){.key = true});
    for (int step = 0; step < 24; step++) {
        if (step < 14)
            paint(&pair.screen.pixels, all, CONTENT_NOISE);
        else
            scroll(&pair.screen.pixels, all, 0, 2);
        bytes = code(&pair, (struct coder_input){0});
    }
    assert_in_range(bytes, 1, key_bytes / 20);
    assert_in_range(key_bytes, 1, 448 * 384 * 3 * 102 / 100);
    pair_free(&pair);
}

static void results_come_in_order(void **state)
{
    (void)state;
    struct coder_pair pair = pair_new(200, 130, CONTENT_PATCHWORK, CODER_MAX_IN_FLIGHT);
    struct sample sent[10 + CODER_MAX_IN_FLIGHT];
    for (int step = 0; step < 10 + CODER_MAX_IN_FLIGHT - 1; step++) {
        if (step < 10) {
            change_something(&pair.screen.pixels);
            sent[step] = sample_of(&pair.screen.pixels);
            submit(&pair, (struct coder_input){.key = step == 0});
        }
        int oldest = step - (CODER_MAX_IN_FLIGHT - 1);
        if (oldest >= 0) {
            collect(&pair, oldest == 0, &sent[oldest].pixels);
            sample_free(&sent[oldest]);
        }
    }
    pair_free(&pair);
}

static void kept_tiles_make_up_for_missed_updates(void **state)
{
    (void)state;
    struct coder_pair pair = pair_new(300, 200, CONTENT_PATCHWORK, 1);
    struct tile_set missed = {0};
    OK(tile_set_resize(&missed, 300, 200, &last_error));
    code(&pair, (struct coder_input){.key = true});
    for (int round = 0; round < 12; round++) {
        tile_set_fill(&missed, false);
        for (int step = 0; step < round % 3; step++) {
            tile_set_mark(&missed, change_something(&pair.screen.pixels));
            submit(&pair, (struct coder_input){0});
            collect_message(&pair, false);
        }
        bool key = round % 4 == 0;
        for (int i = 0; i < 2; i++)
            OK(pair.engines[i]->ops->coder_submit_kept(pair.coders[i], key ? NULL : &missed,
                                                       &last_error));
        collect(&pair, key, &pair.screen.pixels);
        change_something(&pair.screen.pixels);
        code(&pair, (struct coder_input){0});
    }
    tile_set_free(&missed);
    pair_free(&pair);
}

/* The tested engine gets its own picture, and the reference the host's pixels. */
static void code_whole_picture(struct coder_pair *pair, const struct tile_set *suspect)
{
    struct engine *engine = pair->engines[0];
    struct pixels picture = engine_picture_of(engine, &pair->screen.pixels);
    struct coder_input inputs[] = {{picture, .suspect = suspect, .is_whole_picture = true},
                                   {pair->screen.pixels, .suspect = suspect}};
    for (int i = 0; i < 2; i++)
        OK(pair->engines[i]->ops->coder_submit(pair->coders[i], &inputs[i], &last_error));
    collect(pair, false, &pair->screen.pixels);
    engine->ops->picture_free(engine, &picture);
}

static void whole_pictures_and_packing_change_no_byte(void **state)
{
    (void)state;
    struct coder_pair pair = pair_new(900, 610, CONTENT_PATCHWORK, 1);
    const struct pixels *screen = &pair.screen.pixels;
    const struct engine_ops *ops = pair.engines[0]->ops;
    struct tile_set suspect = {0};
    OK(tile_set_resize(&suspect, screen->width, screen->height, &last_error));
    code(&pair, (struct coder_input){.key = true});
    for (int step = 0; step < 60; step++) {
        if (ops->coder_pack && random_bits() % 2)
            OK(ops->coder_pack(pair.coders[0], &last_error));
        /* A small pane moves after a large one has, so that its vector leads to packed tiles. */
        struct rect pane = {random_between(0, 600), random_between(0, 300), 130, 130};
        struct sample before = sample_of(screen);
        if (step % 6 == 0)
            pane = (struct rect){0, 0, 730, 430};
        if (step % 6 < 3)
            copy_part(screen, pane, &before.pixels, pane.x + 150, pane.y + 170);
        else if (step % 6 == 3)
            scroll(screen, pane, random_between(-9, 9), random_between(-9, 9));
        else
            pane = change_something(screen);
        sample_free(&before);
        tile_set_fill(&suspect, false);
        tile_set_mark(&suspect, pane);
        if (step % 11 == 10)
            code(&pair, (struct coder_input){.suspect = &suspect});
        else
            code_whole_picture(&pair, &suspect);
        if (step % 5 != 4)
            continue;
        if (ops->coder_pack)
            OK(ops->coder_pack(pair.coders[0], &last_error));
        bool key = step % 3 == 0;
        for (int i = 0; i < 2; i++)
            OK(pair.engines[i]->ops->coder_submit_kept(pair.coders[i], key ? NULL : &suspect,
                                                       &last_error));
        collect(&pair, key, screen);
    }
    tile_set_free(&suspect);
    pair_free(&pair);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sequences_round_trip),
        cmocka_unit_test(large_and_long_pictures_round_trip),
        cmocka_unit_test(any_scroll_keeps_the_pixels),
        cmocka_unit_test(finds_two_panes_that_scroll_apart),
        cmocka_unit_test(finds_motion_again_after_video),
        cmocka_unit_test(results_come_in_order),
        cmocka_unit_test(kept_tiles_make_up_for_missed_updates),
        cmocka_unit_test(whole_pictures_and_packing_change_no_byte),
    };
    return run_on_engines(tests);
}
