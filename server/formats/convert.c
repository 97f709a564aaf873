#include "server/formats/convert.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "codec/page_reader.h"
#include "server/formats/ffmpeg.h"
#include "server/formats/file_type.h"
#include "server/formats/mp4.h"
#include "server/formats/recording_writer.h"

#define CHUNK_BYTES (1 << 18)

static bool is_mp4(const char *path)
{
    return file_type_of(path) == FILE_TYPE_MP4;
}

bool convert_is_target(const char *path)
{
    enum file_type type = file_type_of(path);
    return type == FILE_TYPE_HTML || type == FILE_TYPE_MP4;
}

int convert_check_target(const char *path, struct error *err)
{
    int status = convert_is_target(path) ? 0 : recording_check_name(path, err);
    if (status == 0)
        status = output_check(path, err);
    return status == 0 && is_mp4(path) ? ffmpeg_choose_encoder(&(const char *){0}, err) : status;
}

struct conversion {
    const char *path;
    double fps;
    uint64_t pictures_to_check;
    struct recording_reader reader;
    struct mp4_plan plan;
};

/* The first of two readings. It returns FAULT_CORRUPT at a fault. */
static int scan(struct conversion *job, struct error *err)
{
    for (struct decoded message; job->reader.picture_count < job->pictures_to_check;) {
        int status = recording_reader_next(&job->reader, &message, err);
        if (status <= 0)
            return status < 0 ? status : recording_reader_check_end(&job->reader, err);
        if (is_mp4(job->path))
            status = mp4_plan_add(&job->plan, &message, decoder_picture(job->reader.decoder), err);
        if (status < 0)
            return status;
    }
    return 0;
}

/* A video outlasts the warning, so its last chapter says the same. */
static int add_last_chapter(struct conversion *job, bool is_corrupt, struct error *err)
{
    const struct decoder *decoder = job->reader.decoder;
    struct decoded loss = {.kind = DECODED_LOSS};
    if (is_corrupt || decoder_is_cut(decoder))
        loss.text = "the recording is cut short here";
    else if (decoder_cut_joins(decoder) > 0)
        loss.text = "some of the joined recordings are cut short";
    return loss.text && is_mp4(job->path) ? mp4_plan_add(&job->plan, &loss, NULL, err) : 0;
}

/* Copies a recording, or the one in a page, and compresses it if it is plain. */
static int write_page(struct recording_reader *reader, struct recording_writer *page,
                      struct error *err)
{
    struct page_reader source = {0};
    uint8_t *chunk = malloc(CHUNK_BYTES);
    if (!chunk)
        return error_no_memory(err);
    int status = 0;
    while (status == 0 && (status = recording_reader_read(reader, chunk, CHUNK_BYTES, err)) > 0) {
        struct message piece = {chunk, page_reader_convert(&source, chunk, (size_t)status)};
        if (piece.size && !page->written_bytes && chunk[0] != MESSAGE_SIGNATURE)
            recording_stop_compressing(page);
        status = piece.size ? recording_add(page, piece, err) : 0;
    }
    free(chunk);
    /* An open element may be all that shows a cut. */
    return status < 0 || page_reader_is_cut(&source) ? status : recording_end(page, err);
}

static int write_target(struct conversion *job, bool is_corrupt, struct error *err)
{
    struct recording_writer target = {0};
    struct output_file *output = &target.output;
    int status = add_last_chapter(job, is_corrupt, err);
    if (status == 0)
        status = recording_reader_rewind(&job->reader, err);
    if (status == 0)
        status = recording_open(&target, job->path, err);
    if (status == 0) {
        status = is_mp4(job->path) ? mp4_write(&job->plan, &job->reader, job->fps, output, err)
                                   : write_page(&job->reader, &target, err);
        if (status < 0 || !is_corrupt || !output->replaced[0])
            status = output_conclude(output, status, err);
        else
            log_line("%s stays as it was, and the pictures before the fault are in %s", job->path,
                     output->created);
    }
    recording_release(&target);
    return status;
}

static int scan_and_write(struct conversion *job, struct error *err)
{
    struct error fault;
    int scanned = scan(job, &fault);
    bool usable = scanned == 0 || (scanned == FAULT_CORRUPT && job->reader.picture_count > 0);
    int status = usable ? write_target(job, scanned < 0, err) : 0;
    if (status == 0 && scanned < 0)
        return error_set(err, scanned, "%s", fault.text);
    return status;
}

static int convert(struct conversion *job, const char *recording_path, struct error *err)
{
    struct output_file copy = {0};
    int status = recording_reader_open(&job->reader, recording_path, err);
    if (status == 0 && lseek(job->reader.fd, 0, SEEK_CUR) != 0) {
        status = output_open_scratch(&copy, job->path, err);
        job->reader.copy = &copy;
    }
    if (status == 0 && is_mp4(job->path))
        status = mp4_plan_init(&job->plan, job->path, err);
    if (status == 0)
        status = scan_and_write(job, err);
    output_abandon(&job->plan.chapters.file);
    output_abandon(&copy);
    recording_reader_close(&job->reader);
    return status;
}

int convert_recording(const char *recording_path, const char *path, struct error *err)
{
    struct conversion job = {path, .pictures_to_check = is_mp4(path) ? UINT64_MAX : 1};
    return convert(&job, recording_path, err);
}

int convert_any_recording(const char *recording_path, const char *path, double fps,
                          struct error *err)
{
    if (fps > 0 && !is_mp4(path))
        return error_set(err, FAULT_INVALID,
                         "a page keeps every picture at its time, so drop --fps");
    struct conversion job = {path, fps, .pictures_to_check = UINT64_MAX};
    return convert(&job, recording_path, err);
}
