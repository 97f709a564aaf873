#include "capture/x11/changes.h"

#include <math.h>

/* A round takes 1.6 s. In slices it holds no change up for long. */
#define SWEEP_SLICES 4
#define SWEEP_STEP_US (400 * US_PER_MS)

#define MAX_POLLING_FPS 30

xcb_damage_damage_t changes_new_damage(struct x11_connection *conn, xcb_window_t window)
{
    if (!conn->has.damage)
        return 0;
    xcb_damage_damage_t damage = xcb_generate_id(conn->xcb);
    xcb_damage_create(conn->xcb, damage, window, XCB_DAMAGE_REPORT_LEVEL_DELTA_RECTANGLES);
    return damage;
}

void changes_watch(struct changes *changes, struct x11_connection *conn, xcb_window_t window)
{
    if (!changes->damage)
        changes->damage = changes_new_damage(conn, window);
}

void changes_unwatch(struct changes *changes, struct x11_connection *conn)
{
    if (changes->damage)
        xcb_damage_destroy(conn->xcb, changes->damage);
    changes->damage = 0;
}

void changes_free(struct changes *changes)
{
    tile_set_free(&changes->marked);
    tile_set_free(&changes->taken);
    tile_set_free(&changes->late);
    tile_set_free(&changes->consumed);
}

int changes_reset(struct changes *changes, struct rect area, struct error *err)
{
    changes->origin_x = area.x;
    changes->origin_y = area.y;
    struct tile_set *sets[] = {&changes->marked, &changes->taken, &changes->late,
                               &changes->consumed};
    int status = 0;
    for (size_t i = 0; i < COUNT_OF(sets) && status == 0; i++)
        status = tile_set_resize(sets[i], area.width, area.height, err);
    tile_set_fill(&changes->marked, true);
    changes->sweep_due_us = clock_now_us() + (changes->damage ? SWEEP_STEP_US : 0);
    return status;
}

void changes_note(struct changes *changes, xcb_rectangle_t damaged, unsigned sequence)
{
    bool late = changes->taking && (int)(sequence - changes->cleared_by) < 0;
    tile_set_mark(late ? &changes->late : &changes->marked,
                  (struct rect){damaged.x - changes->origin_x, damaged.y - changes->origin_y,
                                damaged.width, damaged.height});
}

static void mark_next_slice(struct changes *changes)
{
    struct tile_set *marked = &changes->marked;
    int height = divide_up(marked->rows, SWEEP_SLICES) * TILE_SIDE;
    tile_set_mark(marked, (struct rect){0, changes->sweep_slice * height, marked->width, height});
    changes->sweep_slice = (changes->sweep_slice + 1) % SWEEP_SLICES;
}

void changes_sweep(struct changes *changes, double fps)
{
    int64_t late_us = clock_now_us() - changes->sweep_due_us;
    if (late_us < 0)
        return;
    int64_t step_us =
        changes->damage ? SWEEP_STEP_US : llround(US_PER_S / fmin(fps, MAX_POLLING_FPS));
    int64_t steps = late_us / step_us + 1;
    changes->sweep_due_us += steps * step_us;
    int slices = changes->damage && steps < SWEEP_SLICES ? (int)steps : SWEEP_SLICES;
    for (int i = 0; i < slices; i++)
        mark_next_slice(changes);
}

void changes_clear(struct changes *changes, struct x11_connection *conn)
{
    if (changes->damage)
        changes->cleared_by =
            xcb_damage_subtract(conn->xcb, changes->damage, XCB_NONE, XCB_NONE).sequence;
    tile_set_fill(&changes->marked, false);
}

const struct tile_set *changes_take(struct changes *changes, struct x11_connection *conn)
{
    struct tile_set spare = changes->taken;
    changes->taken = changes->marked;
    changes->marked = spare;
    changes_clear(changes, conn);
    tile_set_fill(&changes->late, false);
    tile_set_fill(&changes->consumed, false);
    changes->taking = true;
    return &changes->taken;
}

const struct tile_set *changes_missed(struct changes *changes)
{
    changes->taking = false;
    if (!tile_set_any(&changes->late))
        return NULL;
    int columns = changes->late.columns;
    for (int first = 0; first < changes->late.count; first += columns) {
        uint8_t *late = &changes->late.marks[first], *taken = &changes->taken.marks[first];
        bool missed = false;
        for (int i = 0; i < columns; i++) {
            missed |= late[i] > taken[i];
            taken[i] |= late[i];
        }
        for (int i = 0; i < columns; i++)
            late[i] = missed && taken[i];
    }
    return tile_set_any(&changes->late) ? &changes->late : NULL;
}

void changes_drop_consumed(struct changes *changes)
{
    for (int i = 0; i < changes->taken.count; i++)
        changes->taken.marks[i] &= changes->late.marks[i] || !changes->consumed.marks[i];
}

#define REPAINT_TIMEOUT_US (5 * US_PER_S)
/* A program need not paint where it wants its background, so it may be done with tiles left. */
#define PARTLY_PAINTED_US US_PER_S
/* It may also paint a tile in several strokes, or never rest. */
#define QUIET_US (30 * US_PER_MS)
#define LAST_STROKES_US (200 * US_PER_MS)

int repaint_await(struct repaint *repaint, struct rect area, struct changes *changes,
                  struct x11_connection *conn, struct error *err)
{
    int status = tile_set_resize(&repaint->unpainted, area.width, area.height, err);
    if (status < 0)
        return status;
    tile_set_fill(&repaint->unpainted, true);
    if (!repaint->due_us || repaint->drawn_us)
        repaint->asked_us = clock_now_us();
    repaint->due_us = repaint->asked_us + REPAINT_TIMEOUT_US;
    repaint->drawn_us = repaint->painted_us = 0;
    repaint->area = area;
    changes_clear(changes, conn);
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
        return repaint->asked_us + REPAINT_TIMEOUT_US;
    if (tile_set_any(&repaint->unpainted))
        return repaint->painted_us + PARTLY_PAINTED_US;
    return earlier_us(repaint->drawn_us + QUIET_US, repaint->painted_us + LAST_STROKES_US);
}

void repaint_follow(struct repaint *repaint, struct changes *changes, struct x11_connection *conn)
{
    if (tile_set_any(&changes->marked))
        changes_clear(changes, conn); /* so that the next stroke is reported too */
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
