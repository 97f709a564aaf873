#include "tests/unit/decoding.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "codec/decoder.h"
#include "codec/gzip.h"

static uint32_t crc_of_rgb(const struct pixels *picture)
{
    uLong crc = 0;
    for (int at = 0; at < picture->width * picture->height; at++) {
        uint32_t pixel = pixel_at(picture, at % picture->width, at / picture->width);
        uint8_t rgb[] = {(uint8_t)(pixel >> 16), (uint8_t)(pixel >> 8), (uint8_t)pixel};
        crc = crc32(crc, rgb, 3);
    }
    return (uint32_t)crc;
}

static void take_pictures(struct decoder *decoder, struct outcome *outcome, uint32_t *last_crc)
{
    struct decoded decoded;
    while ((outcome->status = decoder_next(decoder, &decoded, &last_error)) == 0 && decoded.kind) {
        if (decoded.kind != DECODED_PICTURE)
            continue;
        const struct pixels *picture = decoder_picture(decoder);
        size_t used = strlen(outcome->pictures);
        *last_crc = crc_of_rgb(picture);
        snprintf(outcome->pictures + used, sizeof outcome->pictures - used,
                 "%" PRId64 " %d %d %08x\n", decoded.time_us, picture->width, picture->height,
                 *last_crc);
    }
}

struct outcome outcome_of(const uint8_t *data, size_t size, size_t piece_bytes)
{
    struct outcome outcome = {0};
    struct decoder *decoder;
    uint32_t last_crc = 0;
    OK(decoder_new(&decoder, &last_error));
    for (size_t at = 0; at < size; at += piece_bytes) {
        OK(decoder_feed(decoder, data + at, size - at < piece_bytes ? size - at : piece_bytes,
                        &last_error));
        take_pictures(decoder, &outcome, &last_crc);
    }
    decoder_end(decoder);
    take_pictures(decoder, &outcome, &last_crc);
    if (decoder_picture(decoder)) /* even after an error */
        assert_int_equal(crc_of_rgb(decoder_picture(decoder)), last_crc);
    outcome.cut = decoder_is_cut(decoder);
    outcome.cut_joins = decoder_cut_joins(decoder);
    decoder_free(decoder);
    return outcome;
}

void append_gzipped(struct bytes *out, const uint8_t *data, size_t size)
{
    struct message halves[] = {{data, size / 2, 0}, {data + size / 2, size - size / 2, size / 4}};
    struct gzip_sum sum = {0};
    struct gzipper *gzipper;
    uint8_t trailer[GZIP_TRAILER_BYTES];
    OK(gzipper_new(&gzipper, &last_error));
    OK(bytes_append(out, gzip_header, sizeof gzip_header, &last_error));
    for (int i = 0; i < 2; i++) {
        OK(gzip_message(gzipper, halves[i], out, &last_error));
        sum = gzip_sum_join(sum, gzip_sum_of(halves[i]));
    }
    gzip_trailer(sum, trailer);
    OK(bytes_append(out, trailer, sizeof trailer, &last_error));
    gzipper_free(gzipper);
}
