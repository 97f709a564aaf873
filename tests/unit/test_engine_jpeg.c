/* The check that guards a GPU's JPEG decoder, and that decoder against libjpeg. */
#include <stdlib.h>
#include <string.h>

#include "capture/video/jpeg.h"
#include "tests/unit/engines.h"

static struct bytes random_jpeg(int variety)
{
    struct sample sample = sample_new(random_side() + 16, random_side(), variety % CONTENT_COUNT);
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    uint8_t *data = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &data, &size);
    jpeg.image_width = (JDIMENSION)sample.pixels.width;
    jpeg.image_height = (JDIMENSION)sample.pixels.height;
    jpeg.input_components = 4;
    jpeg.in_color_space = JCS_EXT_BGRX;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, variety % 5 ? random_between(20, 99) : 100, TRUE);
    jpeg.comp_info[0].h_samp_factor = random_between(1, 2);
    jpeg.comp_info[0].v_samp_factor = random_between(1, 2);
    jpeg.optimize_coding = random_between(0, 1);
    jpeg.restart_interval = variety % 4 ? 0 : (unsigned)random_between(1, 9);
    jpeg_start_compress(&jpeg, TRUE);
    for (int y = 0; y < sample.pixels.height; y++)
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){(JSAMPROW)pixels_row(&sample.pixels, y)}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    sample_free(&sample);
    return (struct bytes){data, size, size};
}

/* `scan_bytes` receives how many follow the header. */
static bool is_sound(const struct bytes *file, size_t *scan_bytes)
{
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, file->data, file->size);
    jpeg_read_header(&jpeg, TRUE);
    *scan_bytes = jpeg.src->bytes_in_buffer;
    bool sound = jpeg_scan_is_sound(&jpeg);
    jpeg_destroy_decompress(&jpeg);
    return sound;
}

/* Has no data if the file is refused. */
static struct pixels decoded_on(struct engine *engine, const struct bytes *file, int *by_gpu)
{
    struct frame_pair frames = {.accelerator = &(struct accelerator){&engine}};
    struct jpeg_frame frame;
    struct pixels picture, host = {0};
    if (jpeg_frame_decode(file->data, file->size, &frames, &frame, &last_error) == 0) {
        OK(engine->ops->picture_new(engine, &picture, frame.yuv.visible.width,
                                    frame.yuv.visible.height, &last_error));
        OK(engine->ops->convert_yuv(engine, &picture, &frame.yuv, &last_error));
        host = host_picture_of(engine, &picture);
        engine->ops->picture_free(engine, &picture);
        *by_gpu += frame.by_gpu;
    }
    frame_pair_free(&frames);
    return host;
}

static void sound_files_pass_and_decode_alike(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    int by_gpu = 0;
    for (int variety = 0; variety < 60; variety++) {
        struct bytes file = random_jpeg(variety);
        size_t scan_bytes;
        assert_true(is_sound(&file, &scan_bytes));
        struct pixels actual = decoded_on(engine, &file, &by_gpu);
        struct pixels expected = decoded_on(reference_engine(), &file, &by_gpu);
        assert_non_null(expected.data);
        assert_same_pixels(&actual, &expected);
        pixels_free(&actual);
        pixels_free(&expected);
        bytes_free(&file);
    }
    print_message("%d of 60 went to a GPU's decoder\n", by_gpu);
    assert_int_equal(by_gpu > 0, accelerator_decodes_jpeg(&(struct accelerator){&engine}));
}

static void what_libjpeg_refuses_does_not_pass(void **state)
{
    (void)state;
    struct engine *engine = tested_engine();
    int refused = 0, by_gpu = 0;
    for (int variety = 0; variety < 200; variety++) {
        struct bytes file = random_jpeg(variety);
        size_t scan_bytes;
        is_sound(&file, &scan_bytes);
        size_t tail = 2 + random_bits() % (scan_bytes - 2), lost = 1 + random_bits() % tail;
        uint8_t *at = file.data + file.size - tail - 1;
        if (variety % 2) {
            memmove(at, at + lost, tail + 1 - lost);
            file.size -= lost;
        } else {
            *at = (uint8_t)random_bits();
        }
        struct pixels expected = decoded_on(reference_engine(), &file, &by_gpu);
        if (!expected.data) {
            refused++;
            assert_false(is_sound(&file, &scan_bytes));
            assert_null(decoded_on(engine, &file, &by_gpu).data);
        }
        pixels_free(&expected);
        bytes_free(&file);
    }
    assert_in_range(refused, 100, 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_files_pass_and_decode_alike),
        cmocka_unit_test(what_libjpeg_refuses_does_not_pass),
    };
    return run_on_engines(tests);
}
