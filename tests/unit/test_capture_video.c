#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>
#include <jpeglib.h>

#include "capture/video/jpeg.h"
#include "capture/video/y4m.h"
#include "codec/rules/colour.h"

static struct error err;

static int parse(const char *tags, struct y4m_header *out)
{
    char copy[128];
    snprintf(copy, sizeof copy, "%s", tags);
    return y4m_header_parse(copy, out, &err);
}

static void y4m_headers_give_their_sizes(void **state)
{
    (void)state;
    struct y4m_header header;
    assert_int_equal(parse("  H3 W5 F0:0 Xother\r", &header), 0);
    assert_int_equal(y4m_frame_bytes(&header), 15 + 2 * 6);
    assert_true(header.fps == 0 && !header.full_range);
    assert_int_equal(parse(" W5 H3 F30000:1001 C444alpha XCOLORRANGE=FULL", &header), 0);
    assert_int_equal(y4m_frame_bytes(&header), 4 * 15);
    assert_true(header.fps == 30000.0 / 1001 && header.full_range);
}

static void bad_y4m_headers_name_their_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"H3", "no width"},
        {"W3", "no height"},
        {"W-3 H3", "width \"W-3\""},
        {"W3 H0", "height \"H0\""},
        {"W3 H99999999999999999999", "height \"H9"},
        {"W32768 H1", "too large"},
        {"W3 H3 F30", "frame rate \"F30\""},
        {"W3 H3 F30:0", "frame rate \"F30:0\""},
        {"W3 H3 Cmono16", "colour space \"Cmono16\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct y4m_header header;
        if (parse(cases[i][0], &header) == 0 || !strstr(err.text, cases[i][1]))
            fail_msg("%s gave: %s", cases[i][0], err.text);
    }
}

static int pinned;

static void count_pin(struct engine *engine, void *memory, size_t size)
{
    assert_true(engine && memory && size);
    pinned++;
}

static void count_unpin(struct engine *engine, void *memory)
{
    assert_true(engine && memory);
    pinned--;
}

static void a_pipe_may_bring_its_bytes_one_by_one(void **state)
{
    (void)state;
    int ends[2];
    struct engine *counter =
        &(struct engine){.ops = &(struct engine_ops){.pin = count_pin, .unpin = count_unpin}};
    assert_int_equal(pipe(ends), 0);
    char spec[64];
    snprintf(spec, sizeof spec, "y4m:/proc/self/fd/%d", ends[0]);
    struct source_options options = {.spec = spec, .cancel_fd = -1, .accelerator = {&counter}};
    struct source *source;
    assert_int_equal(source_open(&source, &options, &err), 0);

    char seen[8] = "";
    int frames = 0;
    for (const char *next = "YUV4MPEG2 W2 H1 F2:1 Cmono\nFRAME\nabFRAME Ip\n\nFFRAME\nef"; *next;) {
        source_poll(source);
        assert_true(source_wakeup(source).fd >= 0);
        assert_int_equal(write(ends[1], next++, 1), 1);
        source_poll(source);
        struct frame frame;
        if (source_grab(source, SOURCE_ROOT, GRAB_KNOWN, &frame, &err) > 0) {
            assert_int_equal(frame.time_us, frames * 500000);
            memcpy(seen + 2 * frames++, frame.yuv->y, 2);
        }
    }
    assert_string_equal(seen, "ab\nFef");
    close(ends[1]);
    source_poll(source);
    assert_true(source_status(source)->ended && source_status(source)->online);
    assert_string_equal(source_status(source)->error.text, "");
    assert_int_equal(pinned, 2);
    source_close(source);
    assert_int_equal(pinned, 0);
    close(ends[0]);
}

static void jpegs_are_split_alike_however_their_bytes_come(void **state)
{
    (void)state;
    static const char text[] =
        "junk\xff"
        "\xff\xd8\xff\xe1\x00\x08\xff\xd8\xff\xe0\xff\xd9" /* with a thumbnail */
        "\xff\xda\x00\x02\x11\xff\x00\xff\xd0\x22\xff\xff\xd9"
        "\r\n"
        "\xff\xd8\xff\xdb\x00\x08\x01" /* cut short within a segment */
        "\xff\xd8\xff\xda\x00\x02\x11\x22\xff\xd9"
        "\xff\xd8\xff";
    static const struct byte_span expected[] = {{5, 30}, {32, 39}, {39, 49}, {49, 52}};
    const uint8_t *data = (const uint8_t *)text;
    const int size = sizeof text - 1;
    for (int step = 1; step <= size; step++) {
        struct jpeg_splitter splitter = {0};
        struct byte_span found[COUNT_OF(expected)];
        size_t count = 0;
        for (int here = 0; here < size;) {
            here = min_int(here + step, size);
            while (jpeg_splitter_next(&splitter, data, here, &found[count]))
                assert_true(++count < COUNT_OF(found));
        }
        assert_true(jpeg_splitter_finish(&splitter, data, size, &found[count]));
        assert_int_equal(count + 1, COUNT_OF(expected));
        assert_memory_equal(found, expected, sizeof expected);
    }
}

#define JPEG_WIDTH 37
#define JPEG_HEIGHT 43

struct jpeg_kind {
    J_COLOR_SPACE space;
    int across, down;
    bool progressive, has_planes;
};

static unsigned long write_jpeg(const struct jpeg_kind *kind, uint8_t **out)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, out, &size);
    jpeg.image_width = JPEG_WIDTH;
    jpeg.image_height = JPEG_HEIGHT;
    jpeg.input_components = 3;
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_colorspace(&jpeg, kind->space);
    jpeg.comp_info[0].h_samp_factor = kind->across;
    jpeg.comp_info[0].v_samp_factor = kind->down;
    if (kind->progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    unsigned seed = 1;
    for (int y = 0; y < JPEG_HEIGHT; y++) {
        uint8_t row[3 * JPEG_WIDTH];
        for (size_t i = 0; i < sizeof row; i++)
            row[i] = (uint8_t)rand_r(&seed);
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){row}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return size;
}

static uint32_t pixel_at(const struct jpeg_frame *frame, int x, int y)
{
    if (!frame->yuv.y)
        return pixels_row(&frame->pixels, y)[x];
    struct yuv_row row = yuv_row_of(&frame->yuv, y);
    return yuv_row_pixel(&row, x);
}

static void assert_as_libjpeg(const struct jpeg_frame *frame, const uint8_t *file, size_t size)
{
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, file, size);
    jpeg_read_header(&jpeg, TRUE);
    jpeg.out_color_space = JCS_EXT_BGRX;
    jpeg.do_fancy_upsampling = FALSE;
    jpeg_start_decompress(&jpeg);
    for (int y = 0; y < JPEG_HEIGHT; y++) {
        uint32_t row[JPEG_WIDTH];
        jpeg_read_scanlines(&jpeg, &(JSAMPROW){(JSAMPROW)row}, 1);
        for (int x = 0; x < JPEG_WIDTH; x++)
            assert_in_range(largest_channel(distance_pixel(pixel_at(frame, x, y), row[x])), 0, 1);
    }
    jpeg_destroy_decompress(&jpeg);
}

static void every_kind_of_jpeg_decodes_unless_it_is_cut_short(void **state)
{
    (void)state;
    static const struct jpeg_kind kinds[] = {
        {JCS_YCbCr, 1, 1, false, true},     {JCS_YCbCr, 2, 2, false, true},
        {JCS_YCbCr, 2, 1, true, true},      {JCS_YCbCr, 1, 2, false, true},
        {JCS_YCbCr, 4, 2, false, true},     {JCS_YCbCr, 3, 1, false, false},
        {JCS_GRAYSCALE, 1, 1, false, true}, {JCS_GRAYSCALE, 2, 2, false, true},
        {JCS_RGB, 1, 1, false, false},
    };
    struct frame_pair frames = {.accelerator = &(struct accelerator){0}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        uint8_t *file = NULL;
        size_t size = write_jpeg(&kinds[i], &file);
        struct jpeg_frame frame;
        assert_int_equal(jpeg_frame_decode(file, size - 20, &frames, &frame, &err), FAULT_CORRUPT);
        assert_int_equal(jpeg_frame_decode(file, size, &frames, &frame, &err), 0);
        assert_int_equal(frame.yuv.y != NULL, kinds[i].has_planes);
        assert_as_libjpeg(&frame, file, size);
        free(file);
    }
    frame_pair_free(&frames);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(y4m_headers_give_their_sizes),
        cmocka_unit_test(bad_y4m_headers_name_their_cause),
        cmocka_unit_test(a_pipe_may_bring_its_bytes_one_by_one),
        cmocka_unit_test(jpegs_are_split_alike_however_their_bytes_come),
        cmocka_unit_test(every_kind_of_jpeg_decodes_unless_it_is_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
