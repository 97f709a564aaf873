/* A seat's own connection to the compositor, and the one place where its thread waits. */
#pragma once

#include "capture/wayland/compositor.h"
#include "input/seat.h"
#include "input/wayland/backlog.h"
#include "input/wayland/deliveries.h"
#include "input/wayland/xwayland.h"

struct line {
    const struct seat_options *options;
    struct compositor compositor;
    struct xwayland xwayland;
    struct deliveries deliveries;
    int events; /* since the last rest */
    int64_t rested_us;
    uint32_t last_key;
    struct backlog backlog; /* as last measured */
};

/* Serves the compositor and the deliveries until that time, or until `first` is readable, which
 * returns 1, or `second`. It may return 0 sooner. FAULT_CANCELLED once waits are abandoned. */
int line_serve_either(struct line *line, int64_t until_us, int first, int second,
                      struct error *err);

static inline int line_serve(struct line *line, int64_t until_us, int fd, struct error *err)
{
    return line_serve_either(line, until_us, fd, -1, err);
}

/* Serves until that time. FAULT_CANCELLED if the server is stopping. */
int line_pause(struct line *line, int64_t until_us, struct error *err);

/* Call it before each press or move. It lets a thousand a second pass. */
int line_pace(struct line *line, struct error *err);

/* Likewise for the characters of a text or the notches of a scroll, counted by `index`. It also
 * waits for a program that has fallen behind, and gives FAULT_TIMEOUT if that reads no more. */
int line_pace_series(struct line *line, size_t index, struct error *err);

/* Notes the key that is about to be pressed, and returns whether it was the last one too. */
bool line_repeats_key(struct line *line, uint32_t key);

/* X programs take a release and a press of one key within a millisecond or so for auto-repeat, and
 * LibreOffice drops that. Call it between them, once the compositor has the release. */
int line_part_same_keys(struct line *line, struct error *err);

/* Returns once the compositor has handled all that was sent. */
int line_sync(struct line *line, struct error *err);

/* Follows that, and returns once Xwayland has taken it too. */
int line_sync_xwayland(struct line *line, struct error *err);

/* Xwayland gives its programs the wheel's position, and GTK and Chromium take the first that they
 * see only as its start. So over an X program the wheel is first nudged back and forth by this
 * distance, 1/256 of a notch, which is the least that mutter passes on. */
#define WHEEL_NUDGE (10.0 / 256)
bool line_points_at_x11(struct line *line);

/* As a seat's await_drop. Only X programs need it. */
void line_await_drop(struct line *line);

void line_free(struct line *line);

/* Appends what another program writes into a pipe for us, and closes that. */
int line_receive(struct line *line, int fd, struct bytes *out, struct error *err);

/* The codes of Linux's input events. */
int button_code(enum button button);
