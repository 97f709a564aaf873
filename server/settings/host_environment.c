#include "server/settings/host_environment.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/portable.h"
#include "capture/programs/procfs.h"

static const char *const choose_screen[] = {"DISPLAY", "WAYLAND_DISPLAY", "TILECAST_URL"};
static const char *const reach_screen[] = {"XAUTHORITY", "XDG_RUNTIME_DIR", "XDG_CURRENT_DESKTOP",
                                           "XDG_STATE_HOME", "DBUS_SESSION_BUS_ADDRESS"};

static bool is_among(const char *name, const char *const *names, size_t count)
{
    while (count > 0 && strcmp(names[count - 1], name) != 0)
        count--;
    return count > 0;
}

/* A screen that we were given stays, and no token or setting of the host's screen comes with it. */
static bool is_wanted(const char *name, bool has_screen)
{
    return is_among(name, reach_screen, COUNT_OF(reach_screen)) ||
           (!has_screen && (is_among(name, choose_screen, COUNT_OF(choose_screen)) ||
                            strncmp(name, "TILECAST_", strlen("TILECAST_")) == 0));
}

/* Returns false if the process has written its title over its variables, as Electron's do. */
static bool copy_from(pid_t pid, bool has_screen)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/environ", pid);
    FILE *variables = fopen(path, "re");
    if (!variables)
        return true;
    bool is_intact = false;
    char *name = NULL;
    for (size_t capacity = 0; getdelim(&name, &capacity, '\0', variables) > 0;) {
        char *equals = strchr(name, '=');
        if (!equals)
            continue;
        *equals = '\0';
        is_intact |= strcmp(name, "PATH") == 0;
        if (is_wanted(name, has_screen))
            setenv(name, equals + 1, false);
    }
    free(name);
    fclose(variables);
    return is_intact;
}

void host_environment_restore(void)
{
    /* Every shell sets PWD. If it is here, then what is missing was unset on purpose. */
    if (getenv("PWD"))
        return;
    bool has_screen = false;
    for (size_t i = 0; i < COUNT_OF(choose_screen); i++)
        has_screen |= getenv(choose_screen[i]) != NULL;
    struct process_stat process = {.parent = getppid()};
    while (process.parent > 0 && !copy_from(process.parent, has_screen)) {
        if (!procfs_stat(process.parent, &process))
            return;
    }
}
