/* A display's pointer, keyboard and clipboard: what each kind of display implements. Only the
 * seat's thread calls it. A call may block, but never for long on a display that has stopped. */
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "capture/display_address.h"
#include "capture/window.h"
#include "input/batch.h"
#include "input/clipboard.h"

#define PROGRAM_TIMEOUT_US (10 * US_PER_S) /* for a program to take its input */

enum key_mode {
    KEY_AS_PRESSED, /* a Shift that is held stays in force, so that shift+a gives "A" */
    KEY_EXACT,      /* a character comes out as itself */
};

/* All of it outlives the seat. */
struct seat_options {
    const struct display_address *display;
    struct launcher *launcher;   /* NULL unless programs may be started */
    struct clipboard *clipboard; /* to tell of changes */
    const atomic_bool *stopping; /* once it is set, long work ends early with FAULT_CANCELLED */
    int wake_fd;                 /* readable when there is a new task, or `stopping` is set */
    int abandon_fd;              /* once it is readable, nothing waits for the display */
};

/* What is about to be used. */
enum device {
    DEVICE_NONE, /* the pointer only hovers */
    DEVICE_POINTER,
    DEVICE_KEYBOARD,
};

struct seat {
    const struct seat_ops *ops;
    size_t typed; /* `type` adds each character that it gives, so that a failure can say how many */
};

struct seat_ops {
    /* Comes before each task, and connects if need be. FAULT_OFFLINE if the display is not there.
     */
    int (*begin)(struct seat *seat, struct error *err);
    /* Returns once the display has taken all that was sent. It follows every action, and every move
     * and button within one, so it must be quick. */
    int (*commit)(struct seat *seat, struct error *err);

    /* Points are pixels of the screen. A button or a key comes up even if its release fails. */
    int (*move)(struct seat *seat, int x, int y, struct error *err);
    int (*button)(struct seat *seat, enum button button, bool down, struct error *err);
    int (*scroll)(struct seat *seat, int dx, int dy, struct error *err);

    /* Keysyms are canonical, as input/keysyms.h has them. Pressing what is down, or releasing what
     * is not, does nothing. */
    int (*press)(struct seat *seat, uint32_t keysym, enum key_mode mode, struct error *err);
    int (*release)(struct seat *seat, uint32_t keysym, struct error *err);
    /* Exactly these characters, whatever is held or locked. */
    int (*type)(struct seat *seat, const uint32_t *keysyms, size_t count, struct error *err);

    /* Fills `out`, which is empty, in the format that it names: nothing if the selection lacks it.
     */
    int (*read_selection)(struct seat *seat, enum selection selection,
                          struct clipboard_content *out, struct error *err);
    int (*write_selection)(struct seat *seat, enum selection selection,
                           const struct clipboard_content *content, struct error *err);

    /* Handles the display's events until that time, or until wake_fd is readable. It may return
     * sooner. It fails, once, when it finds the connection lost, so that no batch goes on with the
     * next. */
    int (*idle)(struct seat *seat, int64_t until_us, struct error *err);
    /* It gives back all that it has taken, as far as the display answers. */
    void (*close)(struct seat *seat);

    /* Follows the release that ends a drag. It waits until programs take input again. */
    void (*await_drop)(struct seat *seat);
    /* Waits until the programs that the pointer acts on have dealt with what was sent, as far as
     * they can be asked. FAULT_TIMEOUT if that time comes first. */
    int (*await_programs)(struct seat *seat, int64_t until_us, struct error *err);
    /* The process whose X window is under the pointer, or 0. */
    pid_t (*pointed_process)(struct seat *seat);

    /* The rest may be NULL. */

    /* Raises and focuses a window of the source. FAULT_HIDDEN if that device's input would still go
     * to another. Without it, input for one window is refused. */
    int (*focus)(struct seat *seat, uint32_t window, enum device device, struct error *err);
    /* As write_selection of the primary one, but while a program has that, it is taken only when a
     * middle click or Shift+Insert is about to paste it. Editors unselect what they lose. */
    int (*offer_primary)(struct seat *seat, const struct clipboard_content *content,
                         struct error *err);

    /* Fills `out`, which is empty, with each struct window. The ids are those of the source. */
    int (*list_windows)(struct seat *seat, struct bytes *out, struct error *err);
    /* Asks for the change, which the list may show only later. It returns 1 if there is no more to
     * wait for, as when a window that takes no keys has been raised. */
    int (*change_window)(struct seat *seat, const struct window *window, enum window_change change,
                         struct error *err);
    /* Waits until the window manager has done all that follows from a change to that window. */
    int (*await_manager)(struct seat *seat, const struct window *window, struct error *err);
    /* These two return once it has happened. Members of `place` may be PLACEMENT_KEEP. */
    int (*place_window)(struct seat *seat, const struct window *window, struct rect place,
                        struct error *err);
    int (*resize)(struct seat *seat, int width, int height, struct error *err);
};

/* A display that is not there yet is no error. input/seat_thread.c lists each by its kind. */
typedef int seat_opener(struct seat **out, const struct seat_options *options, struct error *err);

seat_opener x11_seat_open, wayland_seat_open, portal_seat_open;
