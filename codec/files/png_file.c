#include "codec/files/picture_files.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

#include "codec/files/gray_row.h"

struct unread {
    const uint8_t *data;
    size_t size;
};

enum reading {
    READ_SIZE,
    READ_COLOUR,
    READ_ALPHA_TOO,
};

static void fail(png_structp png, const char *message)
{
    error_describe(png_get_error_ptr(png), "%s", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, png_bytep to, size_t size)
{
    struct unread *unread = png_get_io_ptr(png);
    if (size > unread->size)
        png_error(png, "the file is cut short");
    memcpy(to, unread->data, size);
    unread->data += size;
    unread->size -= size;
}

/* Samples are taken as stored, whatever gamma or profile the file names. */
static void read_rows(png_structp png, png_infop info, bool alpha, const struct pixels *out)
{
    png_set_expand(png);
    png_set_scale_16(png);
    if (!alpha)
        png_set_strip_alpha(png);
    png_set_gray_to_rgb(png);
    png_set_bgr(png);
    png_set_filler(png, alpha ? UINT16_MAX : 0, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < out->height; y++)
            png_read_row(png, (png_bytep)pixels_row(out, y), NULL);
    png_read_end(png, NULL);
}

static int read_guarded(png_structp png, png_infop info, enum reading reading, struct pixels *out,
                        struct error *err)
{
    if (setjmp(png_jmpbuf(png))) {
        pixels_free(out);
        return error_set(err, FAULT_CORRUPT, "not a valid PNG: %s", err->text);
    }
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours make a better message */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    out->width = (int)png_get_image_width(png, info);
    out->height = (int)png_get_image_height(png, info);
    if (reading == READ_SIZE)
        return 0;
    int status = pixels_allocate(out, out->width, out->height, err);
    if (status == 0)
        read_rows(png, info, reading == READ_ALPHA_TOO, out);
    return status;
}

bool png_file_is_signed(const uint8_t *data, size_t size)
{
    return size >= PNG_FILE_SIGNATURE_BYTES && png_sig_cmp(data, 0, PNG_FILE_SIGNATURE_BYTES) == 0;
}

static int read_file(struct unread file, enum reading reading, struct pixels *out,
                     struct error *err)
{
    *out = (struct pixels){0};
    if (!png_file_is_signed(file.data, file.size))
        return error_set(err, FAULT_CORRUPT, "not a PNG: it does not start with the PNG signature");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, err, fail, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &file, read_bytes);
    int status = info ? read_guarded(png, info, reading, out, err) : error_no_memory(err);
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

int png_file_read(const uint8_t *data, size_t size, struct pixels *out, struct error *err)
{
    return read_file((struct unread){data, size}, READ_COLOUR, out, err);
}

int png_file_read_alpha(const uint8_t *data, size_t size, struct pixels *out, struct error *err)
{
    return read_file((struct unread){data, size}, READ_ALPHA_TOO, out, err);
}

int png_file_size(const uint8_t *data, size_t size, int *width, int *height, struct error *err)
{
    struct pixels header;
    int status = read_file((struct unread){data, size}, READ_SIZE, &header, err);
    *width = header.width;
    *height = header.height;
    return status;
}

static void write_bytes(png_structp png, png_bytep data, size_t size)
{
    if (bytes_append(png_get_io_ptr(png), data, size, png_get_error_ptr(png)) < 0)
        png_longjmp(png, 1);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

struct png_job {
    const struct pixels *pixels;
    uint8_t *gray_row; /* NULL for colour */
    int filters;
};

static void write_picture(png_structp png, png_infop info, const struct png_job *job)
{
    const struct pixels *pixels = job->pixels;
    png_set_IHDR(png, info, pixels->width, pixels->height, 8,
                 job->gray_row ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, job->filters);
    png_set_compression_mem_level(png, MAX_MEM_LEVEL);
    png_set_compression_buffer_size(png, 1 << 20); /* fewer chunks */
    png_write_info(png, info);
    if (!job->gray_row) {
        png_set_filler(png, 0, PNG_FILLER_AFTER);
        png_set_bgr(png);
    }
    for (int y = 0; y < pixels->height; y++) {
        png_bytep row = (png_bytep)pixels_row(pixels, y);
        png_write_row(png, job->gray_row ? gray_row_from(pixels, y, job->gray_row) : row);
    }
    png_write_end(png, NULL);
}

static int write_guarded(png_structp png, png_infop info, const struct png_job *job)
{
    if (setjmp(png_jmpbuf(png)))
        return FAULT_NO_MEMORY;
    write_picture(png, info, job);
    return 0;
}

static int write_file(const struct png_job *job, struct bytes *out, struct error *err)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, err, fail, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, out, write_bytes, flush_nothing);
    int status = info ? write_guarded(png, info, job) : error_no_memory(err);
    png_destroy_write_struct(&png, &info);
    return status;
}

/* Text compresses best with no filter and photographs with one, and libpng's guess for each row
 * does not find that out. So both are tried. */
int png_file_write_best(const struct pixels *pixels, bool gray, struct bytes *out,
                        struct error *err)
{
    uint8_t gray_row[PICTURE_MAX_SIDE];
    struct bytes plain = {0}, filtered = {0};
    struct png_job job = {pixels, gray ? gray_row : NULL, PNG_FILTER_NONE};
    int status = write_file(&job, &plain, err);
    job.filters = PNG_ALL_FILTERS;
    if (status == 0)
        status = write_file(&job, &filtered, err);
    const struct bytes *smaller = plain.size < filtered.size ? &plain : &filtered;
    if (status == 0)
        status = bytes_append(out, smaller->data, smaller->size, err);
    bytes_free(&plain);
    bytes_free(&filtered);
    return status;
}
