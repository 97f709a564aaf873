#include "codec/png_writer.h"

#include <isa-l/crc.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "codec/rules/deflate.h"

#define BANDS_PER_TILE (TILE_SIDE / PNG_BAND_ROWS)
#define CHUNK_HEAD_BYTES 8
#define DEVICE_BATCH_PIXELS (1 << 20) /* a GPU needs 14 bytes of room for each */
/* What put_head writes, with no palette. */
#define HEAD_BYTES (8 + PNG_CHUNK_FRAME_BYTES + 13 + PNG_CHUNK_FRAME_BYTES + 2)

/* Each band is an IDAT chunk of its own, so its CRC can be kept with it. */
struct png_writer {
    bool keeps_bands;
    int width, height; /* 0 while the bands are not all good */
    enum png_colours colours;
    struct deflated_band deflated[PNG_MAX_BANDS];
    struct bytes kept[PNG_MAX_BANDS];
};

int png_writer_new(struct png_writer **out, struct error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return error_no_memory(err);
    (*out)->keeps_bands = true;
    return 0;
}

void png_writer_free(struct png_writer *writer)
{
    for (int band = 0; writer && band < PNG_MAX_BANDS; band++)
        bytes_free(&writer->kept[band]);
    free(writer);
}

static void set_big_endian(uint8_t *at, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> (24 - 8 * i));
}

static void put_summed_chunk(struct bytes *out, const char *type, const uint8_t *data, size_t size,
                             uint32_t crc)
{
    uint8_t *at = out->data + out->size;
    set_big_endian(at, (uint32_t)size);
    memcpy(at + 4, type, 4);
    if (at + CHUNK_HEAD_BYTES != data)
        memcpy(at + CHUNK_HEAD_BYTES, data, size);
    set_big_endian(at + CHUNK_HEAD_BYTES + size, crc);
    out->size += PNG_CHUNK_FRAME_BYTES + size;
}

static void put_chunk(struct bytes *out, const char *type, const uint8_t *data, size_t size)
{
    uint32_t crc = crc32_gzip_refl(crc32_gzip_refl(0, (const uint8_t *)type, 4), data, size);
    put_summed_chunk(out, type, data, size, crc);
}

static void put_head(struct bytes *out, const struct pixels *pixels, enum png_colours colours)
{
    static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
    static const uint8_t colour_types[] = {[PNG_COLOURS_RGB] = 2,
                                           [PNG_COLOURS_RGBA] = 6,
                                           [PNG_COLOURS_GRAY] = 0,
                                           [PNG_COLOURS_SEGMENTS] = 3};
    static const uint8_t palette[SEGMENT_COUNT][3] = {[SEGMENT_DARK] = {0x00, 0x00, 0x00},
                                                      [SEGMENT_NEUTRAL] = {0xc0, 0xc0, 0xc0},
                                                      [SEGMENT_COOL] = {0x00, 0x70, 0xff},
                                                      [SEGMENT_WARM] = {0xff, 0x80, 0x00}};
    static const uint8_t zlib_header[] = {0x78, 0x01};

    memcpy(out->data + out->size, signature, sizeof signature);
    out->size += sizeof signature;
    uint8_t header[13] = {[8] = 8, [9] = colour_types[colours]};
    set_big_endian(header, (uint32_t)pixels->width);
    set_big_endian(header + 4, (uint32_t)pixels->height);
    put_chunk(out, "IHDR", header, sizeof header);
    if (colours == PNG_COLOURS_SEGMENTS)
        put_chunk(out, "PLTE", (const uint8_t *)palette, sizeof palette);
    put_chunk(out, "IDAT", zlib_header, sizeof zlib_header);
}

static void put_tail(struct bytes *out, uint32_t adler)
{
    uint8_t end[6] = {3, 0}; /* an empty, final block */
    set_big_endian(end + 2, adler);
    put_chunk(out, "IDAT", end, sizeof end);
    put_chunk(out, "IEND", end, 0);
}

static enum png_samples samples_of(enum png_colours colours)
{
    return colours == PNG_COLOURS_RGB    ? PNG_SAMPLES_RGB
           : colours == PNG_COLOURS_RGBA ? PNG_SAMPLES_RGBA
                                         : PNG_SAMPLES_BLUE;
}

static bool band_is_touched(const struct png_writer *writer, const struct tile_set *changed,
                            int band)
{
    return tile_set_any_in_row(changed, band / BANDS_PER_TILE) ||
           (band > 0 && writer->deflated[band].reads_row_above &&
            tile_set_any_in_row(changed, (band - 1) / BANDS_PER_TILE));
}

static int code_batch(struct png_writer *writer, struct engine *engine,
                      const struct deflate_request *request, struct error *err)
{
    int status = engine->ops->deflate_bands(engine, request, writer->deflated, err);
    int count = png_band_count(request->pixels.height);
    for (int i = 0; i < count && status == 0 && writer->keeps_bands; i++) {
        struct deflated_band *deflated = &writer->deflated[i];
        if (!request->wanted[i])
            continue;
        writer->kept[i].size = 0;
        status = bytes_append(&writer->kept[i], deflated->data, deflated->size, err);
        deflated->data = writer->kept[i].data;
    }
    return status;
}

static int code_bands(struct png_writer *writer, struct engine *engine, const struct pixels *pixels,
                      enum png_samples samples, const struct tile_set *changed, struct error *err)
{
    int count = png_band_count(pixels->height), status = 0;
    int most = writer->keeps_bands && pixels->on_device
                   ? DEVICE_BATCH_PIXELS / (PNG_BAND_ROWS * pixels->width)
                   : count;
    for (int band = 0; band < count && status == 0;) {
        uint8_t wanted[PNG_MAX_BANDS] = {0};
        for (int taken = 0; band < count && taken < most; band++)
            taken += wanted[band] = !changed || band_is_touched(writer, changed, band);
        status =
            code_batch(writer, engine, &(struct deflate_request){*pixels, 1, samples, wanted}, err);
    }
    return status;
}

static void put_file(struct bytes *out, const struct deflated_band *bands,
                     const struct pixels *pixels, enum png_colours colours)
{
    put_head(out, pixels, colours);
    uLong adler = 1;
    for (int band = 0; band < png_band_count(pixels->height); band++) {
        put_summed_chunk(out, "IDAT", bands[band].data, bands[band].size, bands[band].crc);
        adler = adler32_combine(adler, bands[band].adler,
                                (z_off_t)png_row_bytes(pixels->width, samples_of(colours)) *
                                    png_band_rows(band, pixels->height));
    }
    put_tail(out, (uint32_t)adler);
}

int png_writer_write(struct png_writer *writer, struct engine *engine, const struct pixels *pixels,
                     enum png_colours colours, const struct tile_set *changed, struct bytes *out,
                     struct error *err)
{
    bool follows = writer->width == pixels->width && writer->height == pixels->height &&
                   writer->colours == colours;
    writer->width = 0;
    int status =
        code_bands(writer, engine, pixels, samples_of(colours), follows ? changed : NULL, err);
    if (status < 0)
        return status;
    writer->width = pixels->width;
    writer->height = pixels->height;
    writer->colours = colours;

    size_t size = PNG_FILE_FRAME_BYTES;
    for (int band = 0; band < png_band_count(pixels->height); band++)
        size += PNG_CHUNK_FRAME_BYTES + writer->deflated[band].size;
    status = bytes_reserve(out, size, err);
    if (status == 0)
        put_file(out, writer->deflated, pixels, colours);
    return status;
}

int png_write_once(struct engine *engine, const struct pixels *pixels, enum png_colours colours,
                   struct bytes *out, struct error *err)
{
    struct png_writer writer = {.keeps_bands = false};
    return png_writer_write(&writer, engine, pixels, colours, NULL, out, err);
}

int png_lend(struct engine *engine, const struct pixels *first, int count, enum png_colours colours,
             struct bytes *lent, struct error *err)
{
    struct deflated_band all[PNG_MAX_BANDS];
    struct deflate_request request = {*first, count, samples_of(colours)};
    int status = engine->ops->deflate_bands(engine, &request, all, err);
    for (int i = 0; i < count && status == 0; i++) {
        const struct deflated_band *bands = &all[i * png_band_count(first->height)];
        lent[i] = (struct bytes){.data = bands->data - CHUNK_HEAD_BYTES - HEAD_BYTES};
        put_file(&lent[i], bands, first, colours);
    }
    return status;
}
