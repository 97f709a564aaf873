/* Writes the messages of a stream. */
#pragma once

#include "base/bytes.h"
#include "codec/engine.h"
#include "codec/format.h"
#include "codec/step_picture.h"

/* One whole message, borrowed from whatever made it. */
struct message {
    const uint8_t *data;
    size_t size;
    size_t literals_bytes; /* at the end; they compress better apart from the rest */
};

/* Opens every stream. */
struct message message_signature(void);

/* Follows the signature if the writer will end the stream with a heartbeat that says so. */
struct message message_recording(void);

/* These two write the head in front of the tiles, in place. */
struct message message_key(const struct coded_tiles *tiles, int64_t time_us, int width, int height);
struct message message_update(const struct coded_tiles *tiles, int64_t time_us);

/* Likewise puts the signature in front of such a message. */
struct message message_after_signature(struct message message);

/* These append a message to `out`. `reason` may be NULL. The `text` of a mark or a loss is
 * UTF-8, of at most MARK_MAX_BYTES. */
int message_heartbeat(struct bytes *out, int64_t time_us, enum stream_state state,
                      const char *reason, struct error *err);
/* Heartbeats that take the time from one date to another, so that none passes in play. */
int message_clock_change(struct bytes *out, int64_t from_us, int64_t to_us, enum stream_state state,
                         const char *reason, struct error *err);
int message_stats(struct bytes *out, const char *json, struct error *err);
int message_mark(struct bytes *out, int64_t time_us, const char *text, struct error *err);
int message_loss(struct bytes *out, const char *text, struct error *err);

/* `patch` is the body of its patch, if it has one. */
int message_step_picture(struct bytes *out, const struct step_picture *picture,
                         const struct coded_tiles *patch, struct error *err);
/* A step or an event, whose `data` is JSON; or the payload of a step picture, which has no time. */
int message_annotation(struct bytes *out, enum message_type type, int64_t time_us, const void *data,
                       size_t size, struct error *err);

struct draft_options {
    enum draft_codec codec; /* DRAFT_NONE for an exact stream */
    bool whole; /* as for a recording: nothing but video is ever late, and one can seek in that */
    bool is_recorded; /* the client saves the stream up to its end; that makes it `whole` too */
};

struct draft {
    bool behind;
    const struct rect *cover;
    int cover_count;
    enum draft_codec codec; /* DRAFT_NONE keeps the last lossy picture */
    struct rect area;
    struct bytes data; /* borrowed */
};

struct tally {
    uint64_t sent_bytes;
    uint64_t link, number; /* for the receipt; a link of 0 asks for none */
};

int message_draft(struct bytes *out, const struct draft *draft, struct error *err);
int message_tally(struct bytes *out, const struct tally *tally, struct error *err);
