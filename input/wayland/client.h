/* What the two seats on Wayland start with: a connection to the compositor, and the one place where
 * their thread waits. */
#pragma once

#include <sys/un.h>

#include "capture/programs/threads.h"
#include "capture/wayland/compositor.h"
#include "input/seat.h"
#include "input/wayland/transfers.h"
#include "input/x11/programs.h"

#define SLOW_READERS_MAX 32

/* The compositor's clients that have left events unread. */
struct slow_readers {
    struct {
        uint32_t inode, unread_bytes;
    } sockets[SLOW_READERS_MAX];
    int count;
};

/* A zeroed struct, given its options, is one that is not connected. */
struct wayland_client {
    struct seat seat;
    const struct seat_options *options;
    struct compositor compositor;
    int64_t patience_us; /* for its answer, if that may take longer than usual */
    struct pipe_transfers transfers;
    int events; /* since the last pause */
    int64_t paused_us, input_us;
    uint32_t last_key;
    struct slow_readers slow_readers; /* far behind, as last measured in a series */
    struct slow_readers late_readers; /* behind at all, at the last wayland_await_programs */
    int events_since_await;
    struct thread_watch threads; /* during a scroll */
    int64_t scroll_began_us;
    struct x11_client xwayland;
    struct x11_programs x11_programs;
    char xwayland_name[16];
    int64_t xwayland_searched_us;
};

/* Handles the compositor's events and the transfers until that time, or until `first` is readable,
 * which returns 1, or `second`. It may return 0 sooner. FAULT_CANCELLED once waits are abandoned.
 */
int wayland_poll(struct wayland_client *client, int64_t until_us, int first, int second,
                 struct error *err);

/* Does so until that time. FAULT_CANCELLED if the server is stopping. */
int wayland_pause(struct wayland_client *client, int64_t until_us, struct error *err);

/* Call it before each press or move. It lets a thousand a second pass. */
int wayland_pace(struct wayland_client *client, struct error *err);

/* Likewise for the characters of a text or the notches of a scroll, counted by `index`. It also
 * waits for a program that has fallen behind, and gives FAULT_TIMEOUT if that reads no more. */
int wayland_pace_series(struct wayland_client *client, size_t index, struct error *err);

/* Likewise for a notch, which also waits until programs have handled what came before. Firefox
 * gets each notch twice, and pairs the two up only if it reads no other event along with them. Qt
 * asks Xwayland for the wheel's position when it hears of the nudge, and counts from there. */
int wayland_pace_notch(struct wayland_client *client, size_t index, struct error *err);

/* A seat's await_programs. */
int wayland_await_programs(struct seat *seat, int64_t until_us, struct error *err);

/* Call it before each key's press. X programs take a release and a press of one key within a
 * millisecond for auto-repeat, and LibreOffice drops that. */
int wayland_separate_keys(struct wayland_client *client, uint32_t key, struct error *err);

/* Returns once the compositor has handled all that was sent. */
int wayland_sync(struct wayland_client *client, struct error *err);
/* Likewise for Xwayland. It does nothing with no compositor. */
int wayland_sync_all(struct wayland_client *client, struct error *err);

/* The compositor's. Its path is empty if there is none. */
struct sockaddr_un wayland_socket(const struct wayland_client *client);

void wayland_client_free(struct wayland_client *client);

/* Takes what another program writes into a pipe for us as that type, and closes the pipe. */
int wayland_receive(struct wayland_client *client, int fd, const char *type,
                    struct clipboard_content *content, struct error *err);

/* The codes of Linux's input events. */
int button_code(enum button button);

/* The rest is in xwayland.c. */

/* Follows wayland_sync, and returns once Xwayland has taken all that too. */
int xwayland_sync(struct wayland_client *client, struct error *err);

/* Xwayland gives its programs the wheel's position, and GTK and Chromium take the first that they
 * see only as its start. So over an X program the wheel is first nudged back and forth by this
 * distance, 1/256 of a notch, which is the least that mutter passes on. */
#define WHEEL_NUDGE (10.0 / 256)
bool xwayland_has_pointer(struct wayland_client *client);

/* A seat's calls of these names, for X programs. The others cannot be asked. */
int xwayland_await_programs(struct seat *seat, int64_t until_us, struct error *err);
void xwayland_await_drop(struct seat *seat);
pid_t xwayland_pointed_process(struct seat *seat);
