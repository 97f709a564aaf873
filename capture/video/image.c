/* image:FILE, one PNG. */

#include "capture/video/reader.h"
#include "codec/files/picture_files.h"

/* The largest picture at 16 bits a channel, stored with no compression, and some room for more. */
#define MAX_FILE_BYTES ((size_t)PICTURE_MAX_PIXELS * 9)

struct image_reader {
    struct video_reader reader;
    struct bytes file;
};

static int image_read(struct video_reader *reader, struct error *err)
{
    struct bytes *file = &((struct image_reader *)reader)->file;
    if (reader->frame_index > 0)
        return 0;
    int status;
    while ((status = input_file_append(&reader->input, file, err)) > 0) {
        if (file->size > MAX_FILE_BYTES)
            return error_set(err, FAULT_TOO_LARGE, "it is too large: the limit is %zu bytes",
                             MAX_FILE_BYTES);
        if (file->size >= PNG_FILE_SIGNATURE_BYTES && !png_file_is_signed(file->data, file->size))
            break; /* it is no PNG, and may never end */
    }
    return status < 0 ? status : file->size > 0;
}

static int image_show(struct video_reader *reader, struct error *err)
{
    struct bytes *file = &((struct image_reader *)reader)->file;
    int status = png_file_read(file->data, file->size, &reader->pixels, err);
    bytes_free(file);
    return status < 0 ? status : 1;
}

static void image_finish(struct video_reader *reader)
{
    bytes_free(&((struct image_reader *)reader)->file);
    pixels_free(&reader->pixels);
}

const struct video_format image_format = {
    .kind = "image",
    .signature = "\x89PNG",
    .method = "libpng",
    .reader_bytes = sizeof(struct image_reader),
    .read = image_read,
    .show = image_show,
    .finish = image_finish,
};
