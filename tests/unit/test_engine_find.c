/* Finding a needle, against a plain reading of the rules at every place. */
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "codec/needle.h"
#include "lib/search.h"
#include "tests/unit/engines.h"

#define OPAQUE 0xff000000U
#define NEVER INT64_MAX

static int mean_at(const struct pixels *picture, int plane, int x, int y, int side)
{
    int half = side / 2;
    if (side == 1)
        return level_in(plane_levels(pixels_row(picture, y)[x]), plane);
    return block_mean(mean_at(picture, plane, x, y, half),
                      mean_at(picture, plane, x + half, y, half),
                      mean_at(picture, plane, x, y + half, half),
                      mean_at(picture, plane, x + half, y + half, half));
}

static int plain_shape(const struct needle *needle, const struct pixels *seen)
{
    int sum = 0, side = 1 << needle->block_bits;
    for (int i = 0; i < needle->probe_count; i++) {
        struct probe probe = needle->probes[i];
        int value = mean_at(seen, probe.plane, probe.first.x, probe.first.y, side);
        if (i < needle->pair_count)
            value = half_difference(
                value, mean_at(seen, probe.plane, probe.second.x, probe.second.y, side));
        sum += probe_term(excess_of(value, probe.low, probe.high),
                          i < needle->pair_count ? needle->pair_gain : needle->colour_gain);
    }
    return shape_of_sum(sum);
}

/* -1 if the pixel is equal. */
static int plain_strength(const struct needle *needle, const struct pixels *seen, int x, int y)
{
    if (!needle_pixel_differs(needle_row(needle, y)[x], pixels_row(seen, y)[x]))
        return -1;
    uint32_t around[9] = {0};
    for (int i = 0; i < 9; i++) {
        struct rect pixel = {x + i % 3 - 1, y + i / 3 - 1, 1, 1};
        if (rect_contains(pixels_bounds(seen), pixel))
            around[i] = plane_levels(pixels_row(seen, pixel.y)[pixel.x]);
    }
    struct planes wanted = needle_planes(needle);
    return strength_of(around, &wanted, x, y);
}

static int plain_loss(const struct needle *needle, const struct pixels *picture, int x, int y)
{
    struct pixels seen = pixels_crop(picture, (struct rect){x, y, needle->width, needle->height});
    int shape = plain_shape(needle, &seen), strongest = shape < LOSS_SHAPE_ALONE ? -1 : 0;
    for (int i = 0; shape < LOSS_SHAPE_ALONE && i < seen.width * seen.height; i++)
        strongest =
            max_int(strongest, plain_strength(needle, &seen, i % seen.width, i / seen.width));
    return strongest < 0 ? 0 : loss_of(shape, strongest);
}

static struct pixels picture_new(int width, int height, enum content content)
{
    struct pixels picture;
    OK(pixels_allocate(&picture, width, height, &last_error));
    paint(&picture, pixels_bounds(&picture), content);
    for (int i = 0; i < width * height; i++)
        pixels_row(&picture, i / width)[i % width] &= ~OPAQUE;
    return picture;
}

static void fill(const struct pixels *picture, struct rect part, uint32_t pixel)
{
    for (int i = 0; i < part.width * part.height; i++)
        pixels_row(picture, part.y + i / part.width)[part.x + i % part.width] = pixel;
}

static struct pixels cut(const struct pixels *picture, struct rect part)
{
    struct pixels needle = picture_new(part.width, part.height, CONTENT_FLAT);
    for (int i = 0; i < part.width * part.height; i++)
        pixels_row(&needle, i / part.width)[i % part.width] =
            pixels_row(picture, part.y + i / part.width)[part.x + i % part.width] | OPAQUE;
    return needle;
}

static void paste(const struct pixels *picture, const struct pixels *needle, int x, int y)
{
    for (int i = 0; i < needle->width * needle->height; i++) {
        uint32_t pixel = pixels_row(needle, i / needle->width)[i % needle->width];
        if (pixel >= OPAQUE)
            pixels_row(picture, y + i / needle->width)[x + i % needle->width] = pixel & ~OPAQUE;
    }
}

/* Some get holes, and some are no longer quite what they were cut from. */
static struct pixels random_needle(const struct pixels *picture, struct rect part)
{
    struct pixels needle = cut(picture, part);
    uint32_t noise = random_bits() % 2 ? 0 : 0x010101U * (uint32_t)bits_below(random_between(1, 6));
    for (int i = 0; i < part.width * part.height; i++)
        pixels_row(&needle, i / part.width)[i % part.width] ^= random_bits() & noise;
    for (int holes = random_between(-2, 2); holes > 0; holes--)
        fill(&needle, random_part(part.width, part.height), random_bits() >> 1);
    pixels_row(&needle, part.height / 2)[part.width / 2] |= OPAQUE;
    return needle;
}

static void each_cell_gets_its_best_place(void **state)
{
    (void)state;
    static const int max_losses[] = {0, 0, 300, 1000, 1900, 4000, LOSS_ALL};
    struct engine *engine = tested_engine();
    int found = 0;
    for (int round = 0; round < 42; round++) {
        /* Wide or tall, to cross chunks and bands with few places. */
        struct rect places = {random_between(0, 3), random_between(0, 3),
                              round % 2 ? random_between(1, 75) : 2,
                              round % 2 ? 3 : random_between(1, 110)};
        int side = round % 14 == 13 ? 80 : 40;
        struct rect part = {places.x + places.width / 2, places.y + places.height / 2,
                            random_between(1, side), random_between(1, side)};
        struct pixels pixels =
            picture_new(places.x + places.width + part.width - 1,
                        places.y + places.height + part.height - 1, round % CONTENT_COUNT);
        struct pixels file = random_needle(&pixels, part);
        struct needle *needle;
        OK(needle_new(&needle, &file, &last_error));
        uint64_t best[80 * 8], expected[COUNT_OF(best)];
        memset(best, 0xff, sizeof best);
        memset(expected, 0xff, sizeof expected);
        struct cells cells = {random_between(10, 40), random_between(2, 30), 8, best};
        struct find_request request = {engine_picture_of(engine, &pixels), needle,
                                       max_losses[round % COUNT_OF(max_losses)], places, cells};
        int first = round % 3 ? 0 : random_between(0, places.width * places.height - 1);
        for (int done = first; done < places.width * places.height;)
            OK(engine->ops->find(engine, &request, &done, &last_error));

        cells.best = expected;
        for (int i = first; i < places.width * places.height; i++) {
            int x = places.x + i % places.width, y = places.y + i / places.width;
            int loss = plain_loss(needle, &pixels, x, y);
            if (loss <= request.max_loss && rank_of(loss, x, y) < *cell_of(&cells, x, y)) {
                *cell_of(&cells, x, y) = rank_of(loss, x, y);
                found++;
            }
        }
        assert_memory_equal(best, expected, sizeof best);
        engine->ops->picture_free(engine, &request.picture);
        free(needle);
        pixels_free(&file);
        pixels_free(&pixels);
    }
    assert_true(found > 42);
}

static void a_score_forgives_what_is_within_it(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    for (int round = 0; round < 24; round++) {
        struct pixels pixels =
            picture_new(random_side(), random_between(1, 70), round % CONTENT_COUNT);
        struct pixels file = random_needle(&pixels, pixels_bounds(&pixels));
        struct needle *needle;
        OK(needle_new(&needle, &file, &last_error));
        struct score_request request = {engine_picture_of(engine, &pixels), needle,
                                        random_between(1, 1200),
                                        engine_picture_of(engine, &pixels)};
        int loss, shape = plain_shape(needle, &pixels);
        OK(engine->ops->score(engine, &request, &loss, &last_error));
        assert_int_equal(loss, plain_loss(needle, &pixels, 0, 0));
        struct pixels forgiven = host_picture_of(engine, &request.forgiven);
        for (int y = 0; y < pixels.height; y++) {
            for (int x = 0; x < pixels.width; x++) {
                int strength = plain_strength(needle, &pixels, x, y);
                assert_int_equal(pixels_row(&forgiven, y)[x] != 0,
                                 strength < 0 || loss_of(shape, strength) <= request.max_loss);
            }
        }
        engine->ops->picture_free(engine, &request.picture);
        engine->ops->picture_free(engine, &request.forgiven);
        free(needle);
        pixels_free(&forgiven);
        pixels_free(&file);
        pixels_free(&pixels);
    }
}

/* A view of pixels that a test draws on. */
struct screen {
    struct pixels pixels;
    struct surface surface;
    struct view view;
};

static void screen_show(struct screen *screen)
{
    OK(surface_update(&screen->surface, &screen->pixels, NULL, &last_error));
    OK(view_refresh(&screen->view, pixels_bounds(&screen->pixels), NULL, &last_error));
}

static void screen_open(struct screen *screen, int width, int height, uint32_t colour)
{
    *screen = (struct screen){.surface = {tested_engine()}, .view = {&screen->surface}};
    screen->pixels = picture_new(width, height, CONTENT_FLAT);
    fill(&screen->pixels, pixels_bounds(&screen->pixels), colour);
}

static void screen_close(struct screen *screen)
{
    view_release(&screen->view);
    surface_release(&screen->surface);
    pixels_free(&screen->pixels);
}

static struct search *search_for(const struct pixels *needle, double min_score)
{
    struct search *search;
    OK(search_open(&search, needle, min_score, &last_error));
    return search;
}

static const struct search_match *matches_on(struct screen *screen, struct search *search,
                                             size_t count)
{
    screen_show(screen);
    assert_int_equal(OK(search_update(search, &screen->view, NEVER, &last_error)), 1);
    size_t found;
    const struct search_match *matches = search_matches(search, &found);
    assert_int_equal(found, count);
    return matches;
}

static void assert_place(const struct search_match *match, int x, int y)
{
    assert_int_equal(match->place.x, x);
    assert_int_equal(match->place.y, y);
}

/* Seven thin segments. Without `top_row`, the top one lies between two rows, as unhinted. */
static struct pixels button_of(int digit, uint32_t colour, bool top_row)
{
    static const uint8_t lit[] = {0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f};
    static const struct rect segments[] = {{17, 7, 6, 1},  {22, 7, 1, 6},  {22, 12, 1, 6},
                                           {17, 17, 6, 1}, {17, 12, 1, 6}, {17, 7, 1, 6},
                                           {17, 12, 6, 1}};
    struct pixels button = picture_new(40, 24, CONTENT_FLAT);
    fill(&button, pixels_bounds(&button), OPAQUE | 0x808080);
    fill(&button, (struct rect){1, 1, 38, 22}, OPAQUE | colour);
    if (!top_row && lit[digit] & 1)
        fill(&button, (struct rect){17, 6, 6, 2}, OPAQUE | (colour >> 1 & 0x7f7f7f));
    for (size_t i = !top_row; i < COUNT_OF(segments); i++) {
        if (lit[digit] >> i & 1)
            fill(&button, segments[i], OPAQUE);
    }
    return button;
}

static void paste_button(struct screen *screen, struct pixels button, int x, int y)
{
    paste(&screen->pixels, &button, x, y);
    pixels_free(&button);
}

static void hinting_matches_and_other_digits_and_colours_do_not(void **state)
{
    (void)state;
    struct screen screen;
    screen_open(&screen, 450, 100, 0xffffff);
    for (int digit = 0; digit < 10; digit++) {
        paste_button(&screen, button_of(digit, 0xffc0c0, false), 45 * digit, 0);
        paste_button(&screen, button_of(digit, 0xc0e0c0, true), 45 * digit, 30);
        paste_button(&screen, button_of(digit, 0xffc0c0, true), 45 * digit + 5, 76);
    }
    for (int digit = 2; digit < 10; digit += digit == 3 ? 2 : 1) { /* those with a top segment */
        struct pixels needle = button_of(digit, 0xffc0c0, true);
        struct search *exact = search_for(&needle, 1), *scored = search_for(&needle, 0.9);
        assert_place(matches_on(&screen, exact, 1), 45 * digit + 5, 76);
        const struct search_match *matches = matches_on(&screen, scored, 2);
        assert_place(&matches[0], 45 * digit + 5, 76);
        assert_place(&matches[1], 45 * digit, 0);
        assert_true(matches[0].score == 1 && matches[1].score < 1);
        search_close(exact);
        search_close(scored);
        pixels_free(&needle);
    }
    screen_close(&screen);
}

static void a_miss_has_a_nearest_place(void **state)
{
    (void)state;
    struct screen screen;
    screen_open(&screen, 200, 150, 0xffffff);
    struct pixels needle = button_of(8, 0xffffff, true);
    paste_button(&screen, button_of(1, 0xffffff, true), 10, 10);
    paste(&screen.pixels, &needle, 160, 126);
    pixels_row(&screen.pixels, 149)[199] ^= 1;
    struct search *search = search_for(&needle, 1);
    matches_on(&screen, search, 0);
    struct search_match nearest;
    assert_int_equal(OK(search_nearest(search, &screen.view, NEVER, &nearest, &last_error)), 1);
    assert_place(&nearest, 160, 126);
    assert_true(nearest.score == 0.9999);

    fill(&screen.pixels, (struct rect){160, 126, 40, 24}, 0xffffff);
    screen_show(&screen);
    assert_int_equal(OK(search_nearest(search, &screen.view, NEVER, &nearest, &last_error)), 1);
    assert_place(&nearest, 10, 10);
    assert_true(nearest.score < 0.8);

    /* A needle that is larger than the view has none. */
    screen.pixels.width = 39;
    matches_on(&screen, search, 0);
    assert_int_equal(OK(search_nearest(search, &screen.view, NEVER, &nearest, &last_error)), 1);
    assert_true(rect_is_empty(nearest.place));
    search_close(search);

    fill(&needle, pixels_bounds(&needle), 0xfe000000);
    assert_int_equal(search_open(&search, &needle, 1, &last_error), FAULT_INVALID);
    pixels_free(&needle);
    screen_close(&screen);
}

static void a_plain_area_is_one_match_and_the_list_has_an_end(void **state)
{
    (void)state;
    struct screen screen;
    screen_open(&screen, 360, 240, 0);
    fill(&screen.pixels, (struct rect){33, 21, 150, 90}, 0xff0000);
    fill(&screen.pixels, (struct rect){300, 200, 20, 20}, 0xff0000);
    struct pixels square = cut(&screen.pixels, (struct rect){33, 21, 20, 20});
    struct pixels dot = cut(&screen.pixels, (struct rect){33, 21, 1, 1});
    for (int percent = 90; percent <= 100; percent += 10) {
        struct search *search = search_for(&square, percent / 100.0);
        const struct search_match *matches = matches_on(&screen, search, 2);
        assert_place(&matches[0], 33, 21);
        assert_place(&matches[1], 300, 200);
        search_close(search);
    }

    fill(&screen.pixels, pixels_bounds(&screen.pixels), 0);
    for (int i = 0; i < 72 * 48; i++)
        fill(&screen.pixels, (struct rect){i % 72 * 5, i / 72 * 5, 1, 1}, 0xfe0000);
    pixels_row(&screen.pixels, 235)[355] = 0xff0000;
    struct search *search = search_for(&dot, 0.9);
    const struct search_match *matches = matches_on(&screen, search, SEARCH_MAX_MATCHES);
    assert_place(&matches[0], 355, 235);
    for (int i = 0; i < SEARCH_MAX_MATCHES - 1; i++)
        assert_place(&matches[i + 1], i % 72 * 5, i / 72 * 5);
    search_close(search);
    pixels_free(&square);
    pixels_free(&dot);
    screen_close(&screen);
}

static const struct engine_ops *real_ops;
static int64_t places_searched;

/* A row of places a call, as if time had run out on any engine. */
static int find_slowly(struct engine *engine, const struct find_request *request, int *done,
                       struct error *err)
{
    struct find_request row = *request;
    row.places.height = *done / row.places.width + 1;
    places_searched -= *done;
    int status = real_ops->find(engine, &row, done, err);
    places_searched += *done;
    return status;
}

static void a_search_follows_changes_and_ends_while_they_go_on(void **state)
{
    (void)state;
    struct screen screen;
    screen_open(&screen, 512, 256, 0xffffff);
    struct engine *engine = screen.surface.engine;
    struct engine_ops slow = *(real_ops = engine->ops);
    slow.find = find_slowly;
    engine->ops = &slow;
    struct pixels needle = button_of(7, 0xe0e0e0, true);
    struct search *search = search_for(&needle, 0.9);
    paste(&screen.pixels, &needle, 400, 200);

    /* The needle leaves in the third frame. The search ends on the second. */
    uint64_t second_version = 0;
    for (int frame = 0, status = 0; status == 0; frame++) {
        fill(&screen.pixels, (struct rect){0, 0, 9, 9}, (uint32_t)frame);
        if (frame == 2)
            fill(&screen.pixels, (struct rect){400, 200, 40, 24}, 0xffffff);
        screen_show(&screen);
        second_version = frame == 1 ? screen.view.version : second_version;
        status = OK(search_update(search, &screen.view, 0, &last_error));
        assert_in_range(frame, 0, 1000);
    }
    size_t count;
    assert_place(search_matches(search, &count), 400, 200);
    assert_int_equal(count, 1);
    assert_int_equal(search_version(search), second_version);
    matches_on(&screen, search, 0);

    /* Only its last pixel lies in the tile that changes. */
    paste(&screen.pixels, &needle, 256 - 39, 128 - 23);
    pixels_row(&screen.pixels, 128)[256] = 0xffffff;
    matches_on(&screen, search, 0);
    pixels_row(&screen.pixels, 128)[256] = 0x808080;
    places_searched = 0;
    assert_place(matches_on(&screen, search, 1), 256 - 39, 128 - 23);
    assert_in_range(places_searched, 1, (TILE_SIDE + 2 * 40) * (TILE_SIDE + 2 * 24));
    places_searched = 0;
    matches_on(&screen, search, 1);
    assert_int_equal(places_searched, 0);

    search_drop_engine(search);
    matches_on(&screen, search, 1);
    search_close(search);
    engine->ops = real_ops;
    pixels_free(&needle);
    screen_close(&screen);
}

/* Each place is right but for a pixel, so the CPU must stop within a row. How much a call does of a
 * scored search depends on the clock. */
static void a_costly_search_comes_in_pieces(void **state)
{
    (void)state;
    struct screen screen;
    screen_open(&screen, 700, 101, 0x808080);
    struct pixels needle = cut(&screen.pixels, (struct rect){0, 0, 300, 100});
    pixels_row(&screen.pixels, 50)[299] = pixels_row(&screen.pixels, 50)[399] = 0;
    screen_show(&screen);
    for (int percent = 90; percent <= 100; percent += 10) {
        struct search *search = search_for(&needle, percent / 100.0);
        int calls = 1;
        while (OK(search_update(search, &screen.view, 0, &last_error)) == 0)
            calls++;
        assert_true(calls > 2 || percent < 100 || screen.view.picture.on_device);
        assert_place(matches_on(&screen, search, 1), 400, 0);
        search_close(search);
    }
    pixels_free(&needle);
    screen_close(&screen);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cell_gets_its_best_place),
        cmocka_unit_test(a_score_forgives_what_is_within_it),
        cmocka_unit_test(hinting_matches_and_other_digits_and_colours_do_not),
        cmocka_unit_test(a_miss_has_a_nearest_place),
        cmocka_unit_test(a_plain_area_is_one_match_and_the_list_has_an_end),
        cmocka_unit_test(a_search_follows_changes_and_ends_while_they_go_on),
        cmocka_unit_test(a_costly_search_comes_in_pieces),
    };
    return run_on_engines(tests);
}
