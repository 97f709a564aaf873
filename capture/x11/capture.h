/* All that is known of a connected display, kept up to date by its events. Events only mark things
 * as stale or damaged, so a burst of them costs one update. */
#pragma once

#include "capture/x11/fetch.h"
#include "capture/x11/framebuffer.h"
#include "capture/x11/pointer.h"
#include "capture/x11/screen.h"

struct x11_capture {
    struct x11_connection conn;
    struct grab_buffer buffer;
    struct framebuffer framebuffer;
    bool is_server_grabbed; /* until capture_release */
    struct band_consumer band_consumer;
    struct x11_screen screen;
    struct pointer pointer;
    struct saver saver;
    struct capture_target main; /* SOURCE_ROOT; the followed windows are its `next` */
    int64_t windows_changed_us;
    bool has_changes; /* an event has changed some target */
};

/* Starts on a connection that has just opened. */
void capture_attach(struct x11_capture *capture, const struct source_options *options);

/* Closes the connection, and every window with it. */
void capture_detach(struct x11_capture *capture);

/* For a detached one. */
void capture_free(struct x11_capture *capture);

void capture_take_events(struct x11_capture *capture);

/* Marks everything as stale, as after requests that went unanswered. */
void capture_invalidate(struct x11_capture *capture);

/* Updates a target and what it depends on. Returns its problem. */
int capture_update(struct x11_capture *capture, struct capture_target *target);

/* Like source_grab. The target's `why` describes its errors, which mean nothing if the connection
 * is down. */
int capture_grab(struct x11_capture *capture, struct capture_target *target, enum grab_mode mode,
                 struct frame *out);

/* Like source_release. An error is the main target's problem. */
int capture_release(struct x11_capture *capture);

/* NULL if it is not followed. */
struct capture_target *capture_find(const struct x11_capture *capture, uint32_t window);

/* NULL with no memory. */
struct capture_target *capture_follow(struct x11_capture *capture, uint32_t window);
void capture_forget(struct x11_capture *capture, uint32_t window);
