#include "server/formats/picture_sequence.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "server/formats/output_file.h"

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

int picture_sequence_init(struct picture_sequence *sequence, const struct settings *settings,
                          struct error *err)
{
    const char *path = settings->output;
    *sequence = (struct picture_sequence){.path = path};
    if (!path)
        return error_set(err, FAULT_INVALID,
                         "decode needs -o: a name such as run.html or run.mp4, last.png for the "
                         "final picture, f%%04d.png for each one, or - for PPMs on standard "
                         "output");
    if (strcmp(path, "-") == 0) {
        sequence->takes_all = true;
        sequence->format.kind = PICTURE_PPM;
        return 0;
    }
    sequence->number = find_number(path);
    sequence->takes_all = sequence->number.length > 0;
    if (sequence->takes_all) {
        sequence->digits = (int)strtol(sequence->number.start + 1, NULL, 10);
        if (find_number(sequence->number.start + 1).length > 0)
            return error_set(err, FAULT_INVALID, "%s has two places for the number, expected one",
                             path);
    }
    return picture_format_choose(&sequence->format, path, settings, err);
}

void picture_sequence_release(struct picture_sequence *sequence)
{
    bytes_free(&sequence->file);
}

static int save(struct picture_sequence *sequence, struct error *err)
{
    sequence->count++;
    if (sequence->number.length == 0)
        return output_save(sequence->path, sequence->file.data, sequence->file.size, err);
    char *path;
    if (asprintf(&path, "%.*s%0*" PRIu64 "%s", (int)(sequence->number.start - sequence->path),
                 sequence->path, sequence->digits, sequence->count,
                 sequence->number.start + sequence->number.length) < 0)
        return error_no_memory(err);
    int status = output_save(path, sequence->file.data, sequence->file.size, err);
    free(path);
    return status;
}

int picture_sequence_write(struct picture_sequence *sequence, struct engine *engine,
                           const struct pixels *picture, uint64_t copies, struct error *err)
{
    int status =
        copies ? picture_format_write(&sequence->format, engine, picture, &sequence->file, err) : 0;
    for (; copies > 0 && status >= 0; copies--)
        status = save(sequence, err);
    return status;
}

void constant_rate_release(struct constant_rate *rate)
{
    canvas_release(&rate->canvas);
}

static int write_frames(struct constant_rate *rate, uint64_t count, struct error *err)
{
    int status = count ? canvas_read(&rate->canvas, err) : 0;
    if (status < 0)
        return status;
    return picture_sequence_write(rate->sequence, rate->canvas.engine, &rate->canvas.copy, count,
                                  err);
}

int constant_rate_advance(struct constant_rate *rate, const struct decoded *message,
                          const struct pixels *picture, struct error *err)
{
    playhead_follow(&rate->playhead, message);
    uint64_t frame = (uint64_t)llround((double)rate->playhead.elapsed_us * rate->fps / US_PER_S);
    int status = write_frames(rate, frame - rate->sequence->count, err);
    return status < 0 || !picture ? status : canvas_show(&rate->canvas, picture, err);
}

int constant_rate_finish(struct constant_rate *rate, struct error *err)
{
    return write_frames(rate, rate->canvas.pixels.data ? 1 : 0, err);
}
