/* The PipeWire streams of the monitors that the portal has granted. Each keeps its newest buffer.
 */
#pragma once

#include "capture/mosaic.h"
#include "capture/portal/remote.h"

struct casts;

/* FAULT_NO_LIBRARY with no libpipewire. */
int casts_load(struct error *err);

/* It takes the descriptor, after a failure too. */
int casts_open(struct casts **out, int pipewire_fd, const struct grant *grant, struct error *err);
/* NULL is fine. */
void casts_close(struct casts *casts);

/* Readable when casts_serve has work. */
int casts_fd(const struct casts *casts);

/* May bring `due_us` forward. Sets the sizes of the grant's `panes`. FAULT_PENDING until each has
 * had a frame, and FAULT_OFFLINE once a stream has ended. */
int casts_serve(struct casts *casts, struct pane *panes, int64_t *due_us, struct error *err);

bool casts_have_news(const struct casts *casts);
/* Paints the frames that are new, or `all`. */
void casts_paint(struct casts *casts, struct mosaic *mosaic, bool all);
void casts_cursor(struct casts *casts, const struct mosaic *mosaic, struct cursor *out);
