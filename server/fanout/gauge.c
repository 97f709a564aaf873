#include "server/fanout/gauge.h"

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
#define FLOOR_LIFE_US (10 * US_PER_S)
#define TALLY_INTERVAL_US (500 * US_PER_MS)

struct burst {
    uint64_t start, end; /* in wire bytes */
    int64_t began_us;
    int64_t opened_us; /* by the client's clock; INT64_MIN until it says */
};

/* The least of the last 10 to 20 seconds. */
struct floor {
    int64_t least_us[2], since_us;
};

struct gauge {
    atomic_int references;
    uint64_t id;
    struct gauge_terms terms;

    pthread_mutex_t lock; /* for the rest */
    uint64_t wire_bytes, timed_until;
    struct burst bursts[BURSTS_KEPT], in_hand; /* the timed ones, as a ring; and any one */
    uint64_t burst_count, confirmed_count;
    bool sending, timing;
    int doorbell;

    double bytes_per_s, sampled_bytes, sampled_us;
    int64_t waited_us, sample_time_us;
    struct floor delay, round_trip; /* the first includes the difference of the clocks */
    int64_t free_us, capped_us, tallied_us;
};

static int64_t floor_of(const struct floor *floor)
{
    return earlier_us(floor->least_us[0], floor->least_us[1]);
}

static void floor_add(struct floor *floor, int64_t value_us, int64_t now_us)
{
    if (!floor->since_us || now_us > floor->since_us + FLOOR_LIFE_US)
        *floor =
            (struct floor){{value_us, floor->since_us ? floor->least_us[0] : value_us}, now_us};
    floor->least_us[0] = earlier_us(floor->least_us[0], value_us);
}

struct gauge *gauge_new(struct gauge_terms terms)
{
    struct gauge *gauge = malloc(sizeof *gauge);
    uint64_t random = 0;
    if (!gauge || getentropy(&random, sizeof random) < 0) {
        free(gauge);
        return NULL;
    }
    *gauge =
        (struct gauge){.references = 1,
                       .id = random >> 11 | 1,
                       .terms = terms,
                       .doorbell = -1,
                       .bytes_per_s = terms.receipts ? GUESSED_BYTES_PER_S : FASTEST_BYTES_PER_S};
    pthread_mutex_init(&gauge->lock, NULL);
    return gauge;
}

struct gauge *gauge_ref(struct gauge *gauge)
{
    if (gauge)
        gauge->references++;
    return gauge;
}

void gauge_unref(struct gauge *gauge)
{
    if (!gauge || --gauge->references > 0)
        return;
    pthread_mutex_destroy(&gauge->lock);
    free(gauge);
}

uint64_t gauge_id(const struct gauge *gauge)
{
    return gauge->id;
}

bool gauge_paces_start(const struct gauge *gauge)
{
    return gauge->terms.receipts || gauge->terms.bitrate_kbps;
}

void gauge_count(struct gauge *gauge, size_t wire_bytes)
{
    pthread_mutex_lock(&gauge->lock);
    gauge->wire_bytes += wire_bytes;
    pthread_mutex_unlock(&gauge->lock);
}

static void unlock_with_news(struct gauge *gauge)
{
    if (gauge->doorbell >= 0)
        doorbell_ring(gauge->doorbell);
    gauge->doorbell = -1;
    pthread_mutex_unlock(&gauge->lock);
}

/* When a queue that is free at `free_us` will have passed the burst. */
static int64_t passed_us(int64_t free_us, const struct burst *burst, double bytes_per_s)
{
    return later_us(free_us, burst->began_us) +
           (int64_t)((double)(burst->end - burst->start) / bytes_per_s * US_PER_S);
}

static void take_sample(struct gauge *gauge, const struct burst *burst, int64_t took_us,
                        int64_t now_us)
{
    double elapsed_us = (double)earlier_us(now_us - gauge->sample_time_us, LONGEST_FORGETTING_US);
    double kept = exp(-fmax(elapsed_us, (double)took_us) / MEMORY_US);
    gauge->sample_time_us = now_us;
    gauge->sampled_bytes = kept * gauge->sampled_bytes + (double)(burst->end - burst->start);
    gauge->sampled_us = kept * gauge->sampled_us + (double)took_us + 1;
    double doubling_us = gauge->terms.receipts ? DOUBLING_US : DOUBLING_WITHOUT_RECEIPTS_US;
    double highest = gauge->bytes_per_s *
                     (gauge->waited_us < KNOWN_AFTER_US ? 8 : exp2(elapsed_us / doubling_us));
    gauge->waited_us += took_us;
    gauge->bytes_per_s = fmax(fmin(gauge->sampled_bytes / gauge->sampled_us * US_PER_S,
                                   fmin(highest, FASTEST_BYTES_PER_S)),
                              SLOWEST_BYTES_PER_S);
}

bool gauge_begin_burst(struct gauge *gauge, size_t size, int64_t now_us, struct tally *out)
{
    pthread_mutex_lock(&gauge->lock);
    gauge->in_hand = (struct burst){gauge->wire_bytes, 0, now_us, INT64_MIN};
    gauge->sending = true;
    double untimed = (double)(gauge->wire_bytes - gauge->timed_until + size);
    bool timed = gauge->timing =
        size >= TIMED_BYTES && gauge->burst_count - gauge->confirmed_count < BURSTS_KEPT &&
        (!gauge->terms.receipts || untimed >= UNTIMED_S * gauge->bytes_per_s);
    *out = (struct tally){gauge->wire_bytes, gauge->id, 2 * gauge->burst_count};
    if (timed)
        gauge->bursts[gauge->burst_count++ % BURSTS_KEPT] = gauge->in_hand;
    pthread_mutex_unlock(&gauge->lock);
    return timed && gauge->terms.receipts;
}

bool gauge_end_burst(struct gauge *gauge, int64_t now_us, struct tally *out)
{
    pthread_mutex_lock(&gauge->lock);
    struct burst *burst = &gauge->in_hand;
    burst->end = gauge->wire_bytes;
    gauge->sending = false;
    if (gauge->timing)
        gauge->timed_until = gauge->bursts[(gauge->burst_count - 1) % BURSTS_KEPT].end = burst->end;
    if (gauge->timing && !gauge->terms.receipts) {
        gauge->confirmed_count++;
        take_sample(gauge, burst, now_us - burst->began_us, now_us);
    }
    gauge->free_us = passed_us(gauge->free_us, burst, gauge->bytes_per_s);
    if (gauge->terms.bitrate_kbps)
        gauge->capped_us = passed_us(gauge->capped_us, burst, 125.0 * gauge->terms.bitrate_kbps);
    bool tallies =
        gauge->terms.receipts && (gauge->timing || now_us >= gauge->tallied_us + TALLY_INTERVAL_US);
    *out = gauge->timing ? (struct tally){burst->end, gauge->id, 2 * gauge->burst_count - 1}
                         : (struct tally){burst->end};
    if (tallies)
        gauge->tallied_us = now_us;
    unlock_with_news(gauge);
    return tallies;
}

static void confirm(struct gauge *gauge, uint64_t index, int64_t client_us, int64_t now_us)
{
    const struct burst *burst = &gauge->bursts[index % BURSTS_KEPT];
    gauge->confirmed_count = index + 1;
    if (burst->opened_us == INT64_MIN || client_us < burst->opened_us)
        return;
    floor_add(&gauge->round_trip, now_us - burst->began_us, now_us);
    take_sample(gauge, burst, earlier_us(client_us - burst->opened_us, now_us - burst->began_us),
                now_us);
    gauge->free_us = earlier_us(client_us - floor_of(&gauge->delay), now_us);
    for (uint64_t later = index + 1; later < gauge->burst_count; later++) {
        if (gauge->bursts[later % BURSTS_KEPT].end)
            gauge->free_us =
                passed_us(gauge->free_us, &gauge->bursts[later % BURSTS_KEPT], gauge->bytes_per_s);
    }
}

void gauge_receive(struct gauge *gauge, uint64_t number, int64_t client_us, int64_t now_us)
{
    pthread_mutex_lock(&gauge->lock);
    uint64_t index = number / 2;
    struct burst *burst = &gauge->bursts[index % BURSTS_KEPT];
    if (gauge->terms.receipts && index >= gauge->confirmed_count && index < gauge->burst_count) {
        if (number % 2 == 0) {
            burst->opened_us = client_us;
            floor_add(&gauge->delay, client_us - burst->began_us, now_us);
        } else if (burst->end) {
            confirm(gauge, index, client_us, now_us);
        }
    }
    unlock_with_news(gauge);
}

static bool awaits_receipt(const struct gauge *gauge, bool is_known, int64_t now_us)
{
    if (gauge->confirmed_count == gauge->burst_count)
        return false;
    const struct burst *oldest = &gauge->bursts[gauge->confirmed_count % BURSTS_KEPT];
    if (!is_known && !gauge->confirmed_count)
        return gauge->wire_bytes - oldest->start >= UNCONFIRMED_GUESS_BYTES;
    return now_us > oldest->began_us + floor_of(&gauge->round_trip) + OVERDUE_US;
}

struct outlook gauge_outlook(struct gauge *gauge, int64_t now_us, int doorbell)
{
    pthread_mutex_lock(&gauge->lock);
    double cap = gauge->terms.bitrate_kbps ? 125.0 * gauge->terms.bitrate_kbps : INFINITY;
    bool is_measured = gauge->waited_us >= KNOWN_AFTER_US;
    struct outlook outlook = {later_us(gauge->free_us, gauge->capped_us),
                              fmin(gauge->bytes_per_s, cap),
                              is_measured || cap <= gauge->bytes_per_s};
    if (gauge->sending || awaits_receipt(gauge, is_measured, now_us)) {
        outlook.free_us = INT64_MAX;
        gauge->doorbell = doorbell >= 0 ? doorbell : gauge->doorbell;
    }
    pthread_mutex_unlock(&gauge->lock);
    return outlook;
}
