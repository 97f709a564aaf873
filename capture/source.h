/* Where pictures come from: an X display, a Wayland compositor, a file or a pipe. One thread uses a
 * source.
 *
 * No call waits for input to arrive, and none waits more than two seconds on a silent X server. The
 * caller sleeps as source_wakeup says, calls source_poll, and grabs when it suits. */
#pragma once

#include <errno.h>

#include "base/log.h"
#include "base/pixels.h"
#include "base/tiles.h"
#include "capture/accelerator.h"
#include "capture/display_address.h"
#include "capture/window.h"

struct decoded;
struct source;
struct swap_chain;

/* The whole source, as opposed to one of its windows. */
#define SOURCE_ROOT 0

/* A confined source acts as if this part were the whole screen, and never yields anything else. The
 * crop counts from the corner of the monitor or window, if there is one. */
struct confinement {
    struct rect crop;    /* empty for none */
    const char *monitor; /* a name or an index; NULL for none */
    uint32_t window;     /* 0 for none */
};

static inline bool confinement_is_set(const struct confinement *confinement)
{
    return !rect_is_empty(confinement->crop) || confinement->monitor || confinement->window;
}

/* Takes rows of the root's next frame while the rest is still being fetched. If it returns true,
 * those tiles are left out of that frame's damage. */
struct band_consumer {
    bool (*take)(void *context, const struct pixels *frame, const struct tile_set *band);
    void *context;
};

/* The strings must outlive the source. */
struct source_options {
    const char *spec;                   /* as --source spells it */
    struct swap_chain *swap_chain;      /* if set, its frames take the place of that */
    const char *display;                /* of X11, as $DISPLAY; may be NULL */
    const char *wayland_display;        /* as $WAYLAND_DISPLAY, or a socket's path; may be NULL */
    const char *framebuffer;            /* the file of `Xvfb -fbdir`, or NULL */
    struct band_consumer band_consumer; /* may be zeroed */
    struct confinement confinement;
    bool controls; /* where the user is asked for the screen, ask for its input too */
    bool launches; /* whoever controls it may start programs */
    bool paced;    /* play files in real time, skipping late frames; else yield each in turn */
    double fps;    /* the pace of formats that have none of their own */
    int cancel_fd; /* or -1. Once it is readable, waiting calls give up with FAULT_CANCELLED. */
    struct accelerator accelerator; /* may be zeroed */
    struct logger log;              /* for warnings */
};

struct source_status {
    const char *kind;   /* "x11", "wayland", "raw", "image", "y4m", "mjpeg", "stream" or "array" */
    const char *method; /* how pixels are fetched, such as "shm-fd" */
    bool live;          /* a screen, which has a pointer and can come and go; not a file */
    bool tells_of_pointer;  /* a move wakes the caller, who need not keep asking */
    bool keeps_every_frame; /* each frame must be grabbed, and makes an update even if it repeats */
    bool needs_gpu; /* a grab is pending until the accelerator is the CUDA engine, on `gpu` */
    int gpu;
    bool online;        /* there is a picture to grab */
    bool ended;         /* no more frames will come; the last one stays, and stays online */
    bool failed;        /* it ended on bad input, and `error` says how */
    struct error error; /* why it is offline or failed, or a warning on how it ended; else empty */
    int width, height;  /* 0 until known */
    const char *blanked_by; /* "screen saver", "DPMS" or NULL */
    /* When a top-level window last came or went; 0 if the source cannot tell. */
    int64_t windows_changed_us;
    uint64_t skipped_frames;  /* corrupt ones */
    const char *fallbacks[4]; /* what stands in for absent X extensions; NULL after the last */
};

/* Borrowed until the next source_poll, source_grab or source_forget_window. */
struct frame {
    struct pixels pixels;          /* any pixels; unused if `yuv` is set */
    const struct yuv_planes *yuv;  /* or NULL */
    const struct tile_set *damage; /* only these tiles hold valid pixels; NULL for all */
    int64_t time_us;               /* clock_now_us, or a file's own time if it is not paced */
    struct rect place;             /* where it lies in the root */
    size_t grabbed_bytes;
};

enum grab_mode {
    GRAB_KNOWN, /* the changes that source_poll has found */
    GRAB_NOW,   /* all that has been drawn until now, which may take a round trip */
    GRAB_WHOLE, /* every tile, changed or not */
};

struct monitor {
    char name[64];
    struct rect place;
    bool primary;
};

struct abilities {
    bool list_windows, view_windows;
    bool separate_pointer; /* else a view shows only where our own input has put it */
    bool input, clipboard;
};

struct screen_layout {
    struct abilities can;
    int width, height;
    int max_width, max_height; /* of a virtual screen, which can have any size up to that; else 0 */
    struct monitor *monitors;
    struct window *windows; /* from bottom to top, with hidden ones among them */
    int monitor_count, window_count;
    bool has_pointer;
    int pointer_x, pointer_y;
};

/* FAULT_INVALID for a bad spec; other faults for a file that cannot be opened or has a bad header.
 * A display that is not there is no error: the source starts offline and keeps trying. */
int source_open(struct source **out, const struct source_options *options, struct error *err);
void source_close(struct source *source);

const struct source_status *source_status(const struct source *source);
const struct display_address *source_display(const struct source *source);

/* Call source_poll once `fd` (-1 for none) is readable or clock_now_us reaches `due_us` (INT64_MAX
 * for never). Ask anew before every sleep. A frame that waits to be grabbed wakes nobody again. */
struct source_wakeup {
    int fd;
    int64_t due_us;
};

struct source_wakeup source_wakeup(struct source *source);

/* Takes in events and input, reconnects, and schedules the sweep for changes that X did not report.
 * It updates the status. */
void source_poll(struct source *source);

/* Whether a grab of GRAB_KNOWN has something to tell, be it a frame or a closed window. */
bool source_has_changes(const struct source *source, uint32_t window);

/* Returns 1 with a frame, or 0 if nothing has changed. The first frame of a window, of a size and
 * after a reconnection is whole. The first grab of a window starts following it.
 *
 * FAULT_PENDING      The frame is on its way. Grab with GRAB_KNOWN once source_has_changes.
 * FAULT_NO_WINDOW    There is no such window, or it has closed.
 * FAULT_HIDDEN       The window is hidden for now.
 * FAULT_UNSUPPORTED  This display gives no window by itself.
 * FAULT_FORBIDDEN    The source is confined, and so shares no window.
 * FAULT_OFFLINE      If that is because the part that the source is confined to is missing, the
 *                    error's cause is one of these faults, or FAULT_NO_MONITOR. */
int source_grab(struct source *source, uint32_t window, enum grab_mode mode, struct frame *out,
                struct error *err);
/* Call it as soon as a frame has been read: the display may be standing still for it. After an
 * error the frame was no good. */
int source_release(struct source *source, struct error *err);
void source_forget_window(struct source *source, uint32_t window);

/* The `place` that a frame of that window would have now. It fetches no pixels, waits for none and
 * does not follow the window. The faults are those of source_grab, but for FAULT_PENDING. */
int source_locate(struct source *source, uint32_t window, struct rect *place, struct error *err);

/* Asks where the pointer is now, in the root's coordinates. The image is borrowed until the next
 * call of this. With no pointer to show, its place is empty. */
void source_cursor(struct source *source, struct cursor *out);

/* By name or index, with no round trip. The text of FAULT_NO_MONITOR lists the monitors. */
int source_find_monitor(struct source *source, const char *name, struct rect *out,
                        struct error *err);

/* That of a window, visible or not. It is empty if there is no such window. */
int source_window_key(struct source *source, uint32_t window, char key[WINDOW_KEY_SIZE],
                      struct error *err);

/* The layout is borrowed until the next call of this. */
int source_describe(struct source *source, const struct screen_layout **out, struct error *err);

struct annotation_listener {
    /* Gets all but pictures and heartbeats as they are read, with its time counted as the frames'
     * times are. */
    void (*hear)(void *context, const struct decoded *annotation);
    void *context;
};

/* For a caller that makes a recording of a stream: source. Other sources have no annotations. */
void source_listen_for_annotations(struct source *source, struct annotation_listener listener);
