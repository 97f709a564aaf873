#include "codec/decode/lossy.h"

#include <stdlib.h>
#include <string.h>
#include <vpx/vp8dx.h>
#include <vpx/vpx_decoder.h>

#include "codec/jpeg_guard.h"

#define VP8_TAG_BYTES 3
#define VP8_INTER_FRAME 1 /* in the first byte */

static void forget_vp8(struct lossy_decoder *decoder)
{
    if (decoder->vp8)
        vpx_codec_destroy(decoder->vp8);
    free(decoder->vp8);
    decoder->vp8 = NULL;
}

void lossy_decoder_release(struct lossy_decoder *decoder)
{
    forget_vp8(decoder);
    pixels_free(&decoder->picture);
}

static int damaged(const char *codec, const char *fault, struct error *err)
{
    return error_set(err, FAULT_CORRUPT, "a draft's %s data is damaged (%s)", codec, fault);
}

static uint32_t channel_of(int scaled)
{
    return (uint32_t)clamp_int(scaled, 0, 0xffff) >> 8;
}

/* BT.601 with limited range. A chroma sample stands for all four of its pixels. */
void lossy_convert_vp8(const vpx_image_t *frame, const struct pixels *to)
{
    for (int y = 0; y < to->height; y++) {
        const uint8_t *lumas = frame->planes[0] + (ptrdiff_t)y * frame->stride[0];
        const uint8_t *us = frame->planes[1] + (ptrdiff_t)(y / 2) * frame->stride[1];
        const uint8_t *vs = frame->planes[2] + (ptrdiff_t)(y / 2) * frame->stride[2];
        uint32_t *row = pixels_row(to, y);
        for (int x = 0; x < to->width; x++) {
            int luma = 298 * (lumas[x] - 16) + 128, u = us[x / 2] - 128, v = vs[x / 2] - 128;
            row[x] = channel_of(luma + 409 * v) << 16 | channel_of(luma - 100 * u - 208 * v) << 8 |
                     channel_of(luma + 516 * u);
        }
    }
}

/* The size is checked first, so that a few bytes cannot make libvpx allocate much. */
static int start_vp8(struct lossy_decoder *decoder, struct byte_reader data, struct error *err)
{
    vpx_codec_stream_info_t info = {.sz = sizeof info};
    if (vpx_codec_peek_stream_info(vpx_codec_vp8_dx(), data.at, (unsigned)reader_left(&data),
                                   &info) != VPX_CODEC_OK ||
        !info.is_kf)
        return damaged("VP8", "a key frame lacks its header", err);
    if ((int)info.w != decoder->picture.width || (int)info.h != decoder->picture.height)
        return error_set(err, FAULT_CORRUPT, "a draft's VP8 data is of another size");
    if (decoder->vp8)
        return 0;
    decoder->vp8 = calloc(1, sizeof *decoder->vp8);
    if (decoder->vp8 && vpx_codec_dec_init(decoder->vp8, vpx_codec_vp8_dx(), NULL, 0) == 0)
        return 0;
    forget_vp8(decoder);
    return error_no_memory(err);
}

static int decode_vp8(struct lossy_decoder *decoder, struct byte_reader data, struct error *err)
{
    if (reader_left(&data) < VP8_TAG_BYTES)
        return damaged("VP8", "it is too short", err);
    int status = *data.at & VP8_INTER_FRAME ? 0 : start_vp8(decoder, data, err);
    if (status < 0)
        return status;
    if (!decoder->vp8)
        return error_set(err, FAULT_CORRUPT, "a draft's VP8 data has no frame to follow");
    if (vpx_codec_decode(decoder->vp8, data.at, (unsigned)reader_left(&data), NULL, 0) != 0)
        return damaged("VP8", vpx_codec_error(decoder->vp8), err);
    int corrupted = 0;
    vpx_codec_control(decoder->vp8, VP8D_GET_FRAME_CORRUPTED, &corrupted);
    const vpx_image_t *frame = vpx_codec_get_frame(decoder->vp8, &(vpx_codec_iter_t){NULL});
    if (corrupted || !frame)
        return damaged("VP8", "it gives no whole frame", err);
    lossy_convert_vp8(frame, &decoder->picture);
    return 0;
}

/* Returns what is wrong with a file that libjpeg would take, or NULL. */
static const char *read_jpeg(j_decompress_ptr jpeg, struct byte_reader data,
                             const struct pixels *to)
{
    jpeg_mem_src(jpeg, data.at, reader_left(&data));
    jpeg_read_header(jpeg, TRUE);
    if ((int)jpeg->image_width != to->width || (int)jpeg->image_height != to->height)
        return "is of another size";
    /* Scan upon scan would take any amount of time. */
    if (jpeg->arith_code || jpeg_has_multiple_scans(jpeg))
        return "is not baseline";
    jpeg->out_color_space = JCS_EXT_BGRX;
    jpeg_start_decompress(jpeg);
    for (int y = 0; y < to->height; y++) {
        uint32_t *row = pixels_row(to, y);
        jpeg_read_scanlines(jpeg, &(JSAMPROW){(JSAMPROW)row}, 1);
        for (int x = 0; x < to->width; x++)
            row[x] = pixel_clean(row[x], PIXELS_BGRX);
    }
    jpeg_finish_decompress(jpeg);
    return NULL;
}

static int decode_jpeg(const struct pixels *to, struct byte_reader data, struct error *err)
{
    struct jpeg_guard guard;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_guard_start(&guard, err)};
    if (setjmp(guard.failed)) {
        jpeg_destroy_decompress(&jpeg);
        return damaged("JPEG", err->text, err);
    }
    jpeg_create_decompress(&jpeg);
    const char *fault = read_jpeg(&jpeg, data, to);
    jpeg_destroy_decompress(&jpeg);
    return fault ? error_set(err, FAULT_CORRUPT, "a draft's JPEG data %s", fault) : 0;
}

int lossy_decode(struct lossy_decoder *decoder, int codec, struct byte_reader data, int width,
                 int height, struct error *err)
{
    if (codec != DRAFT_VP8 && codec != DRAFT_JPEG)
        return error_set(err, FAULT_CORRUPT, "a draft has the unknown codec %d", codec);
    if (decoder->picture.width != width || decoder->picture.height != height) {
        lossy_decoder_release(decoder);
        int status = pixels_allocate(&decoder->picture, width, height, err);
        if (status < 0)
            return status;
    }
    if (codec == DRAFT_VP8)
        return decode_vp8(decoder, data, err);
    forget_vp8(decoder);
    return decode_jpeg(&decoder->picture, data, err);
}
