#include "server/run/folder.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "server/api/secret.h"

static int refuse(const char *place, struct error *err)
{
    return error_set(err, FAULT_FAILED,
                     "cannot make a temporary folder in %s: %s; TMPDIR names the place", place,
                     strerror(errno));
}

int folder_choose(struct folder *folder, struct error *err)
{
    const char *given = getenv("TMPDIR"), *place = given && *given ? given : P_tmpdir;
    char absolute[PATH_MAX]; /* the command may change its directory */
    if (!realpath(place, absolute))
        return refuse(place, err);
    int length = snprintf(folder->path, sizeof folder->path, "%s/tilecast-run-%.12s", absolute,
                          secret_new().hex);
    if (length >= (int)sizeof folder->path) {
        errno = ENAMETOOLONG;
        return refuse(place, err);
    }
    snprintf(folder->authority, sizeof folder->authority, "%s/Xauthority", folder->path);
    snprintf(folder->log, sizeof folder->log, "%s/Xvfb.log", folder->path);
    snprintf(folder->framebuffer, sizeof folder->framebuffer, "%s/Xvfb_screen0", folder->path);
    return 0;
}

int folder_make(const struct folder *folder, struct error *err)
{
    if (mkdir(folder->path, S_IRWXU) == 0)
        return 0;
    return error_set(err, FAULT_FAILED,
                     "cannot make the temporary folder %s: %s; TMPDIR names the place",
                     folder->path, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file;
    (void)kind;
    (void)walk;
    remove(path);
    return 0;
}

/* The command's xauth may have put more files there. */
void folder_remove(const struct folder *folder)
{
    nftw(folder->path, remove_entry, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
