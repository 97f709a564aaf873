/* Any bytes must give the same outcome whole as in pieces, but for joins: a piece may end just
 * where a cut message would have, and make it look whole. */
#include <stdlib.h>
#include <string.h>

#include "codec/decoder.h"
#include "codec/step_picture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static uint64_t last_pixel_of(const struct decoded *message)
{
    static struct engine *engine;
    struct error err;
    if (!engine && engine_open_cpu(&engine, CPU_BEST, 1, &err) < 0)
        abort();
    struct step_picture head;
    struct pixels picture;
    /* A few bytes can ask for the largest picture, which would only slow the search. */
    if (step_picture_read(&head, message->data, message->size, message->exact, &err) < 0 ||
        head.width * head.height + head.canvas_width * head.canvas_height > 1 << 16 ||
        step_picture_draw(&head, message->exact, engine, &picture, &err) < 0)
        return 0;
    uint32_t pixel = pixels_row(&picture, picture.height - 1)[picture.width - 1];
    pixels_free(&picture);
    return pixel;
}

static uint64_t outcome_of(const uint8_t *data, size_t size, size_t piece_bytes, bool *joined)
{
    struct decoder *decoder;
    struct error err;
    if (decoder_new(&decoder, &err) < 0)
        abort();
    decoder_give_steps(decoder);
    uint64_t outcome = 0;
    int status = 0;
    for (size_t at = 0; at < size && status == 0; at += piece_bytes) {
        bool last = size - at <= piece_bytes;
        status = decoder_feed(decoder, data + at, last ? size - at : piece_bytes, &err);
        if (last)
            decoder_end(decoder);
        for (struct decoded decoded = {.kind = DECODED_PICTURE}; status == 0 && decoded.kind;) {
            status = decoder_next(decoder, &decoded, &err);
            outcome += decoded.kind + (uint64_t)decoded.time_us + decoded.size;
            if (decoded.kind == DECODED_STEP_PICTURE)
                outcome += last_pixel_of(&decoded);
        }
    }
    const struct pixels *picture = decoder_picture(decoder);
    for (int y = 0; picture && y < picture->height; y++)
        outcome = outcome * 31 + pixels_row(picture, y)[y % picture->width];
    *joined |= decoder_cut_joins(decoder) > 0;
    decoder_free(decoder);
    return outcome * 2 + (status < 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A signature in the clear may be a gzip's own, or begin what follows a cut one. */
    bool joined = size > 0 && *data != 0x89 && memmem(data, size, "\x89\x04TCS", 5);
    uint64_t whole = outcome_of(data, size, size, &joined);
    if (whole != outcome_of(data, size, 1 + size % 13, &joined) && !joined)
        abort();
    return 0;
}
