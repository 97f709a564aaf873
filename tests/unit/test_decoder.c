/* The C decoder against the fixtures that pin the format. It runs from the top of the tree. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "codec/decoder.h"
#include "codec/gzip.h"
#include "tests/unit/decoding.h"

#define FIXTURES "tests/fixtures/format-*/"

static char *read_text(const char *path)
{
    char *text = NULL;
    size_t capacity = 0;
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    assert_true(getdelim(&text, &capacity, '\0', file) > 0);
    fclose(file);
    return text;
}

static struct bytes read_hex(const char *path)
{
    struct bytes bytes = {0};
    char *text = read_text(path), *rest = text;
    for (char *line; (line = strsep(&rest, "\n"));) {
        for (char *end;; line = end) {
            uint8_t byte = (uint8_t)strtoul(line, &end, 16);
            if (end == line)
                break;
            OK(bytes_append(&bytes, &byte, 1, &last_error));
        }
    }
    free(text);
    return bytes;
}

/* Plain and as two gzip files joined; whole and byte by byte. */
static void check_all_ways(const char *path, int status, const char *pictures)
{
    struct bytes forms[2] = {read_hex(path), {0}};
    append_gzipped(&forms[1], forms[0].data, 3);
    append_gzipped(&forms[1], forms[0].data + 3, forms[0].size - 3);
    for (int way = 0; way < 4; way++) {
        struct outcome outcome =
            outcome_of(forms[way / 2].data, forms[way / 2].size, way % 2 ? 1 : 9999);
        if (outcome.status != status)
            fail_msg("%s gave %d: %s", path, outcome.status, last_error.text);
        if (pictures) {
            assert_string_equal(outcome.pictures, pictures);
            assert_int_equal(outcome.cut, strstr(path, "/cut.hex") != NULL);
        }
    }
    /* Once cut, pixels that spell a recording cannot be told from a join. */
    bool may_be_cut = pictures && !strstr(path, "/pixels-");
    for (int form = 0; form < 2; form++) {
        for (size_t cut = 0; may_be_cut && cut < forms[form].size; cut += 1 + cut / 16) {
            struct outcome outcome = outcome_of(forms[form].data, cut, 9999);
            assert_int_equal(outcome.status, 0);
            assert_int_equal(strncmp(outcome.pictures, pictures, strlen(outcome.pictures)), 0);
        }
        bytes_free(&forms[form]);
    }
}

static void check_expectations(const char *folder, void (*check)(const char *, const char *))
{
    glob_t streams, expectations;
    char pattern[64];
    snprintf(pattern, sizeof pattern, FIXTURES "%s/*.hex", folder);
    assert_int_equal(glob(pattern, 0, NULL, &streams), 0);
    snprintf(pattern, sizeof pattern, FIXTURES "%s/*.expect", folder);
    assert_int_equal(glob(pattern, 0, NULL, &expectations), 0);
    assert_int_equal(streams.gl_pathc, expectations.gl_pathc);
    for (size_t i = 0; i < streams.gl_pathc; i++) {
        char *expected = read_text(expectations.gl_pathv[i]);
        check(streams.gl_pathv[i], expected);
        free(expected);
    }
    globfree(&streams);
    globfree(&expectations);
}

static void check_good(const char *path, const char *pictures)
{
    check_all_ways(path, 0, pictures);
}

static void good_streams_give_their_pictures(void **state)
{
    (void)state;
    check_expectations("good", check_good);
}

static void check_joined(const char *path, const char *pictures)
{
    struct bytes file = read_hex(path);
    struct outcome outcome = outcome_of(file.data, file.size, file.size);
    if (outcome.status != 0 || strcmp(outcome.pictures, pictures) != 0)
        fail_msg("%s gave %d and\n%s", path, outcome.status, outcome.pictures);
    bytes_free(&file);
}

static void joined_files_give_their_pictures(void **state)
{
    (void)state;
    check_expectations("joined", check_joined);
}

static void corrupt_streams_are_refused(void **state)
{
    (void)state;
    glob_t streams;
    assert_int_equal(glob(FIXTURES "corrupt/*.hex", 0, NULL, &streams), 0);
    for (size_t i = 0; i < streams.gl_pathc; i++)
        check_all_ways(streams.gl_pathv[i], FAULT_CORRUPT, NULL);
    globfree(&streams);
}

static void a_files_gzip_refers_across_messages_of_any_size(void **state)
{
    (void)state;
    static uint8_t noise[40000], inflated[100000];
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)crc32(0, (const uint8_t *)&i, sizeof i) ^ (uint8_t)(i * i >> 7);
    struct message small = {noise, 200}, middling = {noise + 200, 3000},
                   large = {noise + 200, 39000};
    struct message messages[] = {small, small, middling, small, large, small, middling, small};
    struct bytes plain = {0}, deflated = {0};
    struct gzipper *gzipper;
    OK(gzipper_new_for_file(&gzipper, &last_error));
    for (size_t i = 0; i < COUNT_OF(messages); i++) {
        size_t before = deflated.size;
        OK(gzip_message(gzipper, messages[i], &deflated, &last_error));
        OK(bytes_append(&plain, messages[i].data, messages[i].size, &last_error));
        if (i % 2 && i != 5)
            assert_in_range(deflated.size - before, 1, 20);
    }
    z_stream stream = {.next_in = deflated.data,
                       .avail_in = (uInt)deflated.size,
                       .next_out = inflated,
                       .avail_out = sizeof inflated};
    assert_int_equal(inflateInit2(&stream, -MAX_WBITS), Z_OK);
    assert_int_equal(inflate(&stream, Z_SYNC_FLUSH), Z_OK);
    assert_int_equal(stream.total_out, plain.size);
    assert_memory_equal(inflated, plain.data, plain.size);
    inflateEnd(&stream);
    gzipper_free(gzipper);
    bytes_free(&plain);
    bytes_free(&deflated);
}

static void pictures_come_before_damage_to_the_gzip(void **state)
{
    (void)state;
    struct bytes plain = read_hex("tests/fixtures/format-1/good/example.hex"), gzipped = {0};
    append_gzipped(&gzipped, plain.data, plain.size);
    gzipped.data[gzipped.size - 6] ^= 1;
    struct outcome outcome = outcome_of(gzipped.data, gzipped.size, 9999);
    assert_int_equal(outcome.status, FAULT_CORRUPT);
    assert_non_null(strstr(last_error.text, "gzip"));
    assert_non_null(strstr(outcome.pictures, "\n1000 3 2 "));
    bytes_free(&plain);
    bytes_free(&gzipped);
}

static void a_heartbeat_carries_its_state_and_reason(void **state)
{
    (void)state;
    struct bytes bytes = {0};
    struct decoder *decoder;
    struct decoded decoded;
    OK(bytes_append(&bytes, message_signature().data, message_signature().size, &last_error));
    OK(message_stats(&bytes, "{}", &last_error));
    OK(message_heartbeat(&bytes, 1 << 20, STREAM_ENDED, "closed", &last_error));
    OK(decoder_new(&decoder, &last_error));
    OK(decoder_feed(decoder, bytes.data, bytes.size, &last_error));
    OK(decoder_next(decoder, &decoded, &last_error));
    assert_int_equal(decoded.kind, DECODED_HEARTBEAT);
    assert_int_equal(decoded.time_us, 1 << 20);
    assert_int_equal(decoded.state, STREAM_ENDED);
    assert_string_equal(decoded.reason, "closed");
    decoder_free(decoder);
    bytes_free(&bytes);
}

static void a_mark_carries_its_text_up_to_the_limit(void **state)
{
    (void)state;
    char text[MARK_MAX_BYTES + 2] = {0};
    struct bytes bytes = {0};
    struct decoder *decoder;
    struct decoded decoded;
    memset(text, 'x', MARK_MAX_BYTES + 1);
    OK(bytes_append(&bytes, message_signature().data, message_signature().size, &last_error));
    OK(message_mark(&bytes, 1, text, &last_error));
    OK(message_mark(&bytes, 2, text + 1, &last_error));
    OK(decoder_new(&decoder, &last_error));
    OK(decoder_feed(decoder, bytes.data, bytes.size, &last_error));
    OK(decoder_next(decoder, &decoded, &last_error));
    assert_int_equal(decoded.kind, DECODED_MARK);
    assert_int_equal(decoded.time_us, 2);
    assert_string_equal(decoded.text, text + 1);
    decoder_free(decoder);
    bytes_free(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(good_streams_give_their_pictures),
        cmocka_unit_test(joined_files_give_their_pictures),
        cmocka_unit_test(corrupt_streams_are_refused),
        cmocka_unit_test(a_files_gzip_refers_across_messages_of_any_size),
        cmocka_unit_test(pictures_come_before_damage_to_the_gzip),
        cmocka_unit_test(a_heartbeat_carries_its_state_and_reason),
        cmocka_unit_test(a_mark_carries_its_text_up_to_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
