/* The run's private folder, for the display's cookie, its screen and the log of Xvfb. */
#pragma once

#include <limits.h>

#include "base/error.h"

struct folder {
    char path[PATH_MAX - 16];
    char authority[PATH_MAX], log[PATH_MAX], framebuffer[PATH_MAX];
};

/* Only chooses the names, so that each process of the run knows what to remove. */
int folder_choose(struct folder *folder, struct error *err);
int folder_make(const struct folder *folder, struct error *err);
void folder_remove(const struct folder *folder);
