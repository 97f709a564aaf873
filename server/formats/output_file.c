#include "server/formats/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/log.h"

#define PART_SUFFIX ".part"

static int refuse(const struct output_file *output, struct error *err)
{
    return error_set(err, errno == EPIPE ? FAULT_BROKEN_PIPE : FAULT_FAILED, "cannot write %s: %s",
                     output->name, strerror(errno));
}

void output_make_folder(const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    for (char *slash = folder; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(folder, ACCESSPERMS);
        *slash = '/';
    }
}

/* These four return a descriptor, or -1 with errno set. */

static int open_new(struct output_file *output, const char *path)
{
    snprintf(output->created, sizeof output->created, "%s", path);
    output_make_folder(path);
    return open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
}

static int open_beside(struct output_file *output, const char *path)
{
    const char *slash = strrchr(path, '/');
    snprintf(output->created, sizeof output->created, "%.*stilecast-XXXXXX" PART_SUFFIX,
             slash ? (int)(slash + 1 - path) : 0, path);
    return mkostemps(output->created, (int)strlen(PART_SUFFIX), O_CLOEXEC);
}

static int open_replacement(struct output_file *output, const char *path, const struct stat *old)
{
    if (access(path, W_OK) < 0 || !realpath(path, output->replaced))
        return -1;
    int fd = open_beside(output, output->replaced);
    if (fd >= 0)
        fchmod(fd, old->st_mode & ACCESSPERMS);
    return fd;
}

static int open_path(struct output_file *output, const char *path)
{
    struct stat old;
    if (stat(path, &old) < 0)
        return open_new(output, path);
    /* /dev/stdout may lead to a file that the shell holds open. */
    if (!S_ISREG(old.st_mode) || strcmp(path, "/dev/stdout") == 0)
        return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    return open_replacement(output, path, &old);
}

int output_open(struct output_file *output, const char *path, struct error *err)
{
    bool standard = strcmp(path, "-") == 0;
    *output = (struct output_file){.name = standard ? "to standard output" : path};
    if (standard && isatty(STDOUT_FILENO))
        return error_set(err, FAULT_INVALID,
                         "standard output is a terminal: pipe it, or give -o a file");
    output->fd = standard ? dup(STDOUT_FILENO) : open_path(output, path);
    if (output->fd < 0)
        return refuse(output, err);
    output->is_open = true;
    return 0;
}

int output_write(struct output_file *output, const void *data, size_t size, struct error *err)
{
    for (const char *at = data, *end = at + size; at < end;) {
        ssize_t written = write(output->fd, at, (size_t)(end - at));
        if (written < 0)
            return refuse(output, err);
        at += written;
    }
    return 0;
}

int output_finish(struct output_file *output, struct error *err)
{
    output->is_open = false;
    if (close(output->fd) < 0 ||
        (output->replaced[0] && rename(output->created, output->replaced) < 0))
        return refuse(output, err);
    return 0;
}

void output_abandon(struct output_file *output)
{
    if (output->is_open)
        close(output->fd);
    output->is_open = false;
}

int output_conclude(struct output_file *output, int status, struct error *err)
{
    if (status == 0)
        status = output_finish(output, err);
    output_abandon(output);
    if (status < 0 && output->created[0])
        unlink(output->created);
    return status;
}

int output_open_scratch(struct output_file *output, const char *path, struct error *err)
{
    *output = (struct output_file){.name = path};
    output_make_folder(path);
    output->fd = open_beside(output, path);
    if (output->fd < 0)
        return refuse(output, err);
    unlink(output->created);
    output->created[0] = '\0';
    output->is_open = true;
    return 0;
}

int output_check(const char *path, struct error *err)
{
    struct stat old;
    int failure = stat(path, &old) < 0 ? errno : 0;
    bool special = !failure && !S_ISREG(old.st_mode) && !S_ISDIR(old.st_mode);
    if (special || strcmp(path, "-") == 0)
        return 0; /* opening a pipe would wait for its reader, and closing it would end that */
    struct output_file output;
    int status = (failure == ENOENT ? output_open_scratch : output_open)(&output, path, err);
    if (status == 0)
        output_conclude(&output, FAULT_CANCELLED, err);
    return status;
}

int output_save(const char *path, const void *data, size_t size, struct error *err)
{
    struct output_file output;
    int status = output_open(&output, path, err);
    if (status < 0)
        return status;
    return output_conclude(&output, output_write(&output, data, size, err), err);
}

const char *output_choose_path(const char *given, const char *extension, char buffer[NAME_MAX])
{
    if (given || !isatty(STDOUT_FILENO))
        return given ? given : "-";
    char date[32];
    time_t now = time(NULL);
    struct tm local;
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
    snprintf(buffer, NAME_MAX, "tilecast-%s.%s", date, extension);
    for (int copy = 2; access(buffer, F_OK) == 0; copy++)
        snprintf(buffer, NAME_MAX, "tilecast-%s-%d.%s", date, copy, extension);
    log_line("writing %s", buffer);
    return buffer;
}
