/* The PipeWire streams of the monitors that the portal has granted. Each keeps its last frame. */
#pragma once

#include "capture/portal/remote.h"
#include "capture/screen_image.h"

struct portal_streams;

/* FAULT_NO_LIBRARY with no libpipewire. */
int streams_load(struct error *err);

/* It takes the descriptor, after a failure too. */
int streams_open(struct portal_streams **out, int pipewire_fd, const struct grant *grant,
                 struct error *err);
/* NULL is fine. */
void streams_close(struct portal_streams *streams);

/* Readable when streams_serve has work. */
int streams_fd(const struct portal_streams *streams);

/* May bring `due_us` forward. Sets the sizes of the grant's `monitors`. FAULT_PENDING until each
 * has had a frame, and FAULT_OFFLINE once a stream has ended. */
int streams_serve(struct portal_streams *streams, struct logical_monitor *monitors, int64_t *due_us,
                  struct error *err);

bool streams_have_changes(const struct portal_streams *streams);
/* Paints the frames that are new, or `all`. */
void streams_paint(struct portal_streams *streams, struct screen_image *screen, bool all);
void streams_cursor(struct portal_streams *streams, const struct screen_image *screen,
                    struct cursor *out);
