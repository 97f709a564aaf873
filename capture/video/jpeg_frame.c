#include "capture/video/jpeg.h"

#include <string.h>

#include "base/bytes.h"

#define MAX_SCANS 100 /* each is a pass over the whole picture; real files have about ten */
#define ROW_ALIGNMENT 64

static const uint8_t end_marker[] = {0xff, JPEG_EOI};

/* -1 unless the ratio is 1, 2 or 4. */
static int shift_between(int luma_samples, int chroma_samples)
{
    for (int shift = 0; shift <= 2; shift++)
        if (chroma_samples << shift == luma_samples)
            return shift;
    return -1;
}

/* Fills in all but the planes' places. False if the JPEG does not have such planes. */
static bool describe_planes(const struct jpeg_decompress_struct *jpeg, struct yuv_planes *out)
{
    *out = (struct yuv_planes){.full_range = true,
                               .visible = {0, 0, (int)jpeg->image_width, (int)jpeg->image_height}};
    if (jpeg->jpeg_color_space != JCS_YCbCr)
        return jpeg->jpeg_color_space == JCS_GRAYSCALE;
    const jpeg_component_info *y = &jpeg->comp_info[0], *u = y + 1, *v = y + 2;
    out->chroma_shift_x = shift_between(y->h_samp_factor, u->h_samp_factor);
    out->chroma_shift_y = shift_between(y->v_samp_factor, u->v_samp_factor);
    return out->chroma_shift_x >= 0 && out->chroma_shift_y >= 0 &&
           u->h_samp_factor == v->h_samp_factor && u->v_samp_factor == v->v_samp_factor;
}

/* libjpeg writes whole blocks, so planes are padded. */
static size_t plane_pitch_bytes(const jpeg_component_info *plane)
{
    return (size_t)divide_up((int)plane->width_in_blocks * DCTSIZE, ROW_ALIGNMENT) * ROW_ALIGNMENT;
}

static size_t plane_bytes(const struct jpeg_decompress_struct *jpeg, int index)
{
    const jpeg_component_info *plane = &jpeg->comp_info[index];
    return plane_pitch_bytes(plane) * jpeg->total_iMCU_rows * (size_t)plane->v_samp_factor *
           DCTSIZE;
}

static void read_strip(j_decompress_ptr jpeg, uint8_t *const starts[3], size_t strip)
{
    JSAMPROW rows[3][MAX_SAMP_FACTOR * DCTSIZE];
    for (int i = 0; i < 3 && i < jpeg->num_components; i++) {
        size_t height = (size_t)jpeg->comp_info[i].v_samp_factor * DCTSIZE;
        for (size_t y = 0; y < height; y++)
            rows[i][y] = starts[i] + (strip * height + y) * plane_pitch_bytes(&jpeg->comp_info[i]);
    }
    jpeg_read_raw_data(jpeg, (JSAMPARRAY[]){rows[0], rows[1], rows[2]},
                       (JDIMENSION)jpeg->max_v_samp_factor * DCTSIZE);
}

static int lay_out_planes(j_decompress_ptr jpeg, struct frame_pair *frames, struct yuv_planes *out,
                          struct error *err)
{
    bool mono = jpeg->num_components == 1;
    size_t luma_bytes = plane_bytes(jpeg, 0), chroma_bytes = mono ? 0 : plane_bytes(jpeg, 1);
    int status = frame_pair_prepare(frames, luma_bytes + 2 * chroma_bytes, err);
    if (status < 0)
        return status;
    out->y = frames->next.data;
    out->y_pitch_bytes = (ptrdiff_t)plane_pitch_bytes(&jpeg->comp_info[0]);
    if (!mono) {
        out->u = out->y + luma_bytes;
        out->v = out->u + chroma_bytes;
        out->chroma_pitch_bytes = (ptrdiff_t)plane_pitch_bytes(&jpeg->comp_info[1]);
    }
    return 0;
}

static void read_planes(j_decompress_ptr jpeg, const struct yuv_planes *to)
{
    jpeg->raw_data_out = TRUE;
    jpeg_start_decompress(jpeg);
    uint8_t *const starts[] = {(uint8_t *)to->y, (uint8_t *)to->u, (uint8_t *)to->v};
    for (size_t strip = 0; strip < jpeg->total_iMCU_rows; strip++)
        read_strip(jpeg, starts, strip);
}

/* In place. Files have the inks inverted, as Photoshop writes them. */
static void convert_inks(uint32_t *row, int width)
{
    for (int x = 0; x < width; x++) {
        const uint8_t *inks = (const uint8_t *)&row[x];
        uint32_t colour = 0;
        for (int i = 0; i < 3; i++)
            colour = colour << 8 | (inks[i] * inks[3] + 127U) / 255;
        row[x] = colour;
    }
}

static int read_pixels(j_decompress_ptr jpeg, struct frame_pair *frames, struct pixels *out,
                       struct error *err)
{
    bool has_inks = jpeg->out_color_space == JCS_CMYK;
    if (!has_inks)
        jpeg->out_color_space = JCS_EXT_BGRX;
    jpeg->do_fancy_upsampling = FALSE; /* the nearest chroma, as for planes */
    jpeg_start_decompress(jpeg);
    int width = (int)jpeg->image_width, height = (int)jpeg->image_height;
    int status = frame_pair_prepare(frames, (size_t)width * (size_t)height * 4, err);
    if (status < 0)
        return status;
    *out = (struct pixels){.data = frames->next.data,
                           .pitch_bytes = (ptrdiff_t)width * 4,
                           .width = width,
                           .height = height};
    for (int y = 0; y < height; y++) {
        jpeg_read_scanlines(jpeg, &(JSAMPROW){(JSAMPROW)pixels_row(out, y)}, 1);
        if (has_inks)
            convert_inks(pixels_row(out, y), width);
    }
    return 0;
}

static void limit_scans(j_common_ptr jpeg)
{
    struct jpeg_guard *guard = (struct jpeg_guard *)jpeg->err;
    if (((j_decompress_ptr)jpeg)->input_scan_number > MAX_SCANS) {
        error_describe(guard->err, "a JPEG has more than %d scans", MAX_SCANS);
        longjmp(guard->failed, 1);
    }
}

/* Only the end marker tells a progressive file that stops at a coarse picture from a cut one. */
static bool lacks_scans(const struct jpeg_decompress_struct *jpeg)
{
    bool lacks = false;
    for (int i = 0; jpeg->progressive_mode && i < jpeg->num_components * DCTSIZE2; i++)
        lacks |= jpeg->coef_bits[i / DCTSIZE2][i % DCTSIZE2] != 0;
    return lacks;
}

static int decode(j_decompress_ptr jpeg, bool was_ended, struct frame_pair *frames,
                  struct jpeg_frame *out, struct error *err)
{
    const uint8_t *data = jpeg->src->next_input_byte;
    size_t size = jpeg->src->bytes_in_buffer;
    jpeg_read_header(jpeg, TRUE);
    int status = pixels_check_size(jpeg->image_width, jpeg->image_height, err);
    if (status < 0)
        return status;
    *out = (struct jpeg_frame){0};
    bool planar = describe_planes(jpeg, &out->yuv);
    status = planar ? lay_out_planes(jpeg, frames, &out->yuv, err)
                    : read_pixels(jpeg, frames, &out->pixels, err);
    if (status < 0)
        return status;
    out->by_gpu = planar && accelerator_decodes_jpeg(frames->accelerator) &&
                  jpeg_scan_is_sound(jpeg) &&
                  accelerator_decode_jpeg(frames->accelerator, data, size, &out->yuv);
    if (out->by_gpu)
        return 0;
    if (planar)
        read_planes(jpeg, &out->yuv);
    if (!was_ended && lacks_scans(jpeg))
        return error_set(err, FAULT_CORRUPT, "a JPEG ends before its last scan");
    jpeg_finish_decompress(jpeg); /* data that is left over shows that some was misread */
    return 0;
}

/* The data has an end marker, which `was_ended` says is its own. */
static int decode_guarded(const uint8_t *data, size_t size, bool was_ended,
                          struct frame_pair *frames, struct jpeg_frame *out, struct error *err)
{
    struct jpeg_guard guard;
    struct jpeg_progress_mgr progress = {.progress_monitor = limit_scans};
    struct jpeg_decompress_struct jpeg = {.err = jpeg_guard_start(&guard, err)};
    guard.filler_bytes = jpeg_filler_bytes(data, size - sizeof end_marker);
    if (setjmp(guard.failed)) {
        jpeg_destroy_decompress(&jpeg);
        return FAULT_CORRUPT;
    }
    jpeg_create_decompress(&jpeg);
    jpeg.progress = &progress;
    jpeg_mem_src(&jpeg, data, size);
    int status = decode(&jpeg, was_ended, frames, out, err);
    jpeg_destroy_decompress(&jpeg);
    return status;
}

int jpeg_frame_decode(const uint8_t *data, size_t size, struct frame_pair *frames,
                      struct jpeg_frame *out, struct error *err)
{
    if (size >= sizeof end_marker &&
        memcmp(data + size - sizeof end_marker, end_marker, sizeof end_marker) == 0)
        return decode_guarded(data, size, true, frames, out, err);
    struct bytes ended = {0};
    int status = bytes_append(&ended, data, size, err);
    if (status == 0)
        status = bytes_append(&ended, end_marker, sizeof end_marker, err);
    if (status == 0)
        status = decode_guarded(ended.data, ended.size, false, frames, out, err);
    bytes_free(&ended);
    return status;
}
