#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "server/commands/commands.h"
#include "server/formats/canvas.h"
#include "server/formats/convert.h"
#include "server/formats/file_type.h"
#include "server/formats/picture_format.h"
#include "server/formats/recording_reader.h"
#include "server/formats/steps_file.h"

/* Its pictures go to one file, to numbered files, or to standard output. */
struct decoding {
    struct recording_reader reader;
    const char *path;
    struct span number; /* the %04d in the path; empty if there is none */
    bool takes_all;     /* else its one file is for the final picture */
    struct picture_format format;
    struct bytes file;
    uint64_t count; /* of pictures written */

    /* With --fps, pictures that come at any time and of any size become frames of one rate, and of
     * the first one's size. Each picture starts at the frame nearest its time. */
    double fps;
    struct canvas canvas;
    struct playhead playhead;
};

/* Finds %d, or one with a width of up to two digits. Any other % is part of the name. */
static struct span find_number(const char *path)
{
    for (const char *at = path; (at = strchr(at, '%')); at++) {
        size_t digits = strspn(at + 1, "0123456789");
        if (digits <= 2 && at[1 + digits] == 'd')
            return (struct span){at, digits + 2};
    }
    return (struct span){0};
}

static int choose_output(struct decoding *job, const struct settings *settings, struct error *err)
{
    const char *path = job->path;
    if (!path)
        return error_set(err, FAULT_INVALID,
                         "decode needs -o: a name such as run.html or run.mp4, last.png for the "
                         "final picture, f%%04d.png for each one, steps.jsonl for the steps, or - "
                         "for PPMs on standard output");
    if (strcmp(path, "-") == 0) {
        job->takes_all = true;
        job->format.kind = PICTURE_PPM;
        return 0;
    }
    job->number = find_number(path);
    job->takes_all = job->number.length > 0;
    if (job->takes_all && find_number(job->number.start + 1).length > 0)
        return error_set(err, FAULT_INVALID, "%s has two places for the number, expected one",
                         path);
    return picture_format_choose(&job->format, path, settings, err);
}

static int save(struct decoding *job, struct error *err)
{
    job->count++;
    if (job->number.length == 0)
        return output_save(job->path, job->file.data, job->file.size, err);
    char *path;
    int digits = (int)strtol(job->number.start + 1, NULL, 10);
    if (asprintf(&path, "%.*s%0*" PRIu64 "%s", (int)(job->number.start - job->path), job->path,
                 digits, job->count, job->number.start + job->number.length) < 0)
        return error_no_memory(err);
    int status = output_save(path, job->file.data, job->file.size, err);
    free(path);
    return status;
}

static int write_picture(struct decoding *job, const struct pixels *picture, uint64_t copies,
                         struct error *err)
{
    int status = picture_format_write(&job->format, job->canvas.engine, picture, &job->file, err);
    for (; copies > 0 && status >= 0; copies--)
        status = save(job, err);
    return status;
}

/* There is none before the first picture, nor without --fps. */
static int write_frames(struct decoding *job, uint64_t count, struct error *err)
{
    if (count == 0 || !job->canvas.pixels.data)
        return 0;
    int status = canvas_read(&job->canvas, err);
    return status < 0 ? status : write_picture(job, &job->canvas.copy, count, err);
}

static int take_message(struct decoding *job, const struct decoded *message, struct error *err)
{
    const struct pixels *picture =
        message->kind == DECODED_PICTURE ? decoder_picture(job->reader.decoder) : NULL;
    if (job->fps == 0)
        return picture && job->takes_all ? write_picture(job, picture, 1, err) : 0;
    playhead_follow(&job->playhead, message);
    uint64_t frame = (uint64_t)llround((double)job->playhead.elapsed_us * job->fps / US_PER_S);
    int status = write_frames(job, frame - job->count, err);
    return status < 0 || !picture ? status : canvas_show(&job->canvas, picture, err);
}

static int decode(struct decoding *job, struct error *err)
{
    int status = 0;
    for (struct decoded message;
         status >= 0 && (status = recording_reader_next(&job->reader, &message, err)) > 0;)
        status = take_message(job, &message, err);
    if (status == FAULT_CORRUPT) /* the canvas holds the last good picture */
        write_frames(job, 1, &(struct error){0});
    if (status == 0)
        status = recording_reader_check_end(&job->reader, err);
    if (status < 0)
        return status;
    return job->takes_all ? write_frames(job, 1, err)
                          : write_picture(job, decoder_picture(job->reader.decoder), 1, err);
}

static int decode_to_pictures(const struct invocation *call, struct error *err)
{
    const struct settings *settings = &call->settings;
    struct decoding job = {.path = settings->output, .fps = settings->constant_fps};
    int status = choose_output(&job, settings, err);
    if (status == 0 && job.fps > 0 && !job.takes_all)
        status = error_set(err, FAULT_INVALID,
                           "--fps makes many pictures, so it needs -o - or a name "
                           "such as f%%04d.png or run.mp4");
    if (status == 0)
        status = settings_open_engine(settings, &job.canvas.engine, err);
    if (status == 0)
        status = recording_reader_open(&job.reader, call->operands[0], err);
    if (status == 0)
        status = decode(&job, err);
    canvas_release(&job.canvas);
    recording_reader_close(&job.reader);
    bytes_free(&job.file);
    engine_close(job.canvas.engine);
    return status;
}

static int decode_to_steps(const struct invocation *call, struct error *err)
{
    const struct settings *settings = &call->settings;
    if (settings->constant_fps > 0)
        return error_set(err, FAULT_INVALID, "steps have their own pictures, so drop --fps");
    struct engine *engine = NULL;
    int status = settings_open_engine(settings, &engine, err);
    if (status == 0)
        status = steps_file_write(call->operands[0], settings->output, engine, err);
    engine_close(engine);
    return status;
}

int command_decode(const struct invocation *call, struct error *err)
{
    const char *path = call->settings.output;
    if (file_type_of(path) == FILE_TYPE_STEPS)
        return decode_to_steps(call, err);
    if (!path || !convert_is_target(path))
        return decode_to_pictures(call, err);
    int status = convert_check_target(path, err);
    if (status < 0)
        return status;
    return convert_any_recording(call->operands[0], path, call->settings.constant_fps, err);
}
