#include "codec/files/jpeg_file.h"

#include "codec/files/gray_row.h"
#include "codec/files/picture_files.h"

#define GROWTH_BYTES 65536

/* From here on, chroma keeps its full resolution, so that coloured text stays sharp. */
#define FULL_CHROMA_QUALITY 90

/* libjpeg's own memory destination loses track of its buffer on an error. */
struct destination {
    struct jpeg_destination_mgr manager;
    struct bytes *out;
};

static void offer_room(j_compress_ptr jpeg)
{
    struct jpeg_guard *guard = (struct jpeg_guard *)jpeg->err;
    struct bytes *out = ((struct destination *)jpeg->dest)->out;
    if (bytes_reserve(out, GROWTH_BYTES, guard->err) < 0)
        longjmp(guard->failed, 1);
    jpeg->dest->next_output_byte = out->data + out->size;
    jpeg->dest->free_in_buffer = out->capacity - out->size;
}

static boolean take_full_room(j_compress_ptr jpeg)
{
    struct bytes *out = ((struct destination *)jpeg->dest)->out;
    out->size = out->capacity;
    offer_room(jpeg);
    return TRUE;
}

static void take_last_bytes(j_compress_ptr jpeg)
{
    struct bytes *out = ((struct destination *)jpeg->dest)->out;
    out->size = out->capacity - jpeg->dest->free_in_buffer;
}

struct picture_to_compress {
    const struct pixels *pixels;
    bool gray;
    int quality;
};

static void compress_picture(j_compress_ptr jpeg, const void *context)
{
    const struct picture_to_compress *picture = context;
    const struct pixels *pixels = picture->pixels;
    bool gray = picture->gray;
    jpeg->image_width = pixels->width;
    jpeg->image_height = pixels->height;
    jpeg->input_components = gray ? 1 : 4;
    jpeg->in_color_space = gray ? JCS_GRAYSCALE : JCS_EXT_BGRX;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, picture->quality, TRUE);
    if (picture->quality >= FULL_CHROMA_QUALITY)
        jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(jpeg, TRUE);
    uint8_t gray_row[PICTURE_MAX_SIDE];
    for (int y = 0; y < pixels->height; y++) {
        JSAMPROW row = gray ? gray_row_from(pixels, y, gray_row) : (JSAMPROW)pixels_row(pixels, y);
        jpeg_write_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_compress(jpeg);
}

int jpeg_file_compress(void (*compress)(j_compress_ptr jpeg, const void *context),
                       const void *context, struct bytes *out, struct error *err)
{
    struct jpeg_guard guard;
    struct jpeg_compress_struct jpeg = {.err = jpeg_guard_start(&guard, err)};
    struct destination destination = {{NULL, 0, offer_room, take_full_room, take_last_bytes}, out};
    if (setjmp(guard.failed)) {
        jpeg_destroy_compress(&jpeg);
        return error_set(err, FAULT_NO_MEMORY, "cannot make a JPEG: %s", err->text);
    }
    jpeg_create_compress(&jpeg);
    jpeg.dest = &destination.manager;
    compress(&jpeg, context);
    jpeg_destroy_compress(&jpeg);
    return 0;
}

int jpeg_file_write(const struct pixels *pixels, bool gray, int quality, struct bytes *out,
                    struct error *err)
{
    return jpeg_file_compress(compress_picture,
                              &(struct picture_to_compress){pixels, gray, quality}, out, err);
}
