#include "capture/portal/token.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"

static bool find_path(bool controls, char path[PATH_MAX])
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    bool has_state = state && *state == '/';
    return (has_state || home) &&
           snprintf(path, PATH_MAX, "%s%s/tilecast/portal-%s-token", has_state ? state : home,
                    has_state ? "" : "/.local/state", controls ? "control" : "view") < PATH_MAX;
}

void restore_token_read(bool controls, char out[RESTORE_TOKEN_SIZE])
{
    char path[PATH_MAX];
    FILE *file = find_path(controls, path) ? fopen(path, "re") : NULL;
    if (!file || fscanf(file, " %127[0-9A-Za-z_-]", out) != 1)
        out[0] = '\0';
    if (file)
        fclose(file);
}

void restore_token_keep(bool controls, const char *token)
{
    char path[PATH_MAX], part[PATH_MAX + 8];
    if (!find_path(controls, path))
        return;
    if (!*token) {
        unlink(path);
        return;
    }
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    snprintf(part, sizeof part, "%s.XXXXXX", path);
    int fd = mkostemp(part, O_CLOEXEC);
    if (fd < 0 || dprintf(fd, "%s\n", token) < 0 || rename(part, path) < 0) {
        log_line("warning: cannot write %s, so the next start will ask again: %s", path,
                 strerror(errno));
        unlink(part);
    }
    if (fd >= 0)
        close(fd);
}
