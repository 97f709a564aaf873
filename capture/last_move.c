#include "capture/last_move.h"

#include "base/clock.h"
#include "capture/arrow.h"

/* A person may have moved the pointer since, so the arrow does not stay. */
#define SHOWN_US (10 * US_PER_S)

void last_move_note(struct last_move *move, int x, int y)
{
    move->place = (uint32_t)x << 16 | (uint32_t)y;
    move->time_us = clock_now_us();
}

void last_move_cursor(const struct last_move *move, struct rect area, struct cursor *out)
{
    int64_t time_us = move->time_us;
    uint32_t place = move->place;
    int x = (int)(place >> 16), y = (int)(place & 0xffff);
    if (!time_us || clock_now_us() > time_us + SHOWN_US ||
        !rect_contains(area, (struct rect){x, y, 1, 1}))
        return;
    *out = arrow_cursor();
    out->place = rect_moved(out->place, x - area.x, y - area.y);
}
