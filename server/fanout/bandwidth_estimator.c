#include "server/fanout/bandwidth_estimator.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/doorbell.h"

#define BURSTS_KEPT 64
#define GUESSED_BYTES_PER_S 500e3 /* with receipts; without, a link is taken to be fast */
#define FASTEST_BYTES_PER_S 2e9
#define SLOWEST_BYTES_PER_S 2e3

/* A burst is timed if it has so many bytes, and so much of the link's time has gone untimed. */
#define TIMED_BYTES 3000
#define UNTIMED_S 0.01
#define KNOWN_AFTER_US (60 * US_PER_MS) /* of waiting for the link, in all */
#define MEMORY_US (400.0 * US_PER_MS)
#define LONGEST_FORGETTING_US (100 * US_PER_MS)
/* Buffers on the way swallow a burst at once, so a link that was slow is only slowly believed. */
#define DOUBLING_US (150.0 * US_PER_MS)
#define DOUBLING_WITHOUT_RECEIPTS_US (1500.0 * US_PER_MS)

#define OVERDUE_US (350 * US_PER_MS) /* beyond a round trip */
#define UNCONFIRMED_GUESS_BYTES (48 << 10)
#define MIN_WINDOW_US (10 * US_PER_S)
#define TALLY_INTERVAL_US (500 * US_PER_MS)

struct burst {
    uint64_t start, end; /* in wire bytes */
    int64_t began_us;
    int64_t opened_us; /* by the client's clock; INT64_MIN until it says */
};

/* The least of the last 10 to 20 seconds. */
struct running_min {
    int64_t least_us[2], since_us;
};

struct estimator {
    atomic_int references;
    uint64_t id;
    struct estimator_options options;

    pthread_mutex_t lock; /* for the rest */
    uint64_t wire_bytes, timed_until;
    struct burst bursts[BURSTS_KEPT], current; /* the timed ones, as a ring; and any one */
    uint64_t burst_count, confirmed_count;
    bool sending, timing;
    int doorbell;

    double bytes_per_s, sampled_bytes, sampled_us;
    int64_t waited_us, sample_time_us;
    struct running_min delay, round_trip; /* the first includes the difference of the clocks */
    int64_t free_us, capped_us, tallied_us;
};

static int64_t min_of(const struct running_min *min)
{
    return earlier_us(min->least_us[0], min->least_us[1]);
}

static void min_add(struct running_min *min, int64_t value_us, int64_t now_us)
{
    if (!min->since_us || now_us > min->since_us + MIN_WINDOW_US)
        *min =
            (struct running_min){{value_us, min->since_us ? min->least_us[0] : value_us}, now_us};
    min->least_us[0] = earlier_us(min->least_us[0], value_us);
}

struct estimator *estimator_new(struct estimator_options options)
{
    struct estimator *estimator = malloc(sizeof *estimator);
    uint64_t random = 0;
    if (!estimator || getentropy(&random, sizeof random) < 0) {
        free(estimator);
        return NULL;
    }
    *estimator = (struct estimator){.references = 1,
                                    .id = random >> 11 | 1,
                                    .options = options,
                                    .doorbell = -1,
                                    .bytes_per_s = options.receipts ? GUESSED_BYTES_PER_S
                                                                    : FASTEST_BYTES_PER_S};
    pthread_mutex_init(&estimator->lock, NULL);
    return estimator;
}

struct estimator *estimator_ref(struct estimator *estimator)
{
    if (estimator)
        estimator->references++;
    return estimator;
}

void estimator_unref(struct estimator *estimator)
{
    if (!estimator || --estimator->references > 0)
        return;
    pthread_mutex_destroy(&estimator->lock);
    free(estimator);
}

uint64_t estimator_id(const struct estimator *estimator)
{
    return estimator->id;
}

bool estimator_paces_start(const struct estimator *estimator)
{
    return estimator->options.receipts || estimator->options.bitrate_kbps;
}

void estimator_count(struct estimator *estimator, size_t wire_bytes)
{
    pthread_mutex_lock(&estimator->lock);
    estimator->wire_bytes += wire_bytes;
    pthread_mutex_unlock(&estimator->lock);
}

static void unlock_with_news(struct estimator *estimator)
{
    if (estimator->doorbell >= 0)
        doorbell_ring(estimator->doorbell);
    estimator->doorbell = -1;
    pthread_mutex_unlock(&estimator->lock);
}

/* When a queue that is free at `free_us` will have passed the burst. */
static int64_t passed_us(int64_t free_us, const struct burst *burst, double bytes_per_s)
{
    return later_us(free_us, burst->began_us) +
           (int64_t)((double)(burst->end - burst->start) / bytes_per_s * US_PER_S);
}

static void take_sample(struct estimator *estimator, const struct burst *burst, int64_t took_us,
                        int64_t now_us)
{
    double elapsed_us =
        (double)earlier_us(now_us - estimator->sample_time_us, LONGEST_FORGETTING_US);
    double kept = exp(-fmax(elapsed_us, (double)took_us) / MEMORY_US);
    estimator->sample_time_us = now_us;
    estimator->sampled_bytes =
        kept * estimator->sampled_bytes + (double)(burst->end - burst->start);
    estimator->sampled_us = kept * estimator->sampled_us + (double)took_us + 1;
    double doubling_us = estimator->options.receipts ? DOUBLING_US : DOUBLING_WITHOUT_RECEIPTS_US;
    double highest = estimator->bytes_per_s *
                     (estimator->waited_us < KNOWN_AFTER_US ? 8 : exp2(elapsed_us / doubling_us));
    estimator->waited_us += took_us;
    estimator->bytes_per_s = fmax(fmin(estimator->sampled_bytes / estimator->sampled_us * US_PER_S,
                                       fmin(highest, FASTEST_BYTES_PER_S)),
                                  SLOWEST_BYTES_PER_S);
}

bool estimator_begin_burst(struct estimator *estimator, size_t size, int64_t now_us,
                           struct tally *out)
{
    pthread_mutex_lock(&estimator->lock);
    estimator->current = (struct burst){estimator->wire_bytes, 0, now_us, INT64_MIN};
    estimator->sending = true;
    double untimed = (double)(estimator->wire_bytes - estimator->timed_until + size);
    bool timed = estimator->timing =
        size >= TIMED_BYTES && estimator->burst_count - estimator->confirmed_count < BURSTS_KEPT &&
        (!estimator->options.receipts || untimed >= UNTIMED_S * estimator->bytes_per_s);
    *out = (struct tally){estimator->wire_bytes, estimator->id, 2 * estimator->burst_count};
    if (timed)
        estimator->bursts[estimator->burst_count++ % BURSTS_KEPT] = estimator->current;
    pthread_mutex_unlock(&estimator->lock);
    return timed && estimator->options.receipts;
}

bool estimator_end_burst(struct estimator *estimator, int64_t now_us, struct tally *out)
{
    pthread_mutex_lock(&estimator->lock);
    struct burst *burst = &estimator->current;
    burst->end = estimator->wire_bytes;
    estimator->sending = false;
    if (estimator->timing)
        estimator->timed_until = estimator->bursts[(estimator->burst_count - 1) % BURSTS_KEPT].end =
            burst->end;
    if (estimator->timing && !estimator->options.receipts) {
        estimator->confirmed_count++;
        take_sample(estimator, burst, now_us - burst->began_us, now_us);
    }
    estimator->free_us = passed_us(estimator->free_us, burst, estimator->bytes_per_s);
    if (estimator->options.bitrate_kbps)
        estimator->capped_us =
            passed_us(estimator->capped_us, burst, 125.0 * estimator->options.bitrate_kbps);
    bool tallies = estimator->options.receipts &&
                   (estimator->timing || now_us >= estimator->tallied_us + TALLY_INTERVAL_US);
    *out = estimator->timing
               ? (struct tally){burst->end, estimator->id, 2 * estimator->burst_count - 1}
               : (struct tally){burst->end};
    if (tallies)
        estimator->tallied_us = now_us;
    unlock_with_news(estimator);
    return tallies;
}

static void confirm(struct estimator *estimator, uint64_t index, int64_t client_us, int64_t now_us)
{
    const struct burst *burst = &estimator->bursts[index % BURSTS_KEPT];
    estimator->confirmed_count = index + 1;
    if (burst->opened_us == INT64_MIN || client_us < burst->opened_us)
        return;
    min_add(&estimator->round_trip, now_us - burst->began_us, now_us);
    take_sample(estimator, burst,
                earlier_us(client_us - burst->opened_us, now_us - burst->began_us), now_us);
    estimator->free_us = earlier_us(client_us - min_of(&estimator->delay), now_us);
    for (uint64_t later = index + 1; later < estimator->burst_count; later++) {
        if (estimator->bursts[later % BURSTS_KEPT].end)
            estimator->free_us =
                passed_us(estimator->free_us, &estimator->bursts[later % BURSTS_KEPT],
                          estimator->bytes_per_s);
    }
}

void estimator_receive(struct estimator *estimator, uint64_t number, int64_t client_us,
                       int64_t now_us)
{
    pthread_mutex_lock(&estimator->lock);
    uint64_t index = number / 2;
    struct burst *burst = &estimator->bursts[index % BURSTS_KEPT];
    if (estimator->options.receipts && index >= estimator->confirmed_count &&
        index < estimator->burst_count) {
        if (number % 2 == 0) {
            burst->opened_us = client_us;
            min_add(&estimator->delay, client_us - burst->began_us, now_us);
        } else if (burst->end) {
            confirm(estimator, index, client_us, now_us);
        }
    }
    unlock_with_news(estimator);
}

static bool awaits_receipt(const struct estimator *estimator, bool is_known, int64_t now_us)
{
    if (estimator->confirmed_count == estimator->burst_count)
        return false;
    const struct burst *oldest = &estimator->bursts[estimator->confirmed_count % BURSTS_KEPT];
    if (!is_known && !estimator->confirmed_count)
        return estimator->wire_bytes - oldest->start >= UNCONFIRMED_GUESS_BYTES;
    return now_us > oldest->began_us + min_of(&estimator->round_trip) + OVERDUE_US;
}

struct link_estimate estimator_predict(struct estimator *estimator, int64_t now_us, int doorbell)
{
    pthread_mutex_lock(&estimator->lock);
    double cap =
        estimator->options.bitrate_kbps ? 125.0 * estimator->options.bitrate_kbps : INFINITY;
    bool is_measured = estimator->waited_us >= KNOWN_AFTER_US;
    struct link_estimate estimate = {later_us(estimator->free_us, estimator->capped_us),
                                     fmin(estimator->bytes_per_s, cap),
                                     is_measured || cap <= estimator->bytes_per_s};
    if (estimator->sending || awaits_receipt(estimator, is_measured, now_us)) {
        estimate.free_us = INT64_MAX;
        estimator->doorbell = doorbell >= 0 ? doorbell : estimator->doorbell;
    }
    pthread_mutex_unlock(&estimator->lock);
    return estimate;
}
