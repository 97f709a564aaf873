#include "server/run/takings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "server/commands/recording.h"

int takings_open(struct takings *takings, const struct settings *settings, struct error *err)
{
    const char *path = settings->output;
    *takings = (struct takings){.settings = settings};
    if (!path)
        return 0;
    if (strcmp(path, "-") == 0)
        return error_set(err, -EINVAL, "standard output is the command's: give -o a file");
    int status = recording_check_name(path, err);
    takings->is_gzipped = output_has_extension(path, "gz");
    return status < 0 ? status : output_open(&takings->stream, path, err);
}

/* Test tools often empty their folder of results as they start. */
static int restore_if_removed(const struct output *stream, struct error *err)
{
    struct stat file;
    if (!stream->created[0] || fstat(stream->fd, &file) < 0 || file.st_nlink > 0)
        return 0;
    char nameless[32];
    snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", stream->fd);
    int from = open(nameless, O_RDONLY | O_CLOEXEC);
    int to = open(stream->created, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    ssize_t copied = from < 0 || to < 0 ? -1 : 1;
    while (copied > 0)
        copied = sendfile(to, from, NULL, INT_MAX);
    int status = copied == 0 ? 0
                             : error_set(err, -EIO, "%s was removed, and cannot be made again: %s",
                                         stream->created, strerror(errno));
    if (from >= 0)
        close(from);
    if (to >= 0)
        close(to);
    return status;
}

void takings_keep(struct takings *takings, bool is_whole)
{
    struct output *stream = &takings->stream;
    struct error err;
    int status = restore_if_removed(stream, &err);
    if (status == 0 && is_whole)
        status = output_finish(stream, &err);
    if (status < 0)
        log_line("%s", err.text);
    else if (!is_whole && stream->created[0])
        log_line("the frames so far are in %s", stream->created);
    output_abandon(stream);
}

void takings_discard(struct takings *takings)
{
    struct output *stream = &takings->stream;
    if (stream->is_open && stream->created[0])
        unlink(stream->created);
    output_abandon(stream);
}
