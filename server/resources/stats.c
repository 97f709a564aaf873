#include "server/resources/stats.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

#define BUCKET_US (50 * US_PER_MS)
#define BUCKETS 40
#define RECENT_TIMES 256

const char *const stage_names[STAGE_COUNT] = {"grab", "compare", "scale", "encode",
                                              "gzip", "png",     "jpeg",  "draft"};

const int64_t stage_bucket_limits_us[STAGE_BUCKETS] = {50,   100,   250,   500,   1000,   2500,
                                                       5000, 10000, 25000, 50000, 250000, 1000000};

/* What was counted during one bucket of time. */
struct bucket {
    int64_t number;
    uint64_t amounts[COUNTER_COUNT];
};

struct stats {
    pthread_mutex_t lock;
    const struct budget *budget;
    int64_t started_us;
    struct figures kept; /* without what stats_read derives */
    struct bucket buckets[BUCKETS];
    int64_t recent_us[STAGE_COUNT][RECENT_TIMES];
};

struct stats *stats_new(const struct budget *budget)
{
    struct stats *stats = malloc(sizeof *stats);
    if (stats)
        *stats = (struct stats){PTHREAD_MUTEX_INITIALIZER, budget, clock_now_us()};
    return stats;
}

void stats_count(struct stats *stats, enum counter counter, uint64_t amount)
{
    pthread_mutex_lock(&stats->lock);
    int64_t number = clock_now_us() / BUCKET_US;
    struct bucket *bucket = &stats->buckets[number % BUCKETS];
    if (bucket->number != number)
        *bucket = (struct bucket){.number = number};
    bucket->amounts[counter] += amount;
    stats->kept.totals[counter] += amount;
    pthread_mutex_unlock(&stats->lock);
}

void stats_count_coded(struct stats *stats, int width, int height, size_t encoded_bytes)
{
    stats_count(stats, COUNTER_PICTURE_BYTES, (uint64_t)width * (uint64_t)height * 3);
    stats_count(stats, COUNTER_ENCODED_BYTES, encoded_bytes);
}

void stats_time(struct stats *stats, enum stage stage, int64_t began_us)
{
    int64_t took_us = clock_now_us() - began_us;
    pthread_mutex_lock(&stats->lock);
    struct stage_figures *figures = &stats->kept.stages[stage];
    stats->recent_us[stage][figures->count++ % RECENT_TIMES] = took_us;
    figures->total_us += took_us;
    for (int i = 0; i < STAGE_BUCKETS; i++)
        figures->buckets[i] += took_us <= stage_bucket_limits_us[i];
    pthread_mutex_unlock(&stats->lock);
}

void stats_set_status(struct stats *stats, const struct server_status *status)
{
    pthread_mutex_lock(&stats->lock);
    stats->kept.status = *status;
    pthread_mutex_unlock(&stats->lock);
}

void stats_set_holder(struct stats *stats, struct holder holder)
{
    pthread_mutex_lock(&stats->lock);
    stats->kept.holder = holder;
    pthread_mutex_unlock(&stats->lock);
}

static void derive_rates(const struct stats *stats, int64_t now_us, struct figures *out)
{
    int64_t oldest = now_us / BUCKET_US - (BUCKETS - 1);
    double span_s = (double)(now_us - oldest * BUCKET_US) / US_PER_S;
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        uint64_t amount = 0;
        for (int i = 0; i < BUCKETS; i++)
            amount += stats->buckets[i].number >= oldest ? stats->buckets[i].amounts[counter] : 0;
        out->per_s[counter] = (double)amount / span_s;
    }
}

static int compare_times(const void *first, const void *second)
{
    int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

static void derive_percentiles(int64_t *recent_us, struct stage_figures *out)
{
    size_t count = out->count < RECENT_TIMES ? out->count : RECENT_TIMES;
    qsort(recent_us, count, sizeof *recent_us, compare_times);
    out->p50_us = recent_us[count / 2];
    out->p99_us = recent_us[count * 99 / 100];
}

void stats_read(struct stats *stats, struct figures *out)
{
    int64_t recent_us[STAGE_COUNT][RECENT_TIMES];
    pthread_mutex_lock(&stats->lock);
    int64_t now_us = clock_now_us();
    *out = stats->kept;
    derive_rates(stats, now_us, out);
    memcpy(recent_us, stats->recent_us, sizeof recent_us);
    pthread_mutex_unlock(&stats->lock);

    int64_t changed_us = out->status.changed_us ? out->status.changed_us : stats->started_us;
    out->uptime_s = (double)(now_us - stats->started_us) / US_PER_S;
    out->still_s = (double)(now_us - changed_us) / US_PER_S;
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        out->slots[slot] = stats->budget->slots[slot];
    out->slots[SLOT_WAITING] += out->slots[SLOT_CONTROL];
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        derive_percentiles(recent_us[stage], &out->stages[stage]);
}
