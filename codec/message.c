#include "codec/message.h"

#include <string.h>

static uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

/* The format has no negative times, and none from 2^53. */
static uint8_t *put_time(uint8_t *at, int64_t time_us)
{
    return put_varint(at, time_us < 0 ? 0 : time_us < VARINT_LIMIT ? time_us : VARINT_LIMIT - 1);
}

/* The fields at the start of a payload. */
struct fields {
    uint8_t bytes[18 * VARINT_MAX_BYTES];
    size_t size;
};

/* Writes a message up to the end of its fields, and returns the size of that. */
static size_t put_head(uint8_t *out, enum message_type type, const struct fields *fields,
                       size_t rest_bytes)
{
    out[0] = (uint8_t)type;
    uint8_t *at = put_varint(out + 1, fields->size + rest_bytes);
    memcpy(at, fields->bytes, fields->size);
    return (size_t)(at - out) + fields->size;
}

struct message message_signature(void)
{
    static const uint8_t signature[] = {MESSAGE_SIGNATURE, 4, 'T', 'C', 'S', FORMAT_VERSION};
    return (struct message){signature, sizeof signature, 0};
}

struct message message_recording(void)
{
    static const uint8_t recording[] = {MESSAGE_RECORDING, 0};
    return (struct message){recording, sizeof recording, 0};
}

static size_t size_of_body(const struct coded_tiles *tiles)
{
    return tiles->tile_count * TILE_RECORD_BYTES + tiles->runs_bytes + tiles->literals_bytes;
}

static struct message picture_message(enum message_type type, const struct coded_tiles *tiles,
                                      int64_t time_us, int width, int height)
{
    struct fields fields;
    uint8_t *at = put_time(fields.bytes, time_us);
    if (type == MESSAGE_KEY)
        at = put_varint(put_varint(at, (uint64_t)width), (uint64_t)height);
    at = put_varint(put_varint(at, tiles->tile_count), tiles->runs_bytes);
    fields.size = (size_t)(at - fields.bytes);

    uint8_t head[CODED_HEADROOM_BYTES];
    size_t body_bytes = size_of_body(tiles);
    size_t head_bytes = put_head(head, type, &fields, body_bytes);
    memcpy(tiles->data - head_bytes, head, head_bytes);
    return (struct message){tiles->data - head_bytes, head_bytes + body_bytes,
                            tiles->literals_bytes};
}

struct message message_key(const struct coded_tiles *tiles, int64_t time_us, int width, int height)
{
    return picture_message(MESSAGE_KEY, tiles, time_us, width, height);
}

struct message message_update(const struct coded_tiles *tiles, int64_t time_us)
{
    return picture_message(MESSAGE_UPDATE, tiles, time_us, 0, 0);
}

struct message message_after_signature(struct message message)
{
    struct message signature = message_signature();
    message.data = memcpy((uint8_t *)message.data - signature.size, signature.data, signature.size);
    message.size += signature.size;
    return message;
}

static int append(struct bytes *out, enum message_type type, const struct fields *fields,
                  const void *rest, size_t rest_bytes, struct error *err)
{
    int status = bytes_reserve(out, 1 + VARINT_MAX_BYTES + fields->size + rest_bytes, err);
    if (status < 0)
        return status;
    out->size += put_head(out->data + out->size, type, fields, rest_bytes);
    return bytes_append(out, rest, rest_bytes, err);
}

static int append_with_text(struct bytes *out, enum message_type type, const struct fields *fields,
                            const char *text, struct error *err)
{
    return append(out, type, fields, text, strlen(text), err);
}

int message_heartbeat(struct bytes *out, int64_t time_us, enum stream_state state,
                      const char *reason, struct error *err)
{
    struct fields fields;
    fields.size = (size_t)(put_time(fields.bytes, time_us) - fields.bytes);
    fields.bytes[fields.size++] = (uint8_t)state;
    return append_with_text(out, MESSAGE_HEARTBEAT, &fields, reason ? reason : "", err);
}

int message_clock_change(struct bytes *out, int64_t from_us, int64_t to_us, enum stream_state state,
                         const char *reason, struct error *err)
{
    /* Neither a step back nor one of over a day is played. */
    const int64_t times_us[] = {from_us, 0, to_us};
    int status = 0;
    for (size_t i = 0; i < COUNT_OF(times_us) && status == 0; i++)
        status = message_heartbeat(out, times_us[i], state, reason, err);
    return status;
}

int message_stats(struct bytes *out, const char *json, struct error *err)
{
    struct fields none = {0};
    return append_with_text(out, MESSAGE_STATS, &none, json, err);
}

int message_annotation(struct bytes *out, enum message_type type, int64_t time_us, const void *data,
                       size_t size, struct error *err)
{
    struct fields fields = {0};
    if (type != MESSAGE_STEP_PICTURE)
        fields.size = (size_t)(put_time(fields.bytes, time_us) - fields.bytes);
    return append(out, type, &fields, data, size, err);
}

int message_mark(struct bytes *out, int64_t time_us, const char *text, struct error *err)
{
    return message_annotation(out, MESSAGE_MARK, time_us, text, strlen(text), err);
}

int message_loss(struct bytes *out, const char *text, struct error *err)
{
    struct fields none = {0};
    return append_with_text(out, MESSAGE_LOSS, &none, text, err);
}

static uint8_t *put_rect(uint8_t *at, struct rect rect)
{
    at = put_varint(put_varint(at, (uint64_t)rect.x), (uint64_t)rect.y);
    return put_varint(put_varint(at, (uint64_t)rect.width), (uint64_t)rect.height);
}

int message_step_picture(struct bytes *out, const struct step_picture *picture,
                         const struct coded_tiles *patch, struct error *err)
{
    const int64_t numbers[] = {picture->number, picture->gray,         picture->width,
                               picture->height, picture->canvas_width, picture->canvas_height,
                               picture->left,   picture->top};
    struct fields fields;
    uint8_t *at = fields.bytes;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        at = put_varint(at, (uint64_t)numbers[i]);
    at = put_rect(at, picture->copy);
    bool has_patch = !rect_is_empty(picture->patch);
    if (has_patch)
        at = put_varint(put_varint(put_rect(at, picture->patch), patch->tile_count),
                        patch->runs_bytes);
    fields.size = (size_t)(at - fields.bytes);
    return has_patch
               ? append(out, MESSAGE_STEP_PICTURE, &fields, patch->data, size_of_body(patch), err)
               : append(out, MESSAGE_STEP_PICTURE, &fields, "", 0, err);
}

int message_draft(struct bytes *out, const struct draft *draft, struct error *err)
{
    struct fields fields = {{draft->behind ? DRAFT_FLAG_BEHIND : 0}, 0};
    fields.size =
        (size_t)(put_varint(fields.bytes + 1, (uint64_t)draft->cover_count) - fields.bytes);
    struct bytes rest = {0};
    size_t rects_bytes = (size_t)(draft->cover_count + 1) * 4 * VARINT_MAX_BYTES;
    int status = bytes_reserve(&rest, rects_bytes + draft->data.size, err);
    if (status < 0)
        return status;
    uint8_t *at = rest.data;
    for (int i = 0; i < draft->cover_count; i++)
        at = put_rect(at, draft->cover[i]);
    if (draft->codec != DRAFT_NONE) {
        *at++ = (uint8_t)draft->codec;
        at = mempcpy(put_rect(at, draft->area), draft->data.data, draft->data.size);
    }
    status = append(out, MESSAGE_DRAFT, &fields, rest.data, (size_t)(at - rest.data), err);
    bytes_free(&rest);
    return status;
}

int message_tally(struct bytes *out, const struct tally *tally, struct error *err)
{
    struct fields fields;
    uint8_t *at = put_varint(put_varint(fields.bytes, tally->sent_bytes), tally->link);
    fields.size = (size_t)(put_varint(at, tally->number) - fields.bytes);
    return append(out, MESSAGE_TALLY, &fields, "", 0, err);
}
