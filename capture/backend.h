/* What each kind of source provides. The operations are those of source.h. */
#pragma once

#include "capture/screen_image.h"

struct source_ops {
    void (*close)(struct source *source);
    struct source_wakeup (*wakeup)(struct source *source);
    void (*poll)(struct source *source);
    bool (*has_changes)(const struct source *source, uint32_t window);
    int (*grab)(struct source *source, uint32_t window, enum grab_mode mode, struct frame *out,
                struct error *err);
    int (*release)(struct source *source, struct error *err); /* or NULL */
    /* These are NULL for a source with no windows and no pointer. */
    int (*locate)(struct source *source, uint32_t window, struct rect *place, struct error *err);
    void (*forget_window)(struct source *source, uint32_t window);
    void (*window_key)(struct source *source, uint32_t window, char key[WINDOW_KEY_SIZE]);
    void (*cursor)(struct source *source, struct cursor *out);

    int (*describe)(struct source *source, struct screen_layout *layout, struct error *err);
};

/* The first member of each kind's own struct. */
struct source {
    const struct source_ops *ops;
    struct source_options options;
    struct source_status status;
    struct display_address display;
    /* While it is online: the monitors, if it knows any, and the part of their screen that it
     * shares. */
    const struct monitor *monitors;
    int monitor_count;
    struct rect area;
    struct screen_layout layout; /* its arrays are from malloc */
};

int x11_source_open(struct source **out, const struct source_options *options, struct error *err);
int wayland_source_open(struct source **out, const struct source_options *options,
                        struct error *err);
int portal_source_open(struct source **out, const struct source_options *options,
                       struct error *err);
int video_source_open(struct source **out, const struct source_options *options, struct error *err);
int swap_chain_source_open(struct source **out, const struct source_options *options,
                           struct error *err);

/* For a source that is no display. It gives FAULT_NO_WINDOW. */
int source_has_no_windows(uint32_t window, struct error *err);

/* Gives the reason why it is offline, and FAULT_OFFLINE. */
int source_offline(const struct source *source, struct error *err);

/* The name in the options, or the usual one. */
const char *source_wayland_name(const struct source_options *options);

/* Polls until it is online, has a cause other than FAULT_PENDING, or the time has passed. */
void source_await_start(struct source *source, int timeout_ms);

/* Sets the status: online with `image` if `code` is 0, else offline for that reason. */
void source_set_outcome(struct source *source, int code, const struct error *why,
                        const struct screen_image *image);
