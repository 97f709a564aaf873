#include "server/commands/picture_sink.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/commands/output.h"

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

int picture_sink_init(struct picture_sink *sink, const struct settings *settings, struct error *err)
{
    const char *path = settings->output;
    *sink = (struct picture_sink){.path = path};
    if (!path)
        return error_set(err, FAULT_INVALID,
                         "decode needs -o: a name such as run.html or run.mp4, last.png for the "
                         "final picture, f%%04d.png for each one, or - for PPMs on standard "
                         "output");
    if (strcmp(path, "-") == 0) {
        sink->takes_all = true;
        sink->format.kind = PICTURE_PPM;
        return 0;
    }
    sink->number = find_number(path);
    sink->takes_all = sink->number.length > 0;
    if (sink->takes_all) {
        sink->digits = (int)strtol(sink->number.start + 1, NULL, 10);
        if (find_number(sink->number.start + 1).length > 0)
            return error_set(err, FAULT_INVALID, "%s has two places for the number, expected one",
                             path);
    }
    return picture_format_choose(&sink->format, path, settings, err);
}

void picture_sink_release(struct picture_sink *sink)
{
    bytes_free(&sink->file);
}

static int save(struct picture_sink *sink, struct error *err)
{
    sink->count++;
    if (sink->number.length == 0)
        return output_save(sink->path, sink->file.data, sink->file.size, err);
    char *path;
    if (asprintf(&path, "%.*s%0*" PRIu64 "%s", (int)(sink->number.start - sink->path), sink->path,
                 sink->digits, sink->count, sink->number.start + sink->number.length) < 0)
        return error_no_memory(err);
    int status = output_save(path, sink->file.data, sink->file.size, err);
    free(path);
    return status;
}

int picture_sink_write(struct picture_sink *sink, struct engine *engine,
                       const struct pixels *picture, uint64_t copies, struct error *err)
{
    int status =
        copies ? picture_format_write(&sink->format, engine, picture, &sink->file, err) : 0;
    for (; copies > 0 && status >= 0; copies--)
        status = save(sink, err);
    return status;
}
