/* A view that is kept up to date must equal one made from nothing, and so must its PNG and stream.
 */
#include "codec/decoder.h"
#include "codec/gzip.h"
#include "lib/view_stream.h"
#include "tests/unit/engines.h"

static struct decoder *new_client(void)
{
    struct decoder *client;
    OK(decoder_new(&client, &last_error));
    OK(decoder_feed(client, gzip_header, sizeof gzip_header, &last_error));
    return client;
}

static void deliver(struct decoder *client, struct message message)
{
    struct gzipper *gzipper;
    struct bytes gzipped = {0};
    struct decoded decoded;
    OK(gzipper_new(&gzipper, &last_error));
    OK(gzip_message(gzipper, message_signature(), &gzipped, &last_error));
    OK(gzip_message(gzipper, message, &gzipped, &last_error));
    OK(decoder_feed(client, gzipped.data, gzipped.size, &last_error));
    OK(decoder_next(client, &decoded, &last_error));
    assert_int_equal(decoded.kind, DECODED_PICTURE);
    assert_false(decoder_mid_message(client));
    bytes_free(&gzipped);
    gzipper_free(gzipper);
}

static struct pixels made_from_nothing(const struct view *view, const struct pixels *screen,
                                       const struct cursor *cursor)
{
    struct engine *engine = reference_engine();
    struct pixels whole = engine_picture_of(engine, screen);
    if (view->shape.cursor)
        OK(engine->ops->blend(engine, &whole, cursor, &last_error));
    struct drawing drawing = {.from = pixels_crop(&whole, view->geometry.source),
                              .gray = view->shape.gray};
    OK(pixels_allocate(&drawing.to, view->geometry.width, view->geometry.height, &last_error));
    OK(engine->ops->draw(engine, &drawing, &last_error));
    engine->ops->picture_free(engine, &whole);
    return drawing.to;
}

static void check_view(struct engine *engine, struct view_shape shape)
{
    struct surface surface = {.engine = engine};
    struct view view = {.surface = &surface, .shape = shape};
    struct view_stream stream = {.engine = engine};
    struct decoder *prompt = new_client(), *late = new_client();
    uint64_t laggard_version = 0;
    uint32_t argb[20 * 20];
    for (size_t i = 0; i < COUNT_OF(argb); i++)
        argb[i] = (random_bits() & 0x7f7f7f) | 0x80000000;
    struct cursor cursor = {argb, {0, 0, 20, 20}, 1};
    struct sample screen = {0};
    for (int step = 0; step < 24; step++) {
        if (step % 12 == 0) {
            sample_free(&screen);
            screen = sample_new(260 + step, 200 - step, CONTENT_PATCHWORK);
        }
        if (step % 3) {
            int x = random_between(0, 250), y = random_between(0, 170);
            paint(&screen.pixels, (struct rect){x, y, 9, 9}, CONTENT_NOISE);
        }
        if (step % 2)
            cursor.place =
                (struct rect){random_between(-19, 260), random_between(-19, 200), 20, 20};
        OK(surface_update(&surface, &screen.pixels, NULL, &last_error));
        if (step % 5 == 4)
            continue;
        OK(view_refresh(&view, pixels_bounds(&surface.picture), &cursor, &last_error));
        struct pixels expected = made_from_nothing(&view, &screen.pixels, &cursor);
        assert_engine_picture(engine, &view.picture, &expected);
        assert_engine_picture(engine, &surface.picture, &screen.pixels);

        struct bytes png = {0};
        OK(view_write_png(&view, &png, &last_error));
        assert_png(&png, &expected);
        struct message message;
        if (OK(view_stream_advance(&stream, &view, step, &message, &last_error)))
            deliver(prompt, message);
        assert_same_pixels(decoder_picture(prompt), &expected);
        if (step % 4 == 3) {
            OK(view_stream_catch_up(&stream, laggard_version, NULL, step, &message, &last_error));
            deliver(late, message);
            laggard_version = stream.version;
            assert_same_pixels(decoder_picture(late), &expected);
        }
        bytes_free(&png);
        pixels_free(&expected);
    }
    sample_free(&screen);
    decoder_free(prompt);
    decoder_free(late);
    view_stream_release(&stream);
    view_release(&view);
    surface_release(&surface);
}

static void views_follow_the_surface(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    static const double scales[] = {0, 0.5, 0.37, 1.6};
    for (int i = 0; i < 16; i++) {
        struct rect crop = {random_between(0, 70), random_between(0, 70), 170, 500};
        check_view(engine, (struct view_shape){.crop = i & 8 ? crop : (struct rect){0},
                                               .scale = scales[i % 4],
                                               .gray = i % 5 == 2,
                                               .cursor = i & 4});
    }
    static const int sizes[][2] = {{700, 31}, {9, 450}, {2100, 200}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        check_view(engine, (struct view_shape){
                               .box_width = sizes[i][0], .box_height = sizes[i][1], .exact = true});
}

static void a_box_gives_the_largest_picture_that_fits(void **state)
{
    (void)state;
    static const struct {
        int source[2], box[2];
        bool exact;
        int size[2];
    } cases[] = {
        {{1920, 1080}, {1366, 768}, false, {1366, 768}},
        {{1920, 1080}, {1366, 0}, false, {1366, 768}},
        {{1920, 1080}, {0, 768}, false, {1365, 768}},
        {{1920, 1080}, {854, 480}, false, {854, 480}},
        {{1080, 1920}, {768, 1366}, false, {768, 1366}},
        {{1920, 1080}, {1024, 768}, false, {1024, 576}},
        {{1920, 1080}, {1024, 768}, true, {1024, 768}},
        {{320, 200}, {640, 640}, false, {320, 200}},
        {{320, 200}, {640, 640}, true, {640, 640}},
        {{320, 200}, {640, 0}, true, {640, 400}},
        {{1000, 1}, {10, 10}, false, {10, 1}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct view_shape shape = {
            .box_width = cases[i].box[0], .box_height = cases[i].box[1], .exact = cases[i].exact};
        struct rect area = {0, 0, cases[i].source[0], cases[i].source[1]};
        struct view_geometry geometry;
        OK(view_shape_resolve(&shape, area, &geometry, &last_error));
        assert_int_equal(geometry.width, cases[i].size[0]);
        assert_int_equal(geometry.height, cases[i].size[1]);
    }
}

static void flip_pixel(struct surface *surface, const struct pixels *screen, int x, int y)
{
    set_pixel(screen, x, y, pixel_at(screen, x, y) ^ 1);
    assert_int_equal(surface_update(surface, screen, NULL, &last_error), 1);
}

static int tiles_after(struct view *view, uint64_t seq)
{
    OK(view_refresh(view, pixels_bounds(&view->surface->picture), NULL, &last_error));
    const struct tile_set *tiles = view_tiles_after_seq(view, seq);
    return tile_set_marked(tiles, tiles->count);
}

static void a_view_counts_only_its_own_changes(void **state)
{
    (void)state;
    struct surface surface = {.engine = tested_engine()};
    struct view view = {.surface = &surface, .shape = {.crop = {0, 0, 100, 64}}};
    struct sample screen = sample_new(200, 100, CONTENT_TEXT);
    flip_pixel(&surface, &screen.pixels, 0, 0);
    uint64_t seq = surface.seq;
    assert_int_equal(tiles_after(&view, seq), 0);
    assert_int_equal(tiles_after(&view, 5), 2);
    assert_int_equal(tiles_after(&view, UINT64_MAX), 2);

    uint64_t version = view.version;
    flip_pixel(&surface, &screen.pixels, 100, 10); /* in a tile that the crop cuts */
    assert_int_equal(tiles_after(&view, seq), 0);
    assert_int_equal(view.version, version);
    flip_pixel(&surface, &screen.pixels, 99, 10);
    assert_int_equal(tiles_after(&view, seq), 1);
    assert_true(view.version > version);

    flip_pixel(&surface, &screen.pixels, 5, 5);
    seq = surface.seq;
    flip_pixel(&surface, &screen.pixels, 5, 5); /* and back, unseen by the view */
    assert_int_equal(tiles_after(&view, seq), 1);
    sample_free(&screen);
    view_release(&view);
    surface_release(&surface);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_follow_the_surface),
        cmocka_unit_test(a_box_gives_the_largest_picture_that_fits),
        cmocka_unit_test(a_view_counts_only_its_own_changes),
    };
    return run_on_engines(tests);
}
