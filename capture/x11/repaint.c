#include "capture/x11/repaint.h"

#define PATIENCE_US (5 * US_PER_S)
/* A program need not paint where it wants its background, so it may be done with tiles left. */
#define PARTLY_PAINTED_US US_PER_S
/* It may also paint a tile in several strokes, or never rest. */
#define QUIET_US (30 * US_PER_MS)
#define LAST_STROKES_US (200 * US_PER_MS)

int repaint_await(struct repaint *repaint, struct rect area, struct changes *changes,
                  struct link *link, struct error *err)
{
    int status = tile_set_resize(&repaint->unpainted, area.width, area.height, err);
    if (status < 0)
        return status;
    tile_set_fill(&repaint->unpainted, true);
    if (!repaint->due_us || repaint->drawn_us)
        repaint->asked_us = clock_now_us();
    repaint->due_us = repaint->asked_us + PATIENCE_US;
    repaint->drawn_us = repaint->painted_us = 0;
    repaint->area = area;
    changes_clear(changes, link);
    return 0;
}

void repaint_note(struct repaint *repaint, struct rect damaged)
{
    if (!repaint->due_us)
        return;
    struct tile_set *unpainted = &repaint->unpainted;
    repaint->due_us = repaint->drawn_us = clock_now_us();
    damaged = rect_moved(damaged, -repaint->area.x, -repaint->area.y);
    for (int i = 0; i < unpainted->count; i++) {
        struct rect tile = tile_rect(i, unpainted->width, unpainted->height);
        if (unpainted->marks[i] && !rect_is_empty(rect_intersect(tile, damaged))) {
            unpainted->marks[i] = 0;
            repaint->painted_us = repaint->drawn_us;
        }
    }
}

static int64_t end_us(const struct repaint *repaint)
{
    if (!repaint->painted_us)
        return repaint->asked_us + PATIENCE_US;
    if (tile_set_any(&repaint->unpainted))
        return repaint->painted_us + PARTLY_PAINTED_US;
    return earlier_us(repaint->drawn_us + QUIET_US, repaint->painted_us + LAST_STROKES_US);
}

void repaint_follow(struct repaint *repaint, struct changes *changes, struct link *link)
{
    if (tile_set_any(&changes->marked))
        changes_clear(changes, link); /* so that the next stroke is reported too */
    repaint->due_us = end_us(repaint);
    if (clock_now_us() < repaint->due_us)
        return;
    if (repaint->drawn_us)
        repaint_end(repaint, changes);
    else
        repaint->due_us = INT64_MAX;
}

void repaint_end(struct repaint *repaint, struct changes *changes)
{
    repaint->due_us = 0;
    tile_set_fill(&changes->marked, true);
}
