#include "server/formats/recording_writer.h"

#include "server/formats/file_type.h"

static int write_bytes(struct recording_writer *recording, const void *data, size_t size,
                       struct error *err)
{
    recording->written_bytes += size;
    if (recording->html.output)
        return html_add(&recording->html, data, size, err);
    return output_write(&recording->output, data, size, err);
}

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
    bool gzipped = type == FILE_TYPE_STREAM_GZIP;
    int status = gzipped ? gzipper_new(&recording->gzipper, err) : 0;
    bool in_zstd = type == FILE_TYPE_STREAM_ZSTD || type == FILE_TYPE_HTML;
    if (in_zstd && !(recording->zstd = zstd_coder_new()))
        status = error_no_memory(err);
    if (status == 0)
        status = output_open(&recording->output, path, err);
    if (status == 0 && type == FILE_TYPE_HTML) {
        recording->html.output = &recording->output;
        status = html_begin(&recording->html, err);
    }
    if (status == 0 && gzipped)
        status = write_bytes(recording, gzip_header, sizeof gzip_header, err);
    if (status == 0)
        status = recording_add(recording, message_signature(), err);
    return status < 0 ? status : recording_add(recording, message_recording(), err);
}

static int write_zstd(struct recording_writer *recording, struct message message,
                      ZSTD_EndDirective then, struct error *err)
{
    recording->coded.size = 0;
    int status = zstd_code(recording->zstd, message, then, &recording->coded, err);
    return status < 0 ? status
                      : write_bytes(recording, recording->coded.data, recording->coded.size, err);
}

int recording_add(struct recording_writer *recording, struct message message, struct error *err)
{
    if (recording->zstd)
        return write_zstd(recording, message, ZSTD_e_flush, err);
    if (!recording->gzipper)
        return write_bytes(recording, message.data, message.size, err);
    recording->sum = gzip_sum_join(recording->sum, gzip_sum_of(message));
    recording->coded.size = 0;
    int status = gzip_message(recording->gzipper, message, &recording->coded, err);
    if (status < 0)
        return status;
    return write_bytes(recording, recording->coded.data, recording->coded.size, err);
}

int recording_finish(struct recording_writer *recording, struct error *err)
{
    int status = recording->zstd ? write_zstd(recording, (struct message){0}, ZSTD_e_end, err) : 0;
    if (recording->gzipper) {
        uint8_t trailer[GZIP_TRAILER_BYTES];
        gzip_trailer(recording->sum, trailer);
        status = write_bytes(recording, trailer, sizeof trailer, err);
    }
    if (status == 0 && recording->html.output)
        status = html_end(&recording->html, err);
    return status < 0 ? status : output_finish(&recording->output, err);
}

void recording_release(struct recording_writer *recording)
{
    output_abandon(&recording->output);
    if (recording->gzipper)
        gzipper_free(recording->gzipper);
    ZSTD_freeCCtx(recording->zstd);
    bytes_free(&recording->coded);
    html_release(&recording->html);
}
