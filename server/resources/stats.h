/* What the server measures. It has a lock of its own, which nobody holds for long, so that the
 * figures can be read while the loop is waiting on a display. Safe from any thread. */
#pragma once

#include <jansson.h>

#include "capture/source.h"
#include "lib/view_shape.h"
#include "server/resources/budget.h"

struct stats;

enum counter {
    COUNTER_FRAMES,
    COUNTER_CAPTURED_BYTES,
    COUNTER_PICTURE_BYTES, /* of the pictures that were coded, as raw RGB */
    COUNTER_ENCODED_BYTES,
    COUNTER_SENT_BYTES,
    COUNTER_CATCH_UPS,
    COUNTER_COUNT,
};

enum stage {
    STAGE_GRAB,
    STAGE_COMPARE,
    STAGE_SCALE,
    STAGE_ENCODE,
    STAGE_GZIP,
    STAGE_PNG,
    STAGE_JPEG,
    STAGE_DRAFT,
    STAGE_COUNT,
};

#define STAGE_BUCKETS 12

extern const char *const stage_names[STAGE_COUNT];
extern const int64_t stage_bucket_limits_us[STAGE_BUCKETS];

/* What only the loop knows. The pointers are to constant texts. */
struct server_status {
    struct source_status source;
    bool confined, control;
    struct view_shape view; /* of a stream that asks for nothing */
    const char *engine_name;
    char engine_device[256];
    struct error fallback_reason;
    uint64_t uploaded_bytes, readback_bytes;
    int64_t changed_us;
    bool blank;
    int views, drafted_clients;
    int history_s;
    size_t history_bytes;
};

/* The person who holds control. A zeroed struct is nobody. */
struct holder {
    int id;
    char name[64]; /* UTF-8, as they gave it */
};

struct stage_figures {
    uint64_t count, buckets[STAGE_BUCKETS]; /* a bucket counts all up to its limit */
    int64_t total_us;
    int64_t p50_us, p99_us; /* of the latest ones */
};

struct figures {
    struct server_status status;
    struct holder holder;
    double uptime_s, still_s;
    uint64_t totals[COUNTER_COUNT];
    double per_s[COUNTER_COUNT]; /* over the last two seconds */
    struct stage_figures stages[STAGE_COUNT];
    int slots[SLOT_COUNT];
};

/* It reads the count of clients from the budget. From malloc, or NULL. */
struct stats *stats_new(const struct budget *budget);

void stats_count(struct stats *stats, enum counter counter, uint64_t amount);
void stats_count_coded(struct stats *stats, int width, int height, size_t encoded_bytes);
/* Records a stage that began then and has just ended. */
void stats_time(struct stats *stats, enum stage stage, int64_t began_us);
void stats_set_status(struct stats *stats, const struct server_status *status);
void stats_set_holder(struct stats *stats, struct holder holder);

void stats_read(struct stats *stats, struct figures *out);

json_t *holder_json(const struct holder *holder);

/* The document of /stats. NULL if memory runs out. */
json_t *figures_json(const struct figures *figures);
