/* The array calls of both libraries, under the sanitizers. tests/arrays/ has the rest. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "codec/rules/array.h"
#include "lib/tilecast_server.h"
#include "tests/unit/engines.h"

#define FRAME_COUNT 200

static struct tilecast_error error;

static void check(int status)
{
    if (status < 0)
        fail_msg("%s", error.message);
}

struct sample_array {
    struct tilecast_array array;
    uint8_t *memory; /* it starts and ends with the samples, for ASan to guard */
};

static void store_level(uint8_t *to, enum tilecast_type type, uint8_t level)
{
    if (type == TILECAST_FLOAT32)
        *(float *)to = (float)level / 255;
    else if (type == TILECAST_FLOAT64)
        *(double *)to = level / 255.0;
    else
        *to = level;
}

/* In a random type, layout and direction. */
static struct sample_array array_of(const struct pixels *pixels)
{
    static const enum tilecast_type types[] = {TILECAST_UINT8, TILECAST_FLOAT32, TILECAST_FLOAT64};
    struct tilecast_array array = {.width = pixels->width,
                                   .height = pixels->height,
                                   .channels = 3,
                                   .type = types[random_between(0, 2)],
                                   .bgr = random_between(0, 1),
                                   .has_strides = true};
    ptrdiff_t size = sample_bytes((enum sample_type)array.type);
    bool is_planar = random_between(0, 1);
    ptrdiff_t column = size * (is_planar ? 1 : random_between(3, 5)), row = column * array.width;
    ptrdiff_t channel = is_planar ? row * array.height : size, last_row = row * (array.height - 1);
    uint8_t *memory = calloc(1, (size_t)(last_row + row - column + 2 * channel + size));
    bool is_flipped = random_between(0, 1);
    uint8_t *first = memory + (is_flipped ? last_row : 0);
    array.data = first;
    array.strides = (struct tilecast_strides){0, is_flipped ? -row : row, column, channel};
    for (int at = 0; at < 3 * array.width * array.height; at++) {
        int x = at / 3 % array.width, y = at / 3 / array.width,
            shift = 8 * (array.bgr ? at % 3 : 2 - at % 3);
        store_level(first + y * array.strides.row_bytes + x * column + at % 3 * channel, array.type,
                    (uint8_t)(pixel_at(pixels, x, y) >> shift));
    }
    return (struct sample_array){array, memory};
}

static void assert_file(struct tilecast_bytes file, const struct pixels *expected)
{
    assert_png(&(struct bytes){.data = (uint8_t *)file.data, .size = file.size}, expected);
}

static void no_layout_is_read_past_its_ends(void **state)
{
    (void)state;
    struct tilecast_png_encoder *encoder;
    check(tilecast_png_encoder_new(&encoder, 2, &error));
    for (int i = 0; i < 150; i++) {
        struct sample sample = sample_new(random_side(), random_between(1, 40), i % CONTENT_COUNT);
        struct sample_array given = array_of(&sample.pixels);
        const struct tilecast_bytes *files;
        assert_int_equal(tilecast_png_encode(encoder, &given.array, NULL, &files, &error), 1);
        assert_file(files[0], &sample.pixels);
        free(given.memory);
        sample_free(&sample);
    }
    tilecast_png_encoder_free(encoder);
}

static void a_wrong_description_is_refused(void **state)
{
    (void)state;
    static const uint8_t data[12];
    const struct tilecast_array wrong[] = {
        {.width = 2, .height = 2, .channels = 3},
        {data, .width = 2, .height = 2},
        {data, .count = -1, .width = 2, .height = 2, .channels = 3},
        {data, .width = 2, .height = 2, .channels = 3, .type = TILECAST_FLOAT64 + 1},
        {data, .width = 2, .height = 2, .channels = 3, .reserved = {0, 1}},
    };
    struct tilecast_png_encoder *encoder;
    const struct tilecast_bytes *files;
    assert_int_equal(tilecast_png_encoder_new(&encoder, -1, &error), -EINVAL);
    check(tilecast_png_encoder_new(&encoder, 0, &error));
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_int_equal(tilecast_png_encode(encoder, &wrong[i], NULL, &files, &error), -EINVAL);
    tilecast_png_encoder_free(encoder);

    struct tilecast_server *server;
    assert_int_equal(tilecast_server_start(&server, (const char *[]){"listen", NULL}, &error),
                     -EINVAL);
    assert_string_equal(error.message, "--listen needs a value, as in listen=ADDRESS");
}

static atomic_bool is_showing;

static void *take_snapshots(void *server)
{
    for (struct tilecast_bytes png; is_showing; free((void *)png.data))
        tilecast_server_snapshot(server, &png, NULL);
    return NULL;
}

static void assert_recorded(const char *path, const struct sample *samples)
{
    struct tilecast_decoder *decoder;
    check(tilecast_decoder_new(&decoder, &error));
    FILE *file = fopen(path, "rb");
    uint8_t chunk[4096];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file));)
        check(tilecast_decoder_feed(decoder, chunk, size, &error));
    fclose(file);
    struct tilecast_picture picture;
    for (int i = 0; i < FRAME_COUNT; i++) {
        assert_int_equal(tilecast_decoder_next(decoder, &picture, &error), 1);
        assert_same_pixels(&(struct pixels){(uint8_t *)picture.data, (ptrdiff_t)picture.pitch_bytes,
                                            picture.width, picture.height},
                           &samples[i / 2].pixels);
    }
    assert_int_equal(tilecast_decoder_next(decoder, &picture, &error), 0);
    tilecast_decoder_free(decoder);
}

static void a_server_records_every_frame_while_another_thread_looks(void **state)
{
    (void)state;
    char folder[] = "/tmp/tilecast-XXXXXX", output[64];
    snprintf(output, sizeof output, "output=%s/run.tcs", mkdtemp(folder));
    struct tilecast_server *server;
    check(tilecast_server_start(&server, (const char *[]){"listen=0", output, NULL}, &error));
    pthread_t looking;
    is_showing = true;
    pthread_create(&looking, NULL, take_snapshots, server);
    struct sample samples[FRAME_COUNT / 2];
    for (int i = 0; i < FRAME_COUNT; i++) {
        if (i % 2 == 0)
            samples[i / 2] = sample_new(70 + i / 50, 40, i / 2 % CONTENT_COUNT);
        struct sample_array given = array_of(&samples[i / 2].pixels);
        check(tilecast_server_show(server, &given.array, &error));
        free(given.memory);
    }
    struct tilecast_bytes png;
    check(tilecast_server_snapshot(server, &png, &error));
    assert_file(png, &samples[COUNT_OF(samples) - 1].pixels);
    free((void *)png.data);
    is_showing = false;
    pthread_join(looking, NULL);
    check(tilecast_server_stop(server, &error));

    const char *path = strchr(output, '/');
    assert_recorded(path, samples);
    unlink(path);
    rmdir(folder);
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        sample_free(&samples[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_layout_is_read_past_its_ends),
        cmocka_unit_test(a_wrong_description_is_refused),
        cmocka_unit_test(a_server_records_every_frame_while_another_thread_looks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
