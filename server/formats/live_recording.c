#include "server/formats/live_recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/api/secret.h"
#include "server/formats/convert.h"
#include "server/formats/file_type.h"

int live_recording_open(struct live_recording *file, const char *path, struct error *err)
{
    *file = (struct live_recording){.path = path};
    int status = convert_check_target(path, err);
    if (status < 0)
        return status;
    if (file_type_of(path) == FILE_TYPE_MP4) {
        snprintf(file->temporary, sizeof file->temporary, "%s.%.6s.tcs.gz", path, secret_new().hex);
        path = file->temporary;
    }
    status = recording_open(&file->writer, path, err);
    if (status < 0)
        recording_release(&file->writer);
    return status;
}

/* Test tools often empty their folder of results as they start. */
static int restore_if_removed(const struct output_file *output, struct error *err)
{
    struct stat facts;
    if (!output->created[0] || fstat(output->fd, &facts) < 0 || facts.st_nlink > 0)
        return 0;
    char nameless[32];
    snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", output->fd);
    int from = open(nameless, O_RDONLY | O_CLOEXEC);
    output_make_folder(output->created);
    int to = open(output->created, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    ssize_t copied = from < 0 || to < 0 ? -1 : 1;
    while (copied > 0)
        copied = sendfile(to, from, NULL, INT_MAX);
    int status = copied == 0
                     ? 0
                     : error_set(err, FAULT_FAILED, "%s was removed, and cannot be made again: %s",
                                 output->created, strerror(errno));
    close(from);
    close(to);
    return status;
}

static int finish(struct live_recording *file, const char *path, struct error *err)
{
    struct output_file *output = &file->writer.output;
    if (!file->temporary[0]) {
        if (path != file->path)
            snprintf(output->replaced, sizeof output->replaced, "%s", path);
        return output_finish(output, err);
    }
    int status = convert_recording(file->temporary, path, err);
    if (status == 0)
        unlink(file->temporary);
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

void live_recording_keep(struct live_recording *file, bool is_whole, struct logger log)
{
    const struct output_file *output = &file->writer.output;
    if (!is_whole && lseek(output->fd, 0, SEEK_CUR) <= 0) {
        live_recording_discard(file);
        return;
    }
    struct error err;
    int status = restore_if_removed(output, &err);
    char beside[PATH_MAX];
    bool has_older = file->temporary[0] ? access(file->path, F_OK) == 0 : output->replaced[0];
    const char *path = !is_whole && has_older ? name_beside(file->path, beside) : file->path;
    if (status == 0)
        status = finish(file, path, &err);
    if (status < 0)
        log_to(log, "%s", err.text);
    if (status < 0 && access(output->created, F_OK) == 0)
        log_to(log, "the recording so far is in %s", output->created);
    else if (status == 0 && path != file->path)
        log_to(log, "the recording so far is in %s, and the older %s is kept", path, file->path);
    else if (status == 0 && !is_whole)
        log_to(log, "the recording so far is in %s", path);
    recording_release(&file->writer);
}

void live_recording_discard(struct live_recording *file)
{
    if (file->writer.output.is_open && file->writer.output.created[0])
        unlink(file->writer.output.created);
    recording_release(&file->writer);
}
