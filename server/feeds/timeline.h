/* Puts steps, their pictures and events into the recording, the replay, and the streams of clients
 * that have control. While there is none of those, all of it does nothing. */
#pragma once

#include <jansson.h>

#include "server/feeds/step_coder.h"
#include "server/feeds/window_watch.h"

struct feeds;

/* A zeroed struct is ready. */
struct timeline {
    int64_t picture_count;

    /* The latest picture, which the next step may share. */
    struct {
        int64_t number; /* 0 for none */
        int64_t time_us;
        uint64_t seq; /* of the surface, which no other has */
        struct step_view view;
    } latest;

    struct {
        int64_t number; /* 0 for none */
        int64_t due_us;
        struct step_view view;
    } promised;

    struct window_watch windows;
};

bool timeline_is_recorded(const struct feeds *feeds);

/* Adds the view as it is now, and returns the picture's number: 0 if the surface has no picture. */
int64_t timeline_add_picture(struct feeds *feeds, const struct step_view *view);

/* Returns the number of a picture of the screen's surface that is added a second from now, or at
 * the next call of timeline_catch_up or timeline_add_step. */
int64_t timeline_promise_picture(struct feeds *feeds, const struct step_view *view);

/* These take the JSON object, which is NULL if memory ran out. `source` is the part of the screen
 * that the step's view shows. The event happens now. */
void timeline_add_step(struct feeds *feeds, int64_t began_us, json_t *step, struct rect source);
void timeline_add_event(struct feeds *feeds, json_t *event);
/* Borrows the text of a JSON object. */
int timeline_add_event_text(struct feeds *feeds, int64_t time_us, const char *event,
                            struct error *err);

/* Adds what must not come after the present: the promised picture, and the events of windows. */
void timeline_catch_up(struct feeds *feeds);

/* Call it where a stream or a clip may start: later steps then refer to no earlier picture. */
void timeline_forget_pictures(struct feeds *feeds);

/* Once in each turn. */
void timeline_run(struct feeds *feeds);
