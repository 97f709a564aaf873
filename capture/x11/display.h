/* All that is known of a connected display, kept up to date by its events. Events only mark things
 * as stale or damaged, so a burst of them costs one update. */
#pragma once

#include "capture/x11/framebuffer.h"
#include "capture/x11/pointer.h"
#include "capture/x11/saver.h"
#include "capture/x11/staging.h"

struct x11_capture {
    struct link link;
    struct staging staging;
    struct framebuffer framebuffer;
    bool stands_still; /* the server is grabbed, until display_release */
    struct band_taker band_taker;
    struct screen screen;
    struct pointer pointer;
    struct saver saver;
    struct target main; /* what SOURCE_ROOT stands for; the followed windows are its `next` */
    bool has_news;      /* an event has given some target news */
};

/* Starts on a link that has just opened. */
void display_attach(struct x11_capture *display, const struct source_options *options);

/* Closes the link, and every window with it. */
void display_detach(struct x11_capture *display);

/* For a detached one. */
void display_free(struct x11_capture *display);

void display_take_events(struct x11_capture *display);

/* After a silence, in which some requests went unanswered. */
void display_doubt_all(struct x11_capture *display);

/* Updates a target and what it depends on. Returns its problem. */
int display_update(struct x11_capture *display, struct target *target);

/* Like source_grab. The target's `why` describes its errors, which mean nothing if the link is
 * down. */
int display_grab(struct x11_capture *display, struct target *target, enum grab_mode mode,
                 struct frame *out);

/* Like source_release. An error is the main target's problem. */
int display_release(struct x11_capture *display);

/* NULL if it is not followed. */
struct target *display_find(const struct x11_capture *display, uint32_t window);

/* NULL with no memory. */
struct target *display_follow(struct x11_capture *display, uint32_t window);
void display_forget(struct x11_capture *display, uint32_t window);
