/* The encoder of tilecast.h. */
#include <stdlib.h>

#include "codec/message.h"
#include "codec/png_writer.h"
#include "lib/engine_choice.h"
#include "lib/public_error.h"

_Static_assert(TILECAST_MAX_IN_FLIGHT <= CODER_MAX_IN_FLIGHT, "a coder holds them all");

struct in_flight {
    int64_t time_us;
    bool key;
    struct pixels copy; /* for a PNG, which is coded when it is collected */
};

struct tilecast_encoder {
    struct tilecast_settings settings;
    struct engine *engine;
    struct error fallback; /* why it is not CUDA */
    struct coder *coder;   /* NULL for PNG */
    struct pixels scaled;
    struct in_flight pictures[TILECAST_MAX_IN_FLIGHT];
    int oldest, waiting;
    bool started;
};

const char *tilecast_version(void)
{
    return TILECAST_VERSION;
}

static int check_settings(const struct tilecast_settings *settings, struct error *err)
{
    if (!reserved_is_zero(settings->reserved))
        return error_set(err, FAULT_INVALID, "the settings' reserved fields are not zero");
    if ((unsigned)settings->output > TILECAST_OUTPUT_PNG)
        return error_set(err, FAULT_INVALID, "output %d is no tilecast_output", settings->output);
    if ((unsigned)settings->engine > TILECAST_ENGINE_CPU)
        return error_set(err, FAULT_INVALID, "engine %d is no tilecast_engine", settings->engine);
    if (settings->threads < 0)
        return error_set(err, FAULT_INVALID, "threads is %d, expected 0 or more",
                         settings->threads);
    return pixels_check_size(settings->width, settings->height, err);
}

static int new_picture(struct tilecast_encoder *encoder, struct pixels *out, struct error *err)
{
    return encoder->engine->ops->picture_new(encoder->engine, out, encoder->settings.width,
                                             encoder->settings.height, err);
}

static int start(struct tilecast_encoder *encoder, struct error *err)
{
    static const enum engine_choice choices[] = {[TILECAST_ENGINE_AUTO] = ENGINE_AUTO,
                                                 [TILECAST_ENGINE_CUDA] = ENGINE_CUDA,
                                                 [TILECAST_ENGINE_CPU] = ENGINE_CPU};
    const struct tilecast_settings *settings = &encoder->settings;
    int status = check_settings(settings, err);
    if (status == 0)
        status = engine_open(&encoder->engine, choices[settings->engine], settings->gpu,
                             settings->threads, &encoder->fallback, err);
    if (status == 0 && settings->output == TILECAST_OUTPUT_STREAM)
        return encoder->engine->ops->coder_new(encoder->engine, &encoder->coder, settings->width,
                                               settings->height, TILECAST_MAX_IN_FLIGHT, err);
    for (int i = 0; i < TILECAST_MAX_IN_FLIGHT && status == 0; i++)
        status = new_picture(encoder, &encoder->pictures[i].copy, err);
    return status;
}

int tilecast_encoder_new(struct tilecast_encoder **out, const struct tilecast_settings *settings,
                         struct tilecast_error *error)
{
    struct error err;
    *out = calloc(1, sizeof **out);
    if (!*out)
        return public_status(error_no_memory(&err), &err, error);
    (*out)->settings = *settings;
    int status = start(*out, &err);
    if (status < 0) {
        tilecast_encoder_free(*out);
        *out = NULL;
    }
    return public_status(status, &err, error);
}

void tilecast_encoder_free(struct tilecast_encoder *encoder)
{
    if (encoder && encoder->engine) {
        struct engine *engine = encoder->engine;
        engine->ops->coder_free(encoder->coder);
        engine->ops->picture_free(engine, &encoder->scaled);
        for (int i = 0; i < TILECAST_MAX_IN_FLIGHT; i++)
            engine->ops->picture_free(engine, &encoder->pictures[i].copy);
        engine_close(engine);
    }
    free(encoder);
}

const char *tilecast_encoder_engine(const struct tilecast_encoder *encoder)
{
    return encoder->engine->name;
}

static int describe(const struct tilecast_picture *picture, struct pixels *out, struct error *err)
{
    int status = pixels_check_size(picture->width, picture->height, err);
    if (status < 0)
        return status;
    size_t row_bytes = (size_t)4 * (size_t)picture->width;
    size_t pitch_bytes = picture->pitch_bytes ? picture->pitch_bytes : row_bytes;
    if (!picture->data || (uintptr_t)picture->data % 4)
        return error_set(err, FAULT_INVALID,
                         "the picture's data is NULL or not aligned to 4 bytes");
    if (pitch_bytes < row_bytes || pitch_bytes % 4 || pitch_bytes > INT32_MAX)
        return error_set(err, FAULT_INVALID,
                         "pitch_bytes is %zu, expected a multiple of 4 from %zu to 2^31",
                         pitch_bytes, row_bytes);
    if (!reserved_is_zero(picture->reserved))
        return error_set(err, FAULT_INVALID, "the picture's reserved fields are not zero");
    if ((unsigned)picture->format > TILECAST_RGBA)
        return error_set(err, FAULT_INVALID, "format %d is no tilecast_format", picture->format);
    if (picture->time_us < 0 || picture->time_us >= VARINT_LIMIT)
        return error_set(err, FAULT_INVALID, "time_us must be from 0 to under 2^53");
    struct pixels pixels = {.data = (uint8_t *)picture->data,
                            .pitch_bytes = (ptrdiff_t)pitch_bytes,
                            .width = picture->width,
                            .height = picture->height,
                            .order = picture->format == TILECAST_RGBA ? PIXELS_RGBX : PIXELS_BGRX,
                            .on_device = picture->on_device};
    *out = picture->bottom_up ? pixels_flipped(&pixels) : pixels;
    return 0;
}

static int take_in(struct tilecast_encoder *encoder, struct pixels pixels,
                   const struct in_flight *slot, struct error *err)
{
    struct engine *engine = encoder->engine;
    if (!encoder->coder)
        return engine->ops->draw(engine, &(struct drawing){.to = slot->copy, .from = pixels}, err);
    if (pixels.width != encoder->settings.width || pixels.height != encoder->settings.height) {
        int status = encoder->scaled.data ? 0 : new_picture(encoder, &encoder->scaled, err);
        if (status == 0)
            status = engine->ops->draw(
                engine, &(struct drawing){.to = encoder->scaled, .from = pixels}, err);
        if (status < 0)
            return status;
        pixels = encoder->scaled;
    }
    struct coder_input input = {.pixels = pixels, .key = slot->key};
    return engine->ops->coder_submit(encoder->coder, &input, err);
}

static int submit(struct tilecast_encoder *encoder, const struct tilecast_picture *picture,
                  struct error *err)
{
    struct engine *engine = encoder->engine;
    if (encoder->waiting == TILECAST_MAX_IN_FLIGHT)
        return error_set(err, FAULT_RETRY, "%d pictures are in flight: collect one first",
                         encoder->waiting);
    if (picture->on_device && !engine->ops->borrow)
        return error_set(
            err, FAULT_INVALID, "the picture is on a GPU, but the encoder is on the CPU: %s",
            encoder->fallback.text[0] ? encoder->fallback.text : "its settings say so");
    struct in_flight *slot =
        &encoder->pictures[(encoder->oldest + encoder->waiting) % TILECAST_MAX_IN_FLIGHT];
    slot->time_us = picture->time_us;
    slot->key = picture->key || !encoder->started;
    struct pixels pixels = {0};
    int status = describe(picture, &pixels, err);
    if (status == 0 && picture->on_device)
        status = engine->ops->borrow(engine, pixels.data,
                                     pixels_row(&pixels, pixels.height - 1) + pixels.width - 1,
                                     picture->cuda_stream, err);
    if (status == 0)
        status = take_in(encoder, pixels, slot, err);
    if (status < 0)
        return status;
    encoder->waiting++;
    encoder->started = true;
    return picture->on_device ? engine->ops->give_back(engine, picture->cuda_stream, err) : 0;
}

int tilecast_encoder_submit(struct tilecast_encoder *encoder,
                            const struct tilecast_picture *picture, struct tilecast_error *error)
{
    struct error err;
    return public_status(submit(encoder, picture, &err), &err, error);
}

static int collect_png(struct tilecast_encoder *encoder, const struct in_flight *slot,
                       struct tilecast_bytes *out, struct error *err)
{
    struct bytes png;
    int status = png_lend(encoder->engine, &slot->copy, 1, PNG_COLOURS_RGB, &png, err);
    if (status == 0)
        *out = (struct tilecast_bytes){png.data, png.size};
    return status;
}

static int collect_message(struct tilecast_encoder *encoder, const struct in_flight *slot,
                           struct tilecast_bytes *out, struct error *err)
{
    struct coded_tiles tiles;
    int status = encoder->engine->ops->coder_collect(encoder->coder, &tiles, err);
    if (status < 0)
        return status;
    int width = encoder->settings.width, height = encoder->settings.height;
    struct message message =
        slot->key ? message_after_signature(message_key(&tiles, slot->time_us, width, height))
                  : message_update(&tiles, slot->time_us);
    *out = (struct tilecast_bytes){message.data, message.size};
    return 0;
}

static int collect(struct tilecast_encoder *encoder, struct tilecast_bytes *out, struct error *err)
{
    if (encoder->waiting == 0)
        return error_set(err, FAULT_RETRY, "no picture is in flight: submit one first");
    const struct in_flight *slot = &encoder->pictures[encoder->oldest];
    int status = encoder->coder ? collect_message(encoder, slot, out, err)
                                : collect_png(encoder, slot, out, err);
    if (status == FAULT_NO_MEMORY) /* the picture is still there for another try */
        return status;
    encoder->oldest = (encoder->oldest + 1) % TILECAST_MAX_IN_FLIGHT;
    encoder->waiting--;
    return status;
}

int tilecast_encoder_collect(struct tilecast_encoder *encoder, struct tilecast_bytes *out,
                             struct tilecast_error *error)
{
    struct error err;
    *out = (struct tilecast_bytes){0};
    return public_status(collect(encoder, out, &err), &err, error);
}
