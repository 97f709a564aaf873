/* The constants of the stream format, which docs/format.md defines. */
#pragma once

#include "base/portable.h"
#include "base/tiles.h"

#define FORMAT_VERSION 1
#define FORMAT_MAX_MESSAGE_BYTES (1 << 30)
#define MARK_MAX_BYTES 1000
#define VARINT_MAX_BYTES 8
#define VARINT_LIMIT (INT64_C(1) << 53)

enum message_type {
    MESSAGE_SIGNATURE = 0x89,
    MESSAGE_KEY = 'K',
    MESSAGE_UPDATE = 'U',
    MESSAGE_HEARTBEAT = 'H',
    MESSAGE_STATS = 'S',
    MESSAGE_MARK = 'M',
    MESSAGE_DRAFT = 'D',
    MESSAGE_TALLY = 'T',
    MESSAGE_RECORDING = 'R',
    MESSAGE_LOSS = 'L',
    MESSAGE_OUTAGE = 'O',
    MESSAGE_STEP = 'A',
    MESSAGE_STEP_PICTURE = 'P',
    MESSAGE_EVENT = 'E',
};

/* Whether it is only for files, and for clients that have the control token. */
PORTABLE bool format_is_private(int type)
{
    return type == MESSAGE_STEP || type == MESSAGE_STEP_PICTURE || type == MESSAGE_EVENT;
}

enum stream_state {
    STREAM_ONLINE,
    STREAM_OFFLINE,
    STREAM_ENDED,
    /* These say why it is offline. */
    STREAM_HIDDEN,
    STREAM_CLOSED,
    STREAM_MISSING,
    STREAM_BUSY,
    STREAM_STOPPING,
    STREAM_ASKING,
    STREAM_DECLINED,
};

/* The time that passes between two messages. A step back, or forward by over a day, is a join. */
PORTABLE int64_t format_time_between(int64_t before_us, int64_t after_us)
{
    const int64_t day_us = INT64_C(24) * 3600 * 1000 * 1000, gap_us = after_us - before_us;
    return gap_us > 0 && gap_us <= day_us ? gap_us : 0;
}

enum draft_codec {
    DRAFT_NONE,
    DRAFT_VP8,
    DRAFT_JPEG,
};

#define DRAFT_FLAG_BEHIND 1 /* some tiles are older than the picture's time */
#define DRAFT_MAX_RECTS 65535

/* What a client that resumes says of its picture: two 16-bit sides, and a checksum of each tile. */
#define HELD_HEAD_BYTES 4
#define TILE_CHECKSUM_BYTES 6

struct held_picture {
    int width, height; /* 0 for none */
    const uint8_t *checksums;
};

PORTABLE size_t format_checksums_bytes(int width, int height)
{
    return (size_t)tiles_across(width) * (size_t)tiles_across(height) * TILE_CHECKSUM_BYTES;
}

#define TILE_RECORD_BYTES 6
#define LITERAL_BYTES 3

struct motion_vector {
    int16_t dx, dy; /* from a pixel to where it was in the previous picture */
};

/* A run is one byte: its kind, then its length. */
enum run_kind {
    RUN_LITERAL,
    RUN_LEFT,
    RUN_ABOVE,
    RUN_KEPT,
    RUN_MOVED,
    RUN_ROWS_ABOVE,
    RUN_ROWS_KEPT,
    RUN_ROWS_MOVED,
};

#define RUN_LENGTH_BITS 5
#define RUN_MAX_LENGTH 31
#define RUN_TO_END 0
