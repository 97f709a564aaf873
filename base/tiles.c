#include "base/tiles.h"

#include <stdlib.h>
#include <string.h>

int tile_set_resize(struct tile_set *set, int width, int height, struct error *err)
{
    int columns = tiles_across(width);
    int rows = tiles_across(height);
    uint8_t *marks = calloc((size_t)columns, (size_t)rows);
    if (!marks)
        return error_no_memory(err);
    free(set->marks);
    *set = (struct tile_set){width, height, columns, rows, columns * rows, marks};
    return 0;
}

void tile_set_free(struct tile_set *set)
{
    free(set->marks);
    *set = (struct tile_set){0};
}

void tile_set_fill(struct tile_set *set, bool marked)
{
    if (set->marks)
        memset(set->marks, marked, (size_t)set->count);
}

void tile_set_mark(struct tile_set *set, struct rect area)
{
    area = rect_intersect(area, (struct rect){0, 0, set->width, set->height});
    if (rect_is_empty(area))
        return;
    int first_column = area.x / TILE_SIDE;
    int columns = tiles_across(area.x + area.width) - first_column;
    for (int row = area.y / TILE_SIDE; row < tiles_across(area.y + area.height); row++)
        memset(&set->marks[row * set->columns + first_column], 1, (size_t)columns);
}

bool tile_set_any(const struct tile_set *set)
{
    return set->marks && memchr(set->marks, 1, (size_t)set->count);
}

bool tile_set_any_in_row(const struct tile_set *set, int row)
{
    return memchr(&set->marks[row * set->columns], 1, (size_t)set->columns);
}

bool tile_set_any_in(const struct tile_set *set, struct rect area)
{
    int first_column = area.x / TILE_SIDE;
    int columns = tiles_across(area.x + area.width) - first_column;
    for (int row = area.y / TILE_SIDE; row < tiles_across(area.y + area.height); row++) {
        if (memchr(&set->marks[row * set->columns + first_column], 1, (size_t)columns))
            return true;
    }
    return false;
}

struct rect tile_set_row_bounds(const struct tile_set *set, int row)
{
    struct rect part = {0};
    for (struct tile_span span = {0}; tile_set_next_span(set, row, set->columns, &span);)
        part = rect_union(part, (struct rect){span.first * TILE_SIDE, row * TILE_SIDE,
                                              (span.end - span.first) * TILE_SIDE, TILE_SIDE});
    return rect_intersect(part, (struct rect){0, 0, set->width, set->height});
}

int tile_set_marked(const struct tile_set *set, int total)
{
    if (!set)
        return total;
    int marked = 0;
    for (int i = 0; i < total; i++)
        marked += set->marks[i];
    return marked;
}

bool tile_set_next_span(const struct tile_set *set, int row, int columns, struct tile_span *span)
{
    const uint8_t *marks = set ? &set->marks[row * columns] : NULL;
    span->first = span->end;
    if (marks) {
        const uint8_t *first = memchr(marks + span->first, 1, (size_t)(columns - span->first));
        span->first = first ? (int)(first - marks) : columns;
    }
    span->end = span->first;
    while (span->end < columns && (!marks || marks[span->end]))
        span->end++;
    return span->first < span->end;
}

void tile_set_stamp(const struct tile_set *set, uint64_t *stamps, uint64_t stamp)
{
    for (int i = 0; i < set->count; i++) {
        if (set->marks[i])
            stamps[i] = stamp;
    }
}

void tile_set_mark_later(struct tile_set *set, const uint64_t *stamps, uint64_t stamp)
{
    for (int i = 0; i < set->count; i++)
        set->marks[i] = stamps[i] > stamp;
}
