/* Recordings of every form, cut at every byte and joined, through the C decoder. */
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "codec/decode/framed.h"
#include "codec/decode/start.h"
#include "codec/gzip.h"
#include "codec/page_reader.h"
#include "codec/zstd_coder.h"
#include "lib/tilecast.h"
#include "server/formats/player_page.h"
#include "tests/unit/decoding.h"

#define FRAMES 3

enum form {
    FORM_PLAIN,
    FORM_SERVED,
    FORM_LIVE, /* with no trailer */
    FORM_HUFFMAN,
    FORM_ZSTD,
    FORM_LIVE_ZSTD, /* flushed after each message, with no end */
    FORM_STORED,
    FORM_COUNT,
};

static void append(struct bytes *to, const void *data, size_t size)
{
    OK(bytes_append(to, data, size, &last_error));
}

static void append_picture(struct bytes *to, struct tilecast_encoder *encoder,
                           const struct pixels *pixels, int64_t time_us)
{
    struct tilecast_picture picture = {.data = pixels->data,
                                       .pitch_bytes = (size_t)pixels->pitch_bytes,
                                       .width = pixels->width,
                                       .height = pixels->height,
                                       .time_us = time_us};
    struct tilecast_bytes coded;
    assert_int_equal(tilecast_encoder_submit(encoder, &picture, NULL), 0);
    assert_int_equal(tilecast_encoder_collect(encoder, &coded, NULL), 0);
    append(to, coded.data, coded.size);
}

static struct bytes record(int side, enum content content, int64_t time_us)
{
    struct tilecast_settings settings = {
        .width = side, .height = side, .engine = TILECAST_ENGINE_CPU, .threads = 1};
    struct tilecast_encoder *encoder;
    struct bytes plain = {0};
    struct pixels pixels;
    assert_int_equal(tilecast_encoder_new(&encoder, &settings, NULL), 0);
    OK(pixels_allocate(&pixels, side, side, &last_error));
    for (int frame = 0; frame < FRAMES; frame++) {
        paint(&pixels, pixels_bounds(&pixels), content);
        append_picture(&plain, encoder, &pixels, time_us + 1000 * (int64_t)frame);
    }
    OK(message_heartbeat(&plain, time_us + 5000, STREAM_ENDED, NULL, &last_error));
    pixels_free(&pixels);
    tilecast_encoder_free(encoder);
    return plain;
}

/* Makes it one that says that it will have an end. */
static void announce_end(struct bytes *plain)
{
    size_t at = message_signature().size, size = message_recording().size;
    append(plain, message_recording().data, size);
    memmove(plain->data + at + size, plain->data + at, plain->size - at - size);
    memcpy(plain->data + at, message_recording().data, size);
}

static void append_by_zlib(struct bytes *to, struct bytes plain, int level)
{
    OK(bytes_reserve(to, plain.size + 1024, &last_error));
    z_stream gzip = {.next_in = plain.data,
                     .avail_in = (uInt)plain.size,
                     .next_out = to->data + to->size,
                     .avail_out = (uInt)plain.size + 1024};
    assert_int_equal(deflateInit2(&gzip, level, Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&gzip, Z_FINISH), Z_STREAM_END);
    to->size += gzip.total_out;
    deflateEnd(&gzip);
}

static void append_by_zstd(struct bytes *to, struct bytes plain, bool live)
{
    ZSTD_CCtx *coder = zstd_coder_new();
    for (struct byte_reader rest = {plain.data, plain.data + plain.size}; rest.at < rest.end;) {
        const uint8_t *start = rest.at;
        if (live)
            framed_take(&rest, &(struct framed){0});
        else
            rest.at = rest.end;
        struct message piece = {.data = start, .size = (size_t)(rest.at - start)};
        OK(zstd_code(coder, piece, live ? ZSTD_e_flush : ZSTD_e_end, to, &last_error));
    }
    ZSTD_freeCCtx(coder);
}

static void append_as(struct bytes *to, struct bytes plain, enum form form)
{
    if (form == FORM_PLAIN)
        append(to, plain.data, plain.size);
    else if (form == FORM_SERVED || form == FORM_LIVE)
        append_gzipped(to, plain.data, plain.size);
    else if (form == FORM_ZSTD || form == FORM_LIVE_ZSTD)
        append_by_zstd(to, plain, form == FORM_LIVE_ZSTD);
    else
        append_by_zlib(to, plain, form == FORM_STORED ? 0 : 6);
    to->size -= form == FORM_LIVE ? GZIP_TRAILER_BYTES : 0;
}

static struct outcome outcome_of_all(struct bytes file)
{
    return outcome_of(file.data, file.size, file.size);
}

static void whole_recordings_join_in_any_order_and_any_pieces(void **state)
{
    (void)state;
    struct bytes plain = record(9, CONTENT_NOISE, 0), file = {0};
    const struct outcome one = outcome_of_all(plain);
    char expected[3 * sizeof one.pictures];
    snprintf(expected, sizeof expected, "%s%s%s", one.pictures, one.pictures, one.pictures);
    for (int forms = 0; forms < FORM_COUNT * FORM_COUNT * FORM_COUNT; forms++) {
        file.size = 0;
        for (int rest = forms, part = 0; part < 3; part++, rest /= FORM_COUNT)
            append_as(&file, plain, rest % FORM_COUNT);
        struct outcome outcome = outcome_of(file.data, file.size, forms % 2 ? 1 : file.size);
        OK(outcome.status);
        assert_string_equal(outcome.pictures, expected);
        assert_false(outcome.cut || outcome.cut_joins);
    }
    bytes_free(&plain);
    bytes_free(&file);
}

static void check_every_cut(struct bytes first, struct bytes second)
{
    const struct outcome after = outcome_of_all(second);
    struct bytes file = {0};
    for (size_t cut = strlen(ZSTD_MAGIC); cut < first.size; cut++) {
        file.size = 0;
        append(&file, first.data, cut);
        const struct outcome before = outcome_of_all(file);
        append(&file, second.data, second.size);
        const struct outcome both = outcome_of_all(file);
        char expected[2 * sizeof before.pictures];
        snprintf(expected, sizeof expected, "%s%s", before.pictures, after.pictures);
        if (both.status != 0 || strcmp(both.pictures, expected) != 0 || both.cut)
            fail_msg("%02x and %02x, cut at %zu of %zu: %s\n%s", *first.data, *second.data, cut,
                     first.size, both.status ? last_error.text : "", both.pictures);
        assert_in_range(both.cut_joins, 0, before.cut);
    }
    bytes_free(&file);
}

static void check_every_form(struct bytes first, struct bytes second)
{
    for (int forms = 0; forms < FORM_COUNT * FORM_STORED; forms++) {
        struct bytes parts[2] = {{0}};
        append_as(&parts[0], first, forms % FORM_COUNT);
        append_as(&parts[1], second, forms / FORM_COUNT);
        check_every_cut(parts[0], parts[1]);
        bytes_free(&parts[0]);
        bytes_free(&parts[1]);
    }
}

/* The second is the longer, and is not stored: bytes that filled the cut and left well-formed
 * messages after it would pass for pixels. */
static void a_recording_cut_at_any_byte_lets_the_next_be_read(void **state)
{
    (void)state;
    struct bytes first = record(5, CONTENT_NOISE, 0),
                 second = record(24, CONTENT_FEW_COLOURS, 100000);
    check_every_form(first, second);
    announce_end(&second);
    check_every_form(first, second);
    announce_end(&first);
    check_every_form(first, second);
    bytes_free(&first);
    bytes_free(&second);
}

/* The player is left out. */
static struct bytes page_of(struct bytes packed)
{
    struct bytes page = {0};
    struct player_page writer = {0};
    append(&page, PAGE_ELEMENT_START, strlen(PAGE_ELEMENT_START));
    OK(player_page_add(&writer, packed.data, packed.size, &page, &last_error));
    OK(player_page_end(&writer, &page, &last_error));
    return page;
}

/* Returns how many of its starts, with a picture or more, pass for whole. Each must have all. */
static size_t count_quiet_cuts(struct bytes file)
{
    const struct outcome whole = outcome_of(file.data, file.size, 1);
    assert_false(whole.status || whole.cut || !whole.pictures[0]);
    size_t count = 0;
    for (size_t size = 0; size < file.size; size++) {
        struct outcome outcome = outcome_of(file.data, size, 7);
        if (outcome.cut || !outcome.pictures[0])
            continue;
        assert_string_equal(outcome.pictures, whole.pictures);
        count++;
    }
    return count;
}

static void a_cut_is_found_between_messages_too(void **state)
{
    (void)state;
    struct bytes plain = record(5, CONTENT_NOISE, 0);
    for (int announced = 0; announced < 2; announced++) {
        for (enum form form = 0; form < FORM_COUNT; form++) {
            struct bytes file = {0};
            append_as(&file, plain, form);
            struct bytes page = page_of(file);
            /* Only what follows the last message may go unmissed. */
            assert_in_range(count_quiet_cuts(page), 1, 32);
            if (announced)
                assert_in_range(count_quiet_cuts(file), 0, form == FORM_PLAIN ? 0 : 8);
            bytes_free(&page);
            bytes_free(&file);
        }
        announce_end(&plain);
    }
    bytes_free(&plain);
}

static bool library_calls_it_cut(struct bytes file)
{
    struct tilecast_decoder *decoder;
    assert_int_equal(tilecast_decoder_new(&decoder, NULL), 0);
    assert_int_equal(tilecast_decoder_feed(decoder, file.data, file.size, NULL), 0);
    tilecast_decoder_end(decoder);
    while (tilecast_decoder_next(decoder, &(struct tilecast_picture){0}, NULL) == 1)
        continue;
    bool is_cut = tilecast_decoder_is_cut(decoder);
    tilecast_decoder_free(decoder);
    return is_cut;
}

static void a_recording_that_lacks_its_end_is_counted_at_a_join(void **state)
{
    (void)state;
    struct bytes plain = record(5, CONTENT_NOISE, 0), end = {0};
    announce_end(&plain);
    OK(message_heartbeat(&end, 5000, STREAM_ENDED, NULL, &last_error));
    for (int forms = 0; forms < FORM_COUNT * FORM_COUNT; forms++) {
        struct bytes file = {0};
        append_as(&file, (struct bytes){plain.data, plain.size - end.size}, forms % FORM_COUNT);
        append_as(&file, plain, forms / FORM_COUNT);
        struct outcome outcome = outcome_of_all(file);
        assert_false(outcome.status || outcome.cut);
        assert_int_equal(outcome.cut_joins, 1);
        assert_true(library_calls_it_cut(file));
        bytes_free(&file);
    }
    bytes_free(&plain);
    bytes_free(&end);
}

static void short_recordings_are_found_within_a_long_cut_message(void **state)
{
    (void)state;
    struct bytes large = record(100, CONTENT_NOISE, 0), small = record(3, CONTENT_FLAT, 0);
    const struct outcome expected = outcome_of_all(small);
    for (int forms = 0; forms < FORM_COUNT * FORM_COUNT; forms++) {
        struct bytes file = {0};
        for (int copy = 0; copy < 2; copy++) {
            size_t start = file.size;
            append_as(&file, large, forms / FORM_COUNT);
            file.size = start + 5000;
        }
        append_as(&file, small, forms % FORM_COUNT);
        struct outcome outcome = outcome_of(file.data, file.size, 999);
        OK(outcome.status);
        assert_string_equal(outcome.pictures, expected.pictures);
        assert_int_equal(outcome.cut_joins, 2);
        bytes_free(&file);
    }
    bytes_free(&large);
    bytes_free(&small);
}

static void what_cannot_be_read_is_an_error(void **state)
{
    (void)state;
    static const char text[] = "some notes, which are no recording";
    struct bytes plain = record(3, CONTENT_FLAT, 0), file = {0}, twice = {0};
    const struct outcome expected = outcome_of_all(plain);
    for (enum form form = 0; form < FORM_COUNT; form++) {
        file.size = 0;
        append_as(&file, plain, form);
        append(&file, text, strlen(text));
        struct outcome outcome = outcome_of_all(file);
        assert_int_equal(outcome.status, FAULT_CORRUPT);
        assert_non_null(strstr(last_error.text, "unread"));
        assert_string_equal(outcome.pictures, expected.pictures);
    }
    append_as(&twice, file, FORM_HUFFMAN);
    assert_int_equal(outcome_of_all(twice).status, FAULT_CORRUPT);
    assert_non_null(strstr(last_error.text, "gzipped twice"));
    bytes_free(&plain);
    bytes_free(&file);
    bytes_free(&twice);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_recordings_join_in_any_order_and_any_pieces),
        cmocka_unit_test(a_recording_cut_at_any_byte_lets_the_next_be_read),
        cmocka_unit_test(a_cut_is_found_between_messages_too),
        cmocka_unit_test(a_recording_that_lacks_its_end_is_counted_at_a_join),
        cmocka_unit_test(short_recordings_are_found_within_a_long_cut_message),
        cmocka_unit_test(what_cannot_be_read_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
