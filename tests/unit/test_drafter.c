/* The drafter on a simulated clock and link, judged by what a decoder shows. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "codec/decoder.h"
#include "codec/gzip.h"
#include "lib/engine_choice.h"
#include "server/drafts/drafter.h"
#include "server/fanout/bandwidth_estimator.h"
#include "tests/unit/samples.h"

#define WIDTH 500
#define HEIGHT 330
#define FRAME_US (40 * US_PER_MS)
#define PAPER 0xffffff

static const struct rect screen = {0, 0, WIDTH, HEIGHT}, photo_place = {37, 70, 300, 200};

static struct {
    struct engine *engine;
    struct surface surface;
    struct view view;
    struct pixels screen;
    struct drafter *drafter;
    struct decoder *decoder;
    struct gzipper *gzipper;
    struct draft_step step; /* the next */
    int64_t free_us;
    size_t wire_bytes, draft_count, frame_count; /* so far */
} rig;

static void connect_client(enum draft_codec codec, int kbps)
{
    drafter_free(rig.drafter);
    rig.drafter = drafter_new((struct draft_options){codec}, (struct client_picture){0});
    rig.step = (struct draft_step){.now_us = 60 * US_PER_S, .bytes_per_s = 125.0 * kbps, true};
    rig.free_us = 0;
}

static int set_up(void **unused)
{
    (void)unused;
    OK(engine_open_cpu(&rig.engine, CPU_BEST, 1, &last_error));
    rig.surface.engine = rig.engine;
    rig.view.surface = &rig.surface;
    OK(pixels_allocate(&rig.screen, WIDTH, HEIGHT, &last_error));
    OK(gzipper_new(&rig.gzipper, &last_error));
    OK(decoder_new(&rig.decoder, &last_error));
    return decoder_feed(rig.decoder, message_signature().data, message_signature().size,
                        &last_error);
}

static int tear_down(void **unused)
{
    (void)unused;
    drafter_free(rig.drafter);
    decoder_free(rig.decoder);
    gzipper_free(rig.gzipper);
    pixels_free(&rig.screen);
    view_release(&rig.view);
    surface_release(&rig.surface);
    engine_close(rig.engine);
    memset(&rig, 0, sizeof rig);
    return 0;
}

static void show(void)
{
    OK(surface_update(&rig.surface, &rig.screen, NULL, &last_error));
    OK(view_refresh(&rig.view, pixels_bounds(&rig.screen), NULL, &last_error));
    OK(drafter_take(rig.drafter, &rig.view, &last_error));
    rig.step.frames++;
}

static int64_t next_step_us(void)
{
    return later_us(later_us(drafter_due_us(rig.drafter, rig.step.frames), rig.free_us),
                    rig.step.now_us);
}

static void step(void)
{
    struct message message;
    struct bytes gzipped = {0};
    assert_true(next_step_us() < INT64_MAX);
    rig.step.time_us = rig.step.now_us = next_step_us();
    int made = OK(drafter_step(rig.drafter, &rig.step, &message, &last_error));
    rig.frame_count += rig.step.frames > 0;
    rig.step.frames = 0;
    if (!made) {
        assert_true(next_step_us() > rig.step.now_us); /* or the server would spin */
        return;
    }
    OK(gzip_message(rig.gzipper, message, &gzipped, &last_error));
    rig.wire_bytes += gzipped.size;
    rig.draft_count += message.data[0] == MESSAGE_DRAFT;
    rig.free_us =
        rig.step.now_us + (int64_t)((double)gzipped.size / rig.step.bytes_per_s * US_PER_S);
    bytes_free(&gzipped);
    struct decoded decoded;
    OK(decoder_feed(rig.decoder, message.data, message.size, &last_error));
    OK(decoder_next(rig.decoder, &decoded, &last_error));
    assert_int_equal(decoded.kind, DECODED_PICTURE);
}

/* Shows a frame, and lets the time pass until the next. Returns whether it was sent at once. */
static bool play_frame(void)
{
    int64_t until_us = rig.step.now_us + FRAME_US;
    show();
    while (next_step_us() < until_us)
        step();
    rig.step.now_us = until_us;
    return !rig.step.frames;
}

static void run_until_exact(void)
{
    while (next_step_us() < INT64_MAX)
        step();
    assert_true(drafter_is_exact(rig.drafter));
    assert_same_pixels(decoder_picture(rig.decoder), &rig.screen);
    rig.step.now_us = later_us(rig.free_us, rig.step.now_us) + US_PER_S;
}

static void begin(enum draft_codec codec, int kbps)
{
    connect_client(codec, kbps);
    show();
    run_until_exact();
    rig.wire_bytes = rig.draft_count = rig.frame_count = 0;
}

static uint32_t hash_of(int a, int b)
{
    uint32_t value = (uint32_t)a * 0x9e3779b1U ^ (uint32_t)b * 0x85ebca77U;
    value = (value ^ value >> 15) * 0x2c1b3c6dU;
    return value ^ value >> 13;
}

/* Of a page of small letters, none like another, from its row `top` on. */
static void draw_text(struct rect part, int top, uint32_t ink)
{
    for (int y = 0; y < part.height; y++) {
        for (int x = 0; x < part.width; x++) {
            bool inked = (top + y) % 14 < 9 && x % 8 < 6 && hash_of(x, top + y) % 3 == 0;
            pixels_row(&rig.screen, part.y + y)[part.x + x] = inked ? ink : PAPER;
        }
    }
}

/* Soft colours with a texture of that contrast, from the photograph's row `top` on. */
static void draw_photo(struct rect place, int top, int contrast, int grain_seed)
{
    struct rect part = rect_intersect(place, screen);
    for (int y = part.y; y < part.y + part.height; y++) {
        for (int x = part.x; x < part.x + part.width; x++) {
            int row = top + y - place.y, texture = (int)(hash_of(x, row) % (unsigned)contrast);
            uint32_t colour = (uint32_t)((abs(x % 200 - 100) + texture) << 16 |
                                         (abs(row % 200 - 100) + texture) << 8 | (90 + texture));
            pixels_row(&rig.screen, y)[x] =
                colour + (hash_of(x + grain_seed * WIDTH, ~row) & 0x010101);
        }
    }
}

static double mean_error(struct rect part)
{
    const struct pixels *shown = decoder_picture(rig.decoder);
    int sum = 0;
    for (int y = part.y; y < part.y + part.height; y++) {
        for (int i = 4 * part.x; i < 4 * (part.x + part.width); i++)
            sum += abs(((uint8_t *)pixels_row(shown, y))[i] -
                       ((uint8_t *)pixels_row(&rig.screen, y))[i]);
    }
    return sum / (3.0 * part.width * part.height);
}

static bool is_usable(void)
{
    for (int y = 0; y < HEIGHT; y += 32) {
        for (int x = 0; x < WIDTH; x += 32) {
            if (mean_error(rect_intersect(screen, (struct rect){x, y, 32, 32})) > 12)
                return false;
        }
    }
    return true;
}

static int count_shown(uint32_t colour)
{
    int count = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        count += pixels_row(decoder_picture(rig.decoder), i / WIDTH)[i % WIDTH] == colour;
    return count;
}

static void a_photograph_is_usable_long_before_it_is_exact(void **unused)
{
    (void)unused;
    for (int i = 0; i < 4; i++) {
        draw_text(screen, 0, 0x0000ff);
        begin(i % 2 ? DRAFT_JPEG : DRAFT_VP8, 300);
        draw_photo(photo_place, 0, i / 2 ? 70 : 6, 0);
        show();
        step();
        assert_true(mean_error(photo_place) < 25);
        assert_true(mean_error((struct rect){photo_place.x + photo_place.width, 0, 100, HEIGHT}) ==
                    0);
        while (!is_usable())
            step();
        size_t usable_bytes = rig.wire_bytes;
        run_until_exact();
        assert_true(3 * usable_bytes < rig.wire_bytes);
    }
}

static void a_first_picture_is_drafted_unless_the_link_may_be_fast(void **unused)
{
    (void)unused;
    draw_photo(screen, 0, 6, 0);
    connect_client(DRAFT_VP8, 1000);
    rig.step.rate_is_known = false;
    rig.step.may_be_fast = true;
    show();
    step();
    assert_false(is_usable());
    assert_int_equal(count_shown(0), 0);
    rig.step.may_be_fast = false;
    step();
    assert_true(is_usable());
    run_until_exact();
}

static void a_fast_link_gets_only_exact_pixels(void **unused)
{
    (void)unused;
    begin(DRAFT_VP8, 100000);
    draw_photo(screen, 0, 70, 0);
    show();
    run_until_exact();
    assert_int_equal(rig.draft_count, 0);
}

static void no_old_text_stands_while_a_new_page_arrives(void **unused)
{
    (void)unused;
    draw_text(screen, 0, 0x0000ff);
    begin(DRAFT_VP8, 100);
    draw_text(screen, 1000, 0xff0000);
    show();
    step();
    assert_false(drafter_is_exact(rig.drafter));
    assert_int_equal(count_shown(0x0000ff), 0);
    assert_int_equal(count_shown(0xff0000) + count_shown(PAPER), WIDTH * HEIGHT);
    run_until_exact();
}

static void text_that_scrolls_past_a_photograph_stays_exact(void **unused)
{
    (void)unused;
    draw_text(screen, 0, 0);
    begin(DRAFT_VP8, 500);
    for (int top = 0; top < HEIGHT + 200; top += 13) {
        struct rect place = rect_moved(photo_place, 0, HEIGHT - photo_place.y - top);
        draw_text(screen, top, 0);
        draw_photo(place, 0, 6, 0);
        int below = place.y + place.height + 4;
        if (play_frame() && below < HEIGHT)
            assert_true(mean_error((struct rect){0, below, WIDTH, HEIGHT - below}) == 0);
    }
    assert_true(rig.draft_count > 10);
    run_until_exact();
}

static void a_window_stays_exact_and_keeps_up_over_a_photograph(void **unused)
{
    (void)unused;
    struct rect window = {20, 20, 250, 180};
    draw_photo(screen, 0, 6, 0);
    draw_text(window, 0, 0);
    begin(DRAFT_VP8, 500);
    for (int frame = 0; frame < 16; frame++) {
        window = rect_moved(window, 13, 7);
        draw_photo(screen, 0, 6, 0);
        draw_text(window, 0, 0);
        if (play_frame())
            assert_true(is_usable());
    }
    assert_in_range(rig.frame_count, 12, 16);
    run_until_exact();
}

static void video_fills_its_bitrate(void **unused)
{
    (void)unused;
    const int kbps[] = {[DRAFT_VP8] = 400, [DRAFT_JPEG] = 1500}, frames = 75;
    for (enum draft_codec codec = DRAFT_VP8; codec <= DRAFT_JPEG; codec++) {
        draw_text(screen, 0, 0);
        begin(codec, kbps[codec]);
        rig.step.is_capped = true;
        for (int frame = -10; frame < frames; frame++) {
            if (frame == 0)
                rig.wire_bytes = rig.frame_count = 0;
            draw_photo(photo_place, 200 + frame * frame / 4 + 23 * frame, 30, 20 + frame);
            play_frame();
        }
        double allowed = rig.step.bytes_per_s * frames * FRAME_US / US_PER_S;
        assert_in_range(100 * (double)rig.wire_bytes / allowed, 82, 100);
        assert_in_range(rig.frame_count, frames - 4, frames);
        run_until_exact();
    }
}

/* The decoder refuses a cover without its lossy picture, and much else. */
static void any_changes_decode_and_end_exact(void **unused)
{
    (void)unused;
    struct pixels copy;
    OK(pixels_allocate(&copy, WIDTH, HEIGHT, &last_error));
    for (int round = 0; round < 6; round++) {
        connect_client(round % 2 ? DRAFT_JPEG : DRAFT_VP8, random_between(100, 3000));
        rig.step.is_capped = round % 3 == 0;
        for (int scene = 0; scene < 6; scene++) {
            struct rect part = random_part(WIDTH, HEIGHT);
            int kind = random_between(0, 3), rows = min_int(random_between(1, 20), part.y);
            for (int frame = random_between(1, 5); frame > 0; frame--) {
                pixels_copy(&copy, &rig.screen, screen);
                if (kind == 0)
                    copy_part(&rig.screen, rect_moved(part, 0, -rows), &copy, part.x, part.y);
                else if (kind == 1)
                    draw_text(part, random_between(0, 1000), random_bits() & PAPER);
                else
                    draw_photo(part, frame, kind == 2 ? 6 : 120, frame);
                play_frame();
            }
            for (int pause = random_between(-4, 4); pause > 0 && next_step_us() < INT64_MAX;
                 pause--)
                step();
        }
        run_until_exact();
    }
    pixels_free(&copy);
}

/* A first burst of 20 kB, whose receipt comes after that time. */
static bool may_be_fast_after(int64_t receipt_us, int64_t asked_us)
{
    const int64_t began_us = 60 * US_PER_S;
    struct estimator *link = estimator_new((struct estimator_options){.receipts = true});
    struct tally opening, closing;
    assert_true(estimator_begin_burst(link, 20000, began_us, &opening));
    estimator_count(link, 20000);
    assert_true(estimator_end_burst(link, began_us, &closing));
    if (receipt_us <= asked_us) {
        estimator_receive(link, opening.number, 1000, began_us + receipt_us);
        estimator_receive(link, closing.number, 1100, began_us + receipt_us);
    }
    struct link_estimate estimate = estimator_predict(link, began_us + asked_us, -1);
    estimator_unref(link);
    return estimate.may_be_fast;
}

static void a_link_may_be_fast_only_if_its_first_receipt_comes_at_once(void **unused)
{
    (void)unused;
    assert_true(may_be_fast_after(120 * US_PER_MS, 10 * US_PER_MS));
    assert_false(may_be_fast_after(120 * US_PER_MS, 60 * US_PER_MS));
    assert_false(may_be_fast_after(120 * US_PER_MS, 130 * US_PER_MS));
    assert_true(may_be_fast_after(10 * US_PER_MS, 130 * US_PER_MS));
}

#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_photograph_is_usable_long_before_it_is_exact),
        RIG_TEST(a_first_picture_is_drafted_unless_the_link_may_be_fast),
        RIG_TEST(a_fast_link_gets_only_exact_pixels),
        RIG_TEST(no_old_text_stands_while_a_new_page_arrives),
        RIG_TEST(text_that_scrolls_past_a_photograph_stays_exact),
        RIG_TEST(a_window_stays_exact_and_keeps_up_over_a_photograph),
        RIG_TEST(video_fills_its_bitrate),
        RIG_TEST(any_changes_decode_and_end_exact),
        cmocka_unit_test(a_link_may_be_fast_only_if_its_first_receipt_comes_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
