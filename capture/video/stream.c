/* stream:FILE, our own format. */

#include "capture/video/reader.h"
#include "codec/decoder.h"

struct stream_reader {
    struct video_reader reader;
    struct decoder *decoder;
    struct bytes piece;
    bool ended;
    int64_t stamped_us; /* the time that the last picture or heartbeat bore */
};

static int stream_start(struct video_reader *reader, const char **path, struct error *err)
{
    (void)path;
    error_describe(&reader->why_skipped, "each recording in it is cut short");
    struct decoder **decoder = &((struct stream_reader *)reader)->decoder;
    int status = decoder_new(decoder, err);
    if (status == 0)
        decoder_give_steps(*decoder);
    return status;
}

/* Play starts at the first picture's time. */
static void advance_time(struct stream_reader *stream, int64_t stamped_us)
{
    struct video_reader *reader = &stream->reader;
    if (!reader->pixels.data)
        reader->time_us = stamped_us;
    else if (reader->time_us < INT64_MAX / 2)
        reader->time_us += format_time_between(stream->stamped_us, stamped_us);
    stream->stamped_us = stamped_us;
}

static void pass_on(const struct stream_reader *stream, struct decoded annotation)
{
    const struct video_reader *reader = &stream->reader;
    if (annotation.kind == DECODED_LOSS)
        log_to(reader->log, "warning: %s: %s", reader->input.name, annotation.text);
    int64_t gap_us = format_time_between(stream->stamped_us, annotation.time_us);
    if (annotation.kind == DECODED_STEP) /* it has the time of its start */
        gap_us -= format_time_between(annotation.time_us, stream->stamped_us);
    annotation.time_us = reader->time_us + gap_us;
    if (reader->listener.hear)
        reader->listener.hear(reader->listener.context, &annotation);
}

/* Returns like input_file_append. */
static int feed(struct stream_reader *stream, struct error *err)
{
    if (stream->ended) {
        stream->reader.cut_short = decoder_is_cut(stream->decoder);
        return 0;
    }
    stream->piece.size = 0;
    int status = input_file_append(&stream->reader.input, &stream->piece, err);
    stream->ended = status == 0;
    if (stream->ended)
        decoder_end(stream->decoder);
    if (status > 0)
        status = decoder_feed(stream->decoder, stream->piece.data, stream->piece.size, err);
    return status < 0 ? status : 1;
}

static int stream_read(struct video_reader *reader, struct error *err)
{
    struct stream_reader *stream = (struct stream_reader *)reader;
    for (;;) {
        struct decoded decoded;
        int status = decoder_next(stream->decoder, &decoded, err);
        reader->skipped_frames = decoder_cut_joins(stream->decoder);
        if (status < 0)
            return status;
        if (decoded.kind == DECODED_PICTURE || decoded.kind == DECODED_HEARTBEAT)
            advance_time(stream, decoded.time_us);
        else if (decoded.kind != DECODED_NOTHING)
            pass_on(stream, decoded);
        if (decoded.kind == DECODED_PICTURE) {
            reader->changed = decoded.changed;
            return 1;
        }
        if (decoded.kind == DECODED_NOTHING) {
            status = feed(stream, err);
            if (status <= 0)
                return status;
        }
    }
}

/* The decoder's own picture is a frame ahead, so the one that is shown is a copy. */
static int stream_show(struct video_reader *reader, struct error *err)
{
    const struct pixels *decoded = decoder_picture(((struct stream_reader *)reader)->decoder);
    if (!pixels_same_size(decoded, &reader->pixels)) {
        struct pixels resized;
        int status = pixels_allocate(&resized, decoded->width, decoded->height, err);
        if (status < 0)
            return status;
        pixels_free(&reader->pixels);
        reader->pixels = resized;
        reader->changed = NULL;
    }
    for (int i = 0; i < tiles_across(decoded->width) * tiles_across(decoded->height); i++)
        if (!reader->changed || reader->changed->marks[i])
            pixels_copy(&reader->pixels, decoded, tile_rect(i, decoded->width, decoded->height));
    return 1;
}

static void stream_finish(struct video_reader *reader)
{
    struct stream_reader *stream = (struct stream_reader *)reader;
    if (stream->decoder)
        decoder_free(stream->decoder);
    bytes_free(&stream->piece);
    pixels_free(&reader->pixels);
}

const struct video_format stream_format = {
    .kind = "stream",
    .signature = "\x89\x04TC",
    .method = "read",
    .reader_bytes = sizeof(struct stream_reader),
    .has_timestamps = true,
    .start = stream_start,
    .read = stream_read,
    .show = stream_show,
    .finish = stream_finish,
};
