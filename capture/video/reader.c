#include "capture/video/reader.h"

#include <stdlib.h>
#include <string.h>

static const struct video_format *const formats[] = {&raw_format, &image_format, &y4m_format,
                                                     &mjpeg_format, &stream_format};

static const struct video_format *find_format(const char *spec)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        size_t length = strlen(formats[i]->kind);
        if (strncmp(spec, formats[i]->kind, length) == 0 && spec[length] == ':')
            return formats[i];
    }
    return NULL;
}

static int start(struct reader *reader, const char *spec, struct error *err)
{
    const char *path = strchr(spec, ':') + 1;
    int status = reader->format->start ? reader->format->start(reader, &path, err) : 0;
    if (status < 0)
        return status;
    if (!*path)
        return error_set(err, FAULT_INVALID, "the source \"%s\" names no file; - is standard input",
                         spec);
    return input_open(&reader->input, path, err);
}

int reader_open(struct reader **out, const struct source_options *options, struct error *err)
{
    const struct video_format *format = find_format(options->spec);
    if (!format)
        return error_set(err, FAULT_INVALID,
                         "the source \"%s\" is none of auto, x11, wayland, portal, raw:WxH:FILE, "
                         "image:FILE, y4m:FILE, "
                         "mjpeg:FILE and stream:FILE",
                         options->spec);
    struct reader *reader = calloc(1, format->reader_bytes);
    if (!reader)
        return error_no_memory(err);
    *reader = (struct reader){.format = format,
                              .input.fd = -1,
                              .frames.accelerator = &options->accelerator,
                              .fps = options->fps};
    int status = start(reader, options->spec, err);
    if (status < 0)
        reader_close(reader);
    else
        *out = reader;
    return status;
}

void reader_close(struct reader *reader)
{
    if (!reader)
        return;
    if (reader->format->finish)
        reader->format->finish(reader);
    frame_pair_free(&reader->frames);
    input_close(&reader->input);
    free(reader);
}

const struct video_format *reader_better_format(const struct reader *reader)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *signature = formats[i]->signature;
        if (signature && formats[i] != reader->format &&
            memcmp(reader->input.opening, signature, strlen(signature)) == 0)
            return formats[i];
    }
    return NULL;
}
