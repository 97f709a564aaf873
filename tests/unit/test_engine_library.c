/* The public interface. Pictures on the device come from a second engine, as from another program.
 */
#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "lib/tilecast.h"
#include "tests/unit/engines.h"

static struct tilecast_error error;

static struct tilecast_encoder *new_encoder(int width, int height, enum tilecast_output output)
{
    bool cuda = strcmp(tested_engine()->name, "cuda") == 0;
    struct tilecast_settings settings = {.width = width,
                                         .height = height,
                                         .output = output,
                                         .engine =
                                             cuda ? TILECAST_ENGINE_CUDA : TILECAST_ENGINE_CPU};
    struct tilecast_encoder *encoder;
    assert_int_equal(tilecast_encoder_new(&encoder, &settings, &error), 0);
    assert_int_equal(strcmp(tilecast_encoder_engine(encoder), "cuda") == 0, cuda);
    return encoder;
}

static struct tilecast_picture picture_of(const struct pixels *pixels, int64_t time_us)
{
    struct pixels stored = pixels->pitch_bytes < 0 ? pixels_flipped(pixels) : *pixels;
    return (struct tilecast_picture){.data = stored.data,
                                     .pitch_bytes = (size_t)stored.pitch_bytes,
                                     .width = pixels->width,
                                     .height = pixels->height,
                                     .format = pixels->order == PIXELS_RGBX ? TILECAST_RGBA
                                                                            : TILECAST_BGRX,
                                     .bottom_up = pixels->pitch_bytes < 0,
                                     .on_device = pixels->on_device,
                                     .time_us = time_us};
}

static void assert_decodes_to(struct tilecast_decoder *decoder, struct tilecast_bytes bytes,
                              const struct pixels *expected, int64_t time_us)
{
    struct tilecast_picture picture;
    assert_int_equal(tilecast_decoder_feed(decoder, bytes.data, bytes.size - 1, &error), 0);
    assert_int_equal(tilecast_decoder_next(decoder, &picture, &error), 0);
    assert_true(tilecast_decoder_is_cut(decoder));
    assert_int_equal(tilecast_decoder_feed(decoder, bytes.data + bytes.size - 1, 1, &error), 0);
    assert_int_equal(tilecast_decoder_next(decoder, &picture, &error), 1);
    assert_false(tilecast_decoder_is_cut(decoder));
    assert_int_equal(picture.time_us, time_us);
    struct pixels pixels = {.data = (uint8_t *)picture.data,
                            .pitch_bytes = (ptrdiff_t)picture.pitch_bytes,
                            .width = picture.width,
                            .height = picture.height};
    assert_same_pixels(&pixels, expected);
}

/* Returns what should come out. Every other picture is in the engine's memory. */
static struct pixels submit_sample(struct tilecast_encoder *encoder, int frame)
{
    struct engine *engine = tested_engine();
    struct sample sample = sample_new(frame % 3 ? 150 : 333, 100, CONTENT_PATCHWORK);
    struct pixels theirs = engine_picture_of(engine, &sample.pixels);
    assert_engine_picture(engine, &theirs, &sample.pixels);
    struct tilecast_picture picture = picture_of(frame % 2 ? &theirs : &sample.pixels, frame);
    picture.key = frame == 7;
    assert_int_equal(tilecast_encoder_submit(encoder, &picture, &error), 0);
    struct drawing scaling = {.from = sample.pixels};
    OK(pixels_allocate(&scaling.to, 150, 100, &last_error));
    OK(reference_engine()->ops->draw(reference_engine(), &scaling, &last_error));
    engine->ops->picture_free(engine, &theirs);
    sample_free(&sample);
    return scaling.to;
}

static void check_output(enum tilecast_output output)
{
    struct tilecast_encoder *encoder = new_encoder(150, 100, output);
    struct tilecast_decoder *decoder = NULL;
    struct pixels expected[16];
    for (int step = 0; step < 16 + TILECAST_MAX_IN_FLIGHT - 1; step++) {
        if (step < 16)
            expected[step] = submit_sample(encoder, step);
        int frame = step - (TILECAST_MAX_IN_FLIGHT - 1);
        if (frame < 0)
            continue;
        if (frame == 0 || frame == 7) { /* a key picture starts a stream */
            tilecast_decoder_free(decoder);
            assert_int_equal(tilecast_decoder_new(&decoder, &error), 0);
        }
        struct tilecast_bytes bytes;
        assert_int_equal(tilecast_encoder_collect(encoder, &bytes, &error), 0);
        if (output == TILECAST_OUTPUT_PNG)
            assert_png(&(struct bytes){(uint8_t *)bytes.data, bytes.size, 0}, &expected[frame]);
        else
            assert_decodes_to(decoder, bytes, &expected[frame], frame);
        pixels_free(&expected[frame]);
    }
    tilecast_decoder_free(decoder);
    tilecast_encoder_free(encoder);
}

static void streams_hold_every_kind_of_picture(void **state)
{
    (void)state;
    check_output(TILECAST_OUTPUT_STREAM);
}

static void pngs_hold_every_kind_of_picture(void **state)
{
    (void)state;
    check_output(TILECAST_OUTPUT_PNG);
}

static void assert_refused(int status, int expected, const char *words)
{
    assert_int_equal(status, expected);
    if (!strstr(error.message, words))
        fail_msg("\"%s\" lacks \"%s\"", error.message, words);
}

static void wrong_calls_are_refused_and_spoil_nothing(void **state)
{
    (void)state;
    struct tilecast_encoder *encoder = new_encoder(2, 2, TILECAST_OUTPUT_STREAM), *none;
    struct tilecast_settings settings = {.width = 40000, .height = 1};
    assert_refused(tilecast_encoder_new(&none, &settings, &error), -EFBIG, "40000x1");
    settings = (struct tilecast_settings){.width = 1, .height = 1, .gpu = 99};
    assert_refused(tilecast_encoder_new(&none, &settings, &error), -EINVAL, "GPU 99");
    assert_int_equal(tilecast_encoder_new(&none, &settings, NULL), -EINVAL);

    uint32_t pixels[4] = {1, 2, 3, 4};
    struct tilecast_bytes bytes;
    struct tilecast_picture good = {.data = pixels, .width = 2, .height = 2}, bad = good;
    assert_refused(tilecast_encoder_collect(encoder, &bytes, &error), -EAGAIN, "submit");
    bad.pitch_bytes = 4;
    assert_refused(tilecast_encoder_submit(encoder, &bad, &error), -EINVAL, "pitch_bytes");
    bad.pitch_bytes = 8;
    bad.reserved[3] = 1;
    assert_refused(tilecast_encoder_submit(encoder, &bad, &error), -EINVAL, "reserved");
    bad.reserved[3] = 0;
    bad.on_device = true;
    assert_refused(tilecast_encoder_submit(encoder, &bad, &error), -EINVAL, "the picture is");
    for (int i = 0; i < TILECAST_MAX_IN_FLIGHT; i++)
        assert_int_equal(tilecast_encoder_submit(encoder, &good, &error), 0);
    assert_refused(tilecast_encoder_submit(encoder, &good, &error), -EAGAIN, "collect");

    struct tilecast_decoder *decoder;
    struct pixels expected = {.data = (uint8_t *)pixels, .pitch_bytes = 8, .width = 2, .height = 2};
    assert_int_equal(tilecast_decoder_new(&decoder, &error), 0);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(tilecast_encoder_collect(encoder, &bytes, &error), 0);
        assert_decodes_to(decoder, bytes, &expected, 0);
    }
    assert_int_equal(tilecast_decoder_feed(decoder, "U\1\0", 3, &error), 0);
    assert_refused(tilecast_decoder_next(decoder, &bad, &error), -EBADMSG, "too short");
    tilecast_decoder_free(decoder);
    tilecast_encoder_free(encoder);
}

struct workload {
    struct tilecast_encoder *encoder;
    const struct sample *samples; /* two */
    struct bytes stream;
    int status;
};

static void *encode_by_turns(void *context)
{
    struct workload *workload = context;
    for (int frame = 0; frame < 20; frame++) {
        struct tilecast_picture picture = picture_of(&workload->samples[frame % 2].pixels, frame);
        struct tilecast_bytes bytes;
        workload->status |= tilecast_encoder_submit(workload->encoder, &picture, NULL);
        workload->status |= tilecast_encoder_collect(workload->encoder, &bytes, NULL);
        workload->status |= bytes_append(&workload->stream, bytes.data, bytes.size, &last_error);
    }
    return NULL;
}

static void encoders_work_from_separate_threads(void **state)
{
    (void)state;
    struct workload workloads[3] = {0};
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        workloads[i].encoder = new_encoder(200, 150, TILECAST_OUTPUT_STREAM);
    struct sample samples[] = {sample_new(200, 150, CONTENT_TEXT),
                               sample_new(200, 150, CONTENT_PATCHWORK)};
    for (int i = 0; i < 3; i++) {
        workloads[i].samples = samples;
        assert_int_equal(pthread_create(&threads[i], NULL, encode_by_turns, &workloads[i]), 0);
    }
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    for (int i = 2; i >= 0; i--) {
        assert_int_equal(workloads[i].status, 0);
        assert_int_equal(workloads[i].stream.size, workloads[0].stream.size);
        assert_memory_equal(workloads[i].stream.data, workloads[0].stream.data,
                            workloads[0].stream.size);
        bytes_free(&workloads[i].stream);
        tilecast_encoder_free(workloads[i].encoder);
    }
    sample_free(&samples[0]);
    sample_free(&samples[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_hold_every_kind_of_picture),
        cmocka_unit_test(pngs_hold_every_kind_of_picture),
        cmocka_unit_test(wrong_calls_are_refused_and_spoil_nothing),
        cmocka_unit_test(encoders_work_from_separate_threads),
    };
    return run_on_engines(tests);
}
