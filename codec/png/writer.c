#include "codec/png/writer.h"

#include <isa-l/crc.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "codec/rules/deflate.h"

#define BANDS_PER_TILE (TILE_SIDE / PNG_BAND_ROWS)
#define CHUNK_FRAME_BYTES 12
#define FILE_FRAME_BYTES 128 /* all but the bands */

/* Each band is an IDAT chunk of its own, so its CRC can be kept with it. */
struct band {
    struct bytes kept;
    uint32_t crc;
};

struct png_writer {
    bool keeps_bands;
    int width, height; /* 0 while the bands are not all good */
    enum png_colours colours;
    struct deflated_band deflated[PNG_MAX_BANDS];
    struct band bands[PNG_MAX_BANDS];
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
        bytes_free(&writer->bands[band].kept);
    free(writer);
}

static void set_big_endian(uint8_t *at, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> (24 - 8 * i));
}

static uint32_t chunk_crc(const char *type, const uint8_t *data, size_t size)
{
    return crc32_gzip_refl(crc32_gzip_refl(0, (const uint8_t *)type, 4), data, size);
}

static void put_summed_chunk(struct bytes *out, const char *type, const uint8_t *data, size_t size,
                             uint32_t crc)
{
    uint8_t *at = out->data + out->size;
    set_big_endian(at, (uint32_t)size);
    memcpy(at + 4, type, 4);
    memcpy(at + 8, data, size);
    set_big_endian(at + 8 + size, crc);
    out->size += CHUNK_FRAME_BYTES + size;
}

static void put_chunk(struct bytes *out, const char *type, const uint8_t *data, size_t size)
{
    put_summed_chunk(out, type, data, size, chunk_crc(type, data, size));
}

static void put_head(struct bytes *out, const struct pixels *pixels, enum png_colours colours)
{
    static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
    static const uint8_t colour_types[] = {
        [PNG_COLOURS_RGB] = 2, [PNG_COLOURS_GRAY] = 0, [PNG_COLOURS_SEGMENTS] = 3};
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

static bool band_is_touched(const struct png_writer *writer, const struct tile_set *changed,
                            int band)
{
    return tile_set_any_in_row(changed, band / BANDS_PER_TILE) ||
           (band > 0 && writer->deflated[band].reads_row_above &&
            tile_set_any_in_row(changed, (band - 1) / BANDS_PER_TILE));
}

static int code_bands(struct png_writer *writer, struct engine *engine, const struct pixels *pixels,
                      enum png_samples samples, const struct tile_set *changed, struct error *err)
{
    uint8_t wanted[PNG_MAX_BANDS] = {0};
    int count = divide_up(pixels->height, PNG_BAND_ROWS);
    for (int band = 0; band < count; band++)
        wanted[band] = !changed || band_is_touched(writer, changed, band);
    int status = engine->ops->deflate_bands(engine, pixels, samples, wanted, writer->deflated, err);
    for (int i = 0; i < count && status == 0; i++) {
        struct deflated_band *deflated = &writer->deflated[i];
        struct band *band = &writer->bands[i];
        if (!wanted[i])
            continue;
        band->crc = chunk_crc("IDAT", deflated->data, deflated->size);
        if (!writer->keeps_bands)
            continue;
        band->kept.size = 0;
        status = bytes_append(&band->kept, deflated->data, deflated->size, err);
        deflated->data = band->kept.data;
    }
    return status;
}

int png_writer_write(struct png_writer *writer, struct engine *engine, const struct pixels *pixels,
                     enum png_colours colours, const struct tile_set *changed, struct bytes *out,
                     struct error *err)
{
    enum png_samples samples = colours == PNG_COLOURS_RGB ? PNG_SAMPLES_RGB : PNG_SAMPLES_BLUE;
    bool follows = writer->width == pixels->width && writer->height == pixels->height &&
                   writer->colours == colours;
    writer->width = 0;
    int status = code_bands(writer, engine, pixels, samples, follows ? changed : NULL, err);
    if (status < 0)
        return status;
    writer->width = pixels->width;
    writer->height = pixels->height;
    writer->colours = colours;

    int count = divide_up(pixels->height, PNG_BAND_ROWS);
    size_t size = FILE_FRAME_BYTES;
    for (int band = 0; band < count; band++)
        size += CHUNK_FRAME_BYTES + writer->deflated[band].size;
    status = bytes_reserve(out, size, err);
    if (status < 0)
        return status;
    put_head(out, pixels, colours);
    uLong adler = 1;
    for (int band = 0; band < count; band++) {
        const struct deflated_band *deflated = &writer->deflated[band];
        put_summed_chunk(out, "IDAT", deflated->data, deflated->size, writer->bands[band].crc);
        adler = adler32_combine(adler, deflated->adler,
                                (z_off_t)png_row_bytes(pixels->width, samples) *
                                    png_band_rows(band, pixels->height));
    }
    put_tail(out, (uint32_t)adler);
    return 0;
}

int png_write_once(struct engine *engine, const struct pixels *pixels, enum png_colours colours,
                   struct bytes *out, struct error *err)
{
    struct png_writer writer = {.keeps_bands = false};
    return png_writer_write(&writer, engine, pixels, colours, NULL, out, err);
}
