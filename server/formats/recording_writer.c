#include "server/formats/recording_writer.h"

#include <unistd.h>

#include "server/formats/file_type.h"

int recording_check_name(const char *path, struct error *err)
{
    enum file_type type = file_type_of(path);
    if (type == FILE_TYPE_NONE || (type >= FILE_TYPE_STREAM && type <= FILE_TYPE_HTML))
        return 0;
    return error_set(err, FAULT_INVALID,
                     "a recording is no .%s file: name an .html, .mp4, .tcs, .tcs.gz or .tcs.zst",
                     file_type_extension(path));
}

int recording_open(struct recording_writer *recording, const char *path, struct error *err)
{
    enum file_type type = file_type_of(path);
    *recording = (struct recording_writer){.is_page = type == FILE_TYPE_HTML};
    int status = 0;
    if (type == FILE_TYPE_STREAM_GZIP &&
        (status = gzipper_new_for_file(&recording->gzipper, err)) == 0)
        status = bytes_append(&recording->coded, gzip_header, sizeof gzip_header, err);
    if ((type == FILE_TYPE_STREAM_ZSTD || recording->is_page) &&
        !(recording->zstd = zstd_coder_new()))
        status = error_no_memory(err);
    if (status == 0 && recording->is_page)
        status = player_page_begin(&recording->text, err);
    return status < 0 ? status : output_open(&recording->output, path, err);
}

/* Writes what has been added to the page's text, unless `status` is an error. */
static int flush_text(struct recording_writer *recording, int status, struct error *err)
{
    if (status == 0)
        status = output_write(&recording->output, recording->text.data, recording->text.size, err);
    recording->text.size = 0;
    return status;
}

static int write_bytes(struct recording_writer *recording, const uint8_t *data, size_t size,
                       struct error *err)
{
    struct output_file *output = &recording->output;
    recording->written_bytes += size;
    if (!recording->is_page)
        return output_write(output, data, size, err);
    int status = player_page_add(&recording->page, data, size, &recording->text, err);
    status = flush_text(recording, status, err);
    /* So that a page whose writer is killed has its last message too. If this fails, so does the
     * next write to the same place. */
    uint8_t digits[4];
    size_t count = player_page_pending(&recording->page, digits);
    if (status == 0 && count > 0 && output->created[0])
        (void)!pwrite(output->fd, digits, count, lseek(output->fd, 0, SEEK_CUR));
    return status;
}

/* Writes what has been compressed, unless `status` is an error. */
static int flush_coded(struct recording_writer *recording, int status, struct error *err)
{
    if (status == 0)
        status = write_bytes(recording, recording->coded.data, recording->coded.size, err);
    recording->coded.size = 0;
    return status;
}

int recording_add(struct recording_writer *recording, struct message message, struct error *err)
{
    struct bytes *coded = &recording->coded;
    if (recording->zstd)
        return flush_coded(recording, zstd_code(recording->zstd, message, ZSTD_e_flush, coded, err),
                           err);
    if (!recording->gzipper)
        return write_bytes(recording, message.data, message.size, err);
    recording->sum = gzip_sum_join(recording->sum, gzip_sum_of(message));
    return flush_coded(recording, gzip_message(recording->gzipper, message, coded, err), err);
}

void recording_stop_compressing(struct recording_writer *recording)
{
    ZSTD_freeCCtx(recording->zstd);
    recording->zstd = NULL;
}

int recording_end(struct recording_writer *recording, struct error *err)
{
    int status = 0;
    if (recording->zstd) {
        status =
            zstd_code(recording->zstd, (struct message){0}, ZSTD_e_end, &recording->coded, err);
        status = flush_coded(recording, status, err);
    } else if (recording->gzipper) {
        uint8_t trailer[GZIP_TRAILER_BYTES];
        gzip_trailer(recording->sum, trailer);
        status = write_bytes(recording, trailer, sizeof trailer, err);
    }
    if (status < 0 || !recording->is_page)
        return status;
    return flush_text(recording, player_page_end(&recording->page, &recording->text, err), err);
}

void recording_release(struct recording_writer *recording)
{
    output_abandon(&recording->output);
    if (recording->gzipper)
        gzipper_free(recording->gzipper);
    ZSTD_freeCCtx(recording->zstd);
    bytes_free(&recording->coded);
    bytes_free(&recording->text);
    *recording = (struct recording_writer){0};
}
