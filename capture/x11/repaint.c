#include "capture/x11/repaint.h"

#define PATIENCE_US (200 * US_PER_MS)
#define QUIET_US (30 * US_PER_MS)

void repaint_await(struct repaint *repaint, struct changes *changes, struct link *link)
{
    if (!repaint->due_us) /* or a window that is being resized would never be shown */
        repaint->give_up_us = clock_now_us() + PATIENCE_US;
    repaint->due_us = repaint->give_up_us;
    changes_clear(changes, link);
    link_flush(link);
}

void repaint_follow(struct repaint *repaint, struct changes *changes, struct link *link)
{
    int64_t now_us = clock_now_us(), quiet_us = now_us + QUIET_US;
    if (tile_set_any(&changes->marked)) {
        repaint->due_us = quiet_us < repaint->give_up_us ? quiet_us : repaint->give_up_us;
        changes_clear(changes, link);
    }
    if (now_us < repaint->due_us)
        return;
    repaint->due_us = 0;
    tile_set_fill(&changes->marked, true);
}
