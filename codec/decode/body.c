#include "codec/decode/body.h"

#include <string.h>

struct painter {
    struct body body;
    const struct pixels *now, *old;
    struct rect tile;
    int dx, dy;
    struct error *err;
};

static int corrupt(const struct painter *painter, const char *fault)
{
    return error_set(painter->err, FAULT_CORRUPT, "%s in the tile at %d,%d", fault, painter->tile.x,
                     painter->tile.y);
}

/* Red and blue are summed apart from green, so that no carry reaches a neighbour. */
static void add_literals(uint32_t *to, uint32_t left, const uint8_t *literals, int count)
{
    uint32_t green = left >> 8, outer = left & 0xff00ff;
    for (int i = 0; i < count; i++, literals += LITERAL_BYTES) {
        green += literals[1];
        outer = (outer + literals[0] + (literals[2] << 16) + literals[1] * 0x10001U) & 0xff00ff;
        to[i] = outer | (green & 0xff) << 8;
    }
}

/* From outside a picture, or from none, comes black. */
static void copy_pixels(uint32_t *to, const struct pixels *from, int x, int y, int count)
{
    if (from && y >= 0)
        memcpy(to, pixels_row(from, y) + x, (size_t)count * 4);
    else
        memset(to, 0, (size_t)count * 4);
}

static int paint_run(struct painter *painter, enum run_kind kind, int x, int y, int count)
{
    uint32_t *to = pixels_row(painter->now, y) + x;
    uint32_t left = x > 0 ? to[-1] : 0;
    switch (kind) {
    case RUN_LITERAL:
        if (reader_left(&painter->body.literals) < (size_t)count * LITERAL_BYTES)
            return corrupt(painter, "the literals give out");
        add_literals(to, left, painter->body.literals.at, count);
        painter->body.literals.at += (size_t)count * LITERAL_BYTES;
        return 0;
    case RUN_LEFT:
        for (int i = 0; i < count; i++)
            to[i] = left;
        return 0;
    case RUN_ABOVE:
    case RUN_ROWS_ABOVE:
        copy_pixels(to, painter->now, x, y - 1, count);
        return 0;
    case RUN_KEPT:
    case RUN_ROWS_KEPT:
        copy_pixels(to, painter->old, x, y, count);
        return 0;
    default:
        x += painter->dx;
        y += painter->dy;
        if (x < 0 || y < 0 || x + count > painter->now->width || y >= painter->now->height)
            return corrupt(painter, "a moved run reads outside the picture");
        copy_pixels(to, painter->old, x, y, count);
        return 0;
    }
}

static int paint_tile(struct painter *painter)
{
    struct rect tile = painter->tile;
    int status = 0;
    for (int x = 0, y = 0; y < tile.height && status == 0;) {
        if (reader_left(&painter->body.runs) == 0)
            return corrupt(painter, "the runs give out");
        uint8_t run = *painter->body.runs.at++;
        enum run_kind kind = run >> RUN_LENGTH_BITS;
        bool of_rows = kind >= RUN_ROWS_ABOVE;
        int room = of_rows ? tile.height - y : tile.width - x;
        int length = (run & RUN_MAX_LENGTH) == RUN_TO_END ? room : run & RUN_MAX_LENGTH;
        if (length > room)
            return corrupt(painter, "a run passes the end of its row or tile");
        if (of_rows && x > 0)
            return corrupt(painter, "a run of rows starts in the middle of a row");
        if (of_rows) {
            for (int end = y + length; y < end && status == 0; y++)
                status = paint_run(painter, kind, tile.x, tile.y + y, tile.width);
            continue;
        }
        status = paint_run(painter, kind, tile.x + x, tile.y + y, length);
        x = length == room ? 0 : x + length;
        y += length == room;
    }
    return status;
}

static uint16_t take_field(struct byte_reader *records)
{
    const uint8_t *field = reader_take(records, 2).at;
    return (uint16_t)(field[0] | field[1] << 8);
}

int body_read(struct byte_reader payload, struct body *out, struct error *err)
{
    int64_t sizes[2] = {0};
    int status = reader_numbers(&payload, sizes, 2, err);
    if (status < 0)
        return status;
    int64_t records_bytes = sizes[0] * TILE_RECORD_BYTES, runs_bytes = sizes[1];
    if (records_bytes + runs_bytes > (int64_t)reader_left(&payload))
        return reader_too_short(err);
    out->records = reader_take(&payload, (size_t)records_bytes);
    out->runs = reader_take(&payload, (size_t)runs_bytes);
    out->literals = payload;
    return 0;
}

int body_paint(struct body body, const struct pixels *now, const struct pixels *old,
               struct tile_set *painted, struct error *err)
{
    struct painter painter = {.body = body, .now = now, .old = old, .err = err};
    for (int index = 0; reader_left(&body.records) > 0; index++) {
        index += take_field(&body.records);
        painter.dx = (int16_t)take_field(&body.records);
        painter.dy = (int16_t)take_field(&body.records);
        if (index >= painted->count)
            return error_set(err, FAULT_CORRUPT, "tile %d is past the last one, %d", index,
                             painted->count - 1);
        painted->marks[index] = 1;
        painter.tile = tile_rect(index, now->width, now->height);
        int status = paint_tile(&painter);
        if (status < 0)
            return status;
    }
    if (reader_left(&painter.body.runs) > 0)
        return error_set(err, FAULT_CORRUPT, "runs are left over after the last tile");
    if (reader_left(&painter.body.literals) > 0)
        return error_set(err, FAULT_CORRUPT, "literals are left over after the last tile");
    return 0;
}
