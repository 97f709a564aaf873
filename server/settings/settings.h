/* What the flags, the environment and the settings file say, parsed and checked. */
#pragma once

#include "base/log.h"
#include "capture/source.h"
#include "lib/engine_choice.h"
#include "server/api/parameters.h"
#include "server/settings/listen_address.h"

enum keep {
    KEEP_ALWAYS,
    KEEP_FAILED,
};

enum bus_choice {
    BUS_PRIVATE,
    BUS_SHARED,
};

struct screen_size {
    int width, height;
    int depth; /* in bits */
};

struct text_list {
    char **items;
    size_t count;
};

/* It owns its strings. One that was not given is NULL. */
struct settings {
    /* No flag sets these five: they come from whoever holds the settings. */
    const char *session_display, *wayland_display; /* as DISPLAY and WAYLAND_DISPLAY; borrowed */
    struct logger log;
    struct swap_chain *swap_chain; /* or NULL: a program's own frames, in place of `source` */
    bool skips_first_grab;         /* so that it is ready sooner */

    char *source, *display, *framebuffer;
    int engine; /* an enum engine_choice */
    int gpu, threads;

    /* view.fps caps the captures, and is never 0. The rest is read through the functions below. */
    struct view_params view;

    /* For serve. By then, an address that is not private has a token or `no_auth`. */
    struct listen_address listen;     /* resolved */
    char *token;                      /* from --token or --token-file; never empty */
    char *tls_cert_pem, *tls_key_pem; /* the contents of the files: both or neither */
    char *token_file, *tls_cert, *tls_key;
    char *control_token; /* from --control-token or its file */
    char *control_token_file;
    bool control; /* there is such a token, or mcp has --control */
    int control_idle_s;
    bool allow_launch;
    bool no_auth;
    struct text_list allow_hosts;   /* lower case, with no port */
    struct text_list allow_origins; /* as a browser sends them: https://example.org:8443 */
    struct text_list wall;          /* http or https URLs, or paths on the wall's own host */
    int max_clients;
    int history_s, history_mb;
    bool record_text;

    /* For run, with those of serve. */
    char *run_flags; /* all but the address and the tokens, as --NAME=VALUE, one a line */
    struct screen_size size;
    struct screen_size max_size; /* what Xvfb starts with */
    int keep;                    /* an enum keep */
    int session_bus;             /* an enum bus_choice */
    bool desktop;
    bool prints_url;

    /* Those of xvfb-run. */
    int server_num; /* below 0 for any */
    bool auto_servernum, listen_tcp;
    char *server_args;               /* only while the settings are read */
    struct text_list xvfb_arguments; /* its words, but for the number and the size */
    char *error_file, *auth_file;
    int xauth_protocol; /* both choices are the same one */

    /* For the other commands. */
    char *url, *url_token; /* `url` is NULL if mcp is to capture by itself */
    char *output;
    int bitrate_kbps; /* of a recording; 0 for exact */
    int compression;  /* an enum png_compression */
    int quality;
    int diff_mode; /* an enum diff_mode */
    int threshold;
    double min_score;         /* 0 if it was not given */
    int max_pixels;           /* below 0 if it was not given */
    struct wait_options wait; /* of shot; diff takes what is ignored */
    struct segment_limits segment_limits;
    double constant_fps; /* 0 for each picture once */
};

/* By enum engine_choice, up to a NULL. */
extern const char *const engine_choice_names[];

/* Copies the text. */
int text_list_add(struct text_list *list, const char *text, struct error *err);
void text_list_free(struct text_list *list);
void settings_free(struct settings *settings);

/* The view of a request that says nothing, for view_params_parse to lay a request over. It has no
 * crop, monitor, window or fps. Unless --cursor says otherwise, only a stream shows the pointer. */
struct view_params settings_default_view(const struct settings *settings, bool stream);

/* The source that the settings describe, within their --crop, --monitor or --window. It borrows
 * from the settings. It is not paced, and has no cancel_fd and no accelerator. */
struct source_options settings_source_options(const struct settings *settings);

/* For a command that has no place to say why `auto` passed over the GPU. */
int settings_open_engine(const struct settings *settings, struct engine **out, struct error *err);

/* Whether there is a --crop, --monitor or --window. */
bool settings_confined(const struct settings *settings);
