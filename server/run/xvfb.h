/* The private X server: with a cookie, and unless asked otherwise on a free display and without
 * TCP. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#include "server/api/secret.h"
#include "server/settings/settings.h"

/* The run's private folder, with the display's cookie, its screen and the log of Xvfb. */
struct xvfb_files {
    char folder[PATH_MAX - 16];
    char authority[PATH_MAX], log[PATH_MAX], framebuffer[PATH_MAX];
    char shared_authority[PATH_MAX]; /* for clients: the same, or the --auth-file */
};

/* Only chooses the names, so that each process of the run knows what to remove. */
int xvfb_files_choose(struct xvfb_files *files, const struct settings *settings, struct error *err);
int xvfb_files_make_folder(const struct xvfb_files *files, struct error *err);
void xvfb_files_remove(const struct xvfb_files *files);

/* A zeroed struct is one that is not running. */
struct xvfb {
    pid_t pid;
    int display;
    int ready_fd; /* readable once it is ready, or has failed */
    bool is_ready;
    struct secret cookie;
    bool has_shared_cookie;
    const struct xvfb_files *files; /* borrowed, as are the settings */
    const struct settings *settings;
};

int xvfb_find(struct error *err);
/* `tried` is the display of the attempt before, or -1. */
int xvfb_start(struct xvfb *xvfb, const struct xvfb_files *files, const struct settings *settings,
               int tried, struct error *err);

/* Puts the cookie in the --auth-file, if there is one, until Xvfb has ended. */
int xvfb_share_cookie(struct xvfb *xvfb, struct error *err);

/* For when ready_fd is readable. FAULT_RETRY if another server took the display first, so that it
 * is worth starting again. */
int xvfb_read_ready(struct xvfb *xvfb, struct error *err);

/* For whoever has reaped it. It removes what is left, and says in `end` how it ended. */
void xvfb_ended(struct xvfb *xvfb, int wait_status, const char *subject, struct error *end);

/* Leaves one that is still starting to children_end. */
void xvfb_stop(struct xvfb *xvfb);
