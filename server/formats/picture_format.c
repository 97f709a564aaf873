#include "server/formats/picture_format.h"

#include <stdio.h>

#include "codec/files/picture_files.h"
#include "codec/png_writer.h"
#include "server/formats/file_type.h"

int picture_format_choose(struct picture_format *out, const char *path,
                          const struct settings *settings, struct error *err)
{
    *out = (struct picture_format){PICTURE_PNG, settings->quality, settings->view.shape.gray};
    enum file_type type = file_type_of(path);
    if (type == FILE_TYPE_JPEG)
        out->kind = PICTURE_JPEG;
    else if (type == FILE_TYPE_PPM)
        out->kind = PICTURE_PPM;
    else if (type != FILE_TYPE_NONE && type != FILE_TYPE_PNG)
        return error_set(err, FAULT_INVALID,
                         "cannot write .%s files: name a .png, .jpg or .ppm, or pipe -o - into "
                         "ffmpeg",
                         file_type_extension(path));
    else if (settings->compression == COMPRESSION_BEST)
        out->kind = PICTURE_BEST_PNG;
    return 0;
}

static int write_ppm(const struct pixels *picture, struct bytes *file, struct error *err)
{
    char head[32];
    int length = snprintf(head, sizeof head, "P6\n%d %d\n255\n", picture->width, picture->height);
    size_t body_bytes = 3 * (size_t)picture->width * (size_t)picture->height;
    if (bytes_append(file, head, (size_t)length, err) < 0 ||
        bytes_reserve(file, body_bytes, err) < 0)
        return FAULT_NO_MEMORY;
    uint8_t *rgb = file->data + file->size;
    for (int y = 0; y < picture->height; y++) {
        const uint32_t *row = pixels_row(picture, y);
        for (const uint32_t *end = row + picture->width; row < end; rgb += 3) {
            uint32_t pixel = *row++;
            rgb[0] = (uint8_t)(pixel >> 16);
            rgb[1] = (uint8_t)(pixel >> 8);
            rgb[2] = (uint8_t)pixel;
        }
    }
    file->size += body_bytes;
    return 0;
}

int picture_format_write(const struct picture_format *format, struct engine *engine,
                         const struct pixels *picture, struct bytes *file, struct error *err)
{
    file->size = 0;
    switch (format->kind) {
    case PICTURE_BEST_PNG:
        return png_file_write_best(picture, format->gray, file, err);
    case PICTURE_JPEG:
        return jpeg_file_write(picture, format->gray, format->quality, file, err);
    case PICTURE_PPM:
        return write_ppm(picture, file, err);
    case PICTURE_PNG:
        break;
    }
    return png_write_once(engine, picture, format->gray ? PNG_COLOURS_GRAY : PNG_COLOURS_RGB, file,
                          err);
}
