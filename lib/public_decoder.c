/* The decoder of tilecast.h is codec/decoder.h under its public name. */
#include "codec/decoder.h"
#include "lib/public_error.h"

int tilecast_decoder_new(struct tilecast_decoder **out, struct tilecast_error *error)
{
    struct error err;
    struct decoder *decoder;
    int status = decoder_new(&decoder, &err);
    *out = (struct tilecast_decoder *)decoder;
    return public_status(status, &err, error);
}

void tilecast_decoder_free(struct tilecast_decoder *decoder)
{
    decoder_free((struct decoder *)decoder);
}

int tilecast_decoder_feed(struct tilecast_decoder *decoder, const void *data, size_t size,
                          struct tilecast_error *error)
{
    struct error err;
    return public_status(decoder_feed((struct decoder *)decoder, data, size, &err), &err, error);
}

void tilecast_decoder_end(struct tilecast_decoder *decoder)
{
    decoder_end((struct decoder *)decoder);
}

int tilecast_decoder_next_event(struct tilecast_decoder *decoder, struct tilecast_event *out,
                                struct tilecast_error *error)
{
    struct error err;
    struct decoded decoded;
    do {
        int status = decoder_next((struct decoder *)decoder, &decoded, &err);
        if (status < 0 || decoded.kind == DECODED_NOTHING)
            return public_status(status, &err, error);
    } while (decoded.kind != DECODED_PICTURE && decoded.kind != DECODED_MARK &&
             decoded.kind != DECODED_LOSS);
    if (decoded.kind != DECODED_PICTURE) {
        *out = (struct tilecast_event){decoded.kind == DECODED_MARK ? TILECAST_EVENT_MARK
                                                                    : TILECAST_EVENT_LOSS,
                                       decoded.time_us, decoded.text};
        return 1;
    }
    const struct pixels *pixels = decoder_picture((struct decoder *)decoder);
    *out = (struct tilecast_event){TILECAST_EVENT_PICTURE, decoded.time_us};
    out->picture = (struct tilecast_picture){.data = pixels->data,
                                             .pitch_bytes = (size_t)pixels->pitch_bytes,
                                             .width = pixels->width,
                                             .height = pixels->height,
                                             .time_us = decoded.time_us};
    return 1;
}

int tilecast_decoder_next(struct tilecast_decoder *decoder, struct tilecast_picture *out,
                          struct tilecast_error *error)
{
    struct tilecast_event event = {0};
    int status;
    do
        status = tilecast_decoder_next_event(decoder, &event, error);
    while (status > 0 && event.kind != TILECAST_EVENT_PICTURE);
    if (status > 0)
        *out = event.picture;
    return status;
}

void tilecast_decoder_read_rgb(const struct tilecast_decoder *decoder, uint8_t *to)
{
    const struct pixels *pixels = decoder_picture((const struct decoder *)decoder);
    for (int y = 0; pixels && y < pixels->height; y++) {
        const uint32_t *row = pixels_row(pixels, y);
        for (const uint32_t *end = row + pixels->width; row < end; row++) {
            uint32_t pixel = *row;
            *to++ = (uint8_t)(pixel >> 16);
            *to++ = (uint8_t)(pixel >> 8);
            *to++ = (uint8_t)pixel;
        }
    }
}

bool tilecast_decoder_is_cut(const struct tilecast_decoder *decoder)
{
    const struct decoder *inner = (const struct decoder *)decoder;
    return decoder_is_cut(inner) || decoder_cut_joins(inner) > 0;
}
