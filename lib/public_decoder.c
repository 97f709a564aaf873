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

int tilecast_decoder_next(struct tilecast_decoder *decoder, struct tilecast_picture *out,
                          struct tilecast_error *error)
{
    struct error err;
    struct decoded decoded;
    do {
        int status = decoder_next((struct decoder *)decoder, &decoded, &err);
        if (status < 0 || decoded.kind == DECODED_NOTHING)
            return public_status(status, &err, error);
    } while (decoded.kind != DECODED_PICTURE);
    const struct pixels *pixels = decoder_picture((struct decoder *)decoder);
    *out = (struct tilecast_picture){.data = pixels->data,
                                     .pitch_bytes = (size_t)pixels->pitch_bytes,
                                     .width = pixels->width,
                                     .height = pixels->height,
                                     .time_us = decoded.time_us};
    return 1;
}

bool tilecast_decoder_is_cut(const struct tilecast_decoder *decoder)
{
    const struct decoder *inner = (const struct decoder *)decoder;
    return decoder_is_cut(inner) || decoder_cut_joins(inner) > 0;
}
