#include "server/run/takings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "server/api/secret.h"
#include "server/formats/convert.h"
#include "server/formats/file_type.h"

int takings_open(struct takings *takings, const char *path, struct error *err)
{
    *takings = (struct takings){.path = path};
    if (!path)
        return 0;
    if (strcmp(path, "-") == 0)
        return error_set(err, FAULT_INVALID, "standard output is the command's: give -o a file");
    int status = convert_check_target(path, err);
    if (status < 0)
        return status;
    takings->coding = "identity";
    if (convert_is_target(path) || file_type_of(path) == FILE_TYPE_STREAM_GZIP)
        takings->coding = "gzip";
    if (file_type_of(path) == FILE_TYPE_HTML || file_type_of(path) == FILE_TYPE_STREAM_ZSTD)
        takings->coding = "zstd";
    if (file_type_of(path) == FILE_TYPE_HTML) {
        takings->html.output = &takings->stream;
    } else if (convert_is_target(path)) {
        snprintf(takings->spool, sizeof takings->spool, "%s.%.6s.tcs.gz", path, secret_new().hex);
        path = takings->spool;
    }
    return output_open(&takings->stream, path, err);
}

int takings_add(struct takings *takings, const uint8_t *data, size_t size, struct error *err)
{
    if (!takings->html.output)
        return output_write(&takings->stream, data, size, err);
    int status = takings->has_begun ? 0 : html_begin(&takings->html, err);
    takings->has_begun = true;
    return status < 0 ? status : html_add(&takings->html, data, size, err);
}

/* Test tools often empty their folder of results as they start. */
static int restore_if_removed(const struct output_file *stream, struct error *err)
{
    struct stat file;
    if (!stream->created[0] || fstat(stream->fd, &file) < 0 || file.st_nlink > 0)
        return 0;
    char nameless[32];
    snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", stream->fd);
    int from = open(nameless, O_RDONLY | O_CLOEXEC);
    output_make_folder(stream->created);
    int to = open(stream->created, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    ssize_t copied = from < 0 || to < 0 ? -1 : 1;
    while (copied > 0)
        copied = sendfile(to, from, NULL, INT_MAX);
    int status = copied == 0
                     ? 0
                     : error_set(err, FAULT_FAILED, "%s was removed, and cannot be made again: %s",
                                 stream->created, strerror(errno));
    if (from >= 0)
        close(from);
    if (to >= 0)
        close(to);
    return status;
}

static int finish(struct takings *takings, const char *path, struct error *err)
{
    struct output_file *stream = &takings->stream;
    if (!takings->spool[0]) {
        if (path != takings->path)
            snprintf(stream->replaced, sizeof stream->replaced, "%s", path);
        return output_finish(stream, err);
    }
    int status = convert_recording(takings->spool, path, err);
    if (status == 0)
        unlink(takings->spool);
    return status;
}

/* Such as run-cut.tcs.gz for run.tcs.gz, or run-cut-2.tcs.gz if that is taken. */
static const char *name_beside(const char *path, char buffer[PATH_MAX])
{
    const char *name = basename(path);
    const char *extension = name + 1 + strcspn(name + 1, ".");
    int length = (int)(extension - path);
    snprintf(buffer, PATH_MAX, "%.*s-cut%s", length, path, extension);
    for (int copy = 2; access(buffer, F_OK) == 0; copy++)
        snprintf(buffer, PATH_MAX, "%.*s-cut-%d%s", length, path, copy, extension);
    return buffer;
}

static void release(struct takings *takings)
{
    output_abandon(&takings->stream);
    html_release(&takings->html);
}

void takings_keep(struct takings *takings, bool is_whole)
{
    const struct output_file *stream = &takings->stream;
    struct error err;
    int status = is_whole && takings->html.output ? html_end(&takings->html, &err) : 0;
    if (status == 0)
        status = restore_if_removed(stream, &err);
    char beside[PATH_MAX];
    bool has_older = takings->spool[0] ? access(takings->path, F_OK) == 0 : stream->replaced[0];
    const char *path = !is_whole && has_older ? name_beside(takings->path, beside) : takings->path;
    if (status == 0)
        status = finish(takings, path, &err);
    if (status < 0)
        log_line("%s", err.text);
    if (status < 0 && access(stream->created, F_OK) == 0)
        log_line("the recording so far is in %s", stream->created);
    else if (status == 0 && path != takings->path)
        log_line("the recording so far is in %s, and the older %s is kept", path, takings->path);
    else if (status == 0 && !is_whole)
        log_line("the recording so far is in %s", path);
    release(takings);
}

void takings_discard(struct takings *takings)
{
    if (takings->stream.is_open && takings->stream.created[0])
        unlink(takings->stream.created);
    release(takings);
}
