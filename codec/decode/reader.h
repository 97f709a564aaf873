/* Takes the fields of a message from its bytes. */
#pragma once

#include "base/error.h"
#include "codec/format.h"

struct byte_reader {
    const uint8_t *at, *end;
};

enum varint_result {
    VARINT_READ,
    VARINT_CUT,
    VARINT_TOO_LARGE,
};

static inline size_t reader_left(const struct byte_reader *reader)
{
    return (size_t)(reader->end - reader->at);
}

static inline enum varint_result reader_varint(struct byte_reader *reader, int64_t *out)
{
    *out = 0;
    for (int i = 0; i < VARINT_MAX_BYTES; i++) {
        if (reader->at == reader->end)
            return VARINT_CUT;
        uint8_t byte = *reader->at++;
        *out |= (int64_t)(byte & 0x7f) << 7 * i;
        if (byte < 0x80)
            return *out < VARINT_LIMIT ? VARINT_READ : VARINT_TOO_LARGE;
    }
    return VARINT_TOO_LARGE;
}

static inline int reader_too_short(struct error *err)
{
    return error_set(err, FAULT_CORRUPT, "a message is too short for its fields");
}

static inline int reader_numbers(struct byte_reader *payload, int64_t *numbers, int count,
                                 struct error *err)
{
    for (int i = 0; i < count; i++) {
        enum varint_result result = reader_varint(payload, &numbers[i]);
        if (result == VARINT_CUT)
            return reader_too_short(err);
        if (result == VARINT_TOO_LARGE)
            return error_set(err, FAULT_CORRUPT, "a number is too large");
    }
    return 0;
}

/* Splits off the next `size` bytes, which must be there. */
static inline struct byte_reader reader_take(struct byte_reader *reader, size_t size)
{
    reader->at += size;
    return (struct byte_reader){reader->at - size, reader->at};
}

static inline struct byte_reader reader_take_at_most(struct byte_reader *reader, size_t size)
{
    return reader_take(reader, size < reader_left(reader) ? size : reader_left(reader));
}
