#include "server/fanout/bandwidth_estimator.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/random.h>

#include "base/clock.h"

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

/* A link that confirms a burst so soon may be fast. So long is it waited for, at the start. */
#define NEAR_US (50 * US_PER_MS)

#define OVERDUE_US (350 * US_PER_MS)     /* beyond a round trip */
#define USUAL_BURST_US (100 * US_PER_MS) /* a longer one has so much more time */
#define UNCONFIRMED_GUESS_BYTES (48 << 10)
#define UNCONFIRMED_GROWTH 8 /* times what has been confirmed, until the rate is known */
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
    uint64_t burst_count, confirmed_count, confirmed_bytes;
    bool sending, timing;
    int wake_fd;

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
    struct estimator *self = malloc(sizeof *self);
    uint64_t random = 0;
    if (!self || getentropy(&random, sizeof random) < 0) {
        free(self);
        return NULL;
    }
    *self = (struct estimator){.references = 1,
                               .id = random >> 11 | 1,
                               .options = options,
                               .wake_fd = -1,
                               .bytes_per_s =
                                   options.receipts ? GUESSED_BYTES_PER_S : FASTEST_BYTES_PER_S};
    pthread_mutex_init(&self->lock, NULL);
    return self;
}

struct estimator *estimator_ref(struct estimator *self)
{
    if (self)
        self->references++;
    return self;
}

void estimator_unref(struct estimator *self)
{
    if (!self || --self->references > 0)
        return;
    pthread_mutex_destroy(&self->lock);
    free(self);
}

uint64_t estimator_id(const struct estimator *self)
{
    return self->id;
}

bool estimator_paces_start(const struct estimator *self)
{
    return self->options.receipts || self->options.bitrate_kbps;
}

void estimator_count(struct estimator *self, size_t wire_bytes)
{
    pthread_mutex_lock(&self->lock);
    self->wire_bytes += wire_bytes;
    pthread_mutex_unlock(&self->lock);
}

static void wake_and_unlock(struct estimator *self)
{
    if (self->wake_fd >= 0)
        eventfd_write(self->wake_fd, 1);
    self->wake_fd = -1;
    pthread_mutex_unlock(&self->lock);
}

/* When a queue that is free at `free_us` will have passed the burst. */
static int64_t passed_us(int64_t free_us, const struct burst *burst, double bytes_per_s)
{
    return later_us(free_us, burst->began_us) +
           (int64_t)((double)(burst->end - burst->start) / bytes_per_s * US_PER_S);
}

static void take_sample(struct estimator *self, const struct burst *burst, int64_t took_us,
                        int64_t now_us)
{
    double elapsed_us = (double)earlier_us(now_us - self->sample_time_us, LONGEST_FORGETTING_US);
    double kept = exp(-fmax(elapsed_us, (double)took_us) / MEMORY_US);
    self->sample_time_us = now_us;
    self->sampled_bytes = kept * self->sampled_bytes + (double)(burst->end - burst->start);
    self->sampled_us = kept * self->sampled_us + (double)took_us + 1;
    double doubling_us = self->options.receipts ? DOUBLING_US : DOUBLING_WITHOUT_RECEIPTS_US;
    double highest =
        self->bytes_per_s * (self->waited_us < KNOWN_AFTER_US ? 8 : exp2(elapsed_us / doubling_us));
    self->waited_us += took_us;
    self->bytes_per_s = fmax(
        fmin(self->sampled_bytes / self->sampled_us * US_PER_S, fmin(highest, FASTEST_BYTES_PER_S)),
        SLOWEST_BYTES_PER_S);
}

bool estimator_begin_burst(struct estimator *self, size_t size, int64_t now_us, struct tally *out)
{
    pthread_mutex_lock(&self->lock);
    self->current = (struct burst){self->wire_bytes, 0, now_us, INT64_MIN};
    self->sending = true;
    double untimed = (double)(self->wire_bytes - self->timed_until + size);
    bool timed = self->timing =
        size >= TIMED_BYTES && self->burst_count - self->confirmed_count < BURSTS_KEPT &&
        (!self->options.receipts || untimed >= UNTIMED_S * self->bytes_per_s);
    *out = (struct tally){self->wire_bytes, self->id, 2 * self->burst_count};
    if (timed)
        self->bursts[self->burst_count++ % BURSTS_KEPT] = self->current;
    pthread_mutex_unlock(&self->lock);
    return timed && self->options.receipts;
}

bool estimator_end_burst(struct estimator *self, int64_t now_us, struct tally *out)
{
    pthread_mutex_lock(&self->lock);
    struct burst *burst = &self->current;
    burst->end = self->wire_bytes;
    self->sending = false;
    if (self->timing)
        self->timed_until = self->bursts[(self->burst_count - 1) % BURSTS_KEPT].end = burst->end;
    if (self->timing && !self->options.receipts) {
        self->confirmed_count++;
        take_sample(self, burst, now_us - burst->began_us, now_us);
    }
    self->free_us = passed_us(self->free_us, burst, self->bytes_per_s);
    if (self->options.bitrate_kbps)
        self->capped_us = passed_us(self->capped_us, burst, 125.0 * self->options.bitrate_kbps);
    bool tallies =
        self->options.receipts && (self->timing || now_us >= self->tallied_us + TALLY_INTERVAL_US);
    *out = self->timing ? (struct tally){burst->end, self->id, 2 * self->burst_count - 1}
                        : (struct tally){burst->end};
    if (tallies)
        self->tallied_us = now_us;
    wake_and_unlock(self);
    return tallies;
}

static void confirm(struct estimator *self, uint64_t index, int64_t client_us, int64_t now_us)
{
    const struct burst *burst = &self->bursts[index % BURSTS_KEPT];
    self->confirmed_count = index + 1;
    self->confirmed_bytes = burst->end;
    if (burst->opened_us == INT64_MIN || client_us < burst->opened_us)
        return;
    min_add(&self->round_trip, now_us - burst->began_us, now_us);
    take_sample(self, burst, earlier_us(client_us - burst->opened_us, now_us - burst->began_us),
                now_us);
    self->free_us = earlier_us(client_us - min_of(&self->delay), now_us);
    for (uint64_t later = index + 1; later < self->burst_count; later++) {
        if (self->bursts[later % BURSTS_KEPT].end)
            self->free_us =
                passed_us(self->free_us, &self->bursts[later % BURSTS_KEPT], self->bytes_per_s);
    }
}

void estimator_receive(struct estimator *self, uint64_t number, int64_t client_us, int64_t now_us)
{
    pthread_mutex_lock(&self->lock);
    uint64_t index = number / 2;
    struct burst *burst = &self->bursts[index % BURSTS_KEPT];
    if (self->options.receipts && index >= self->confirmed_count && index < self->burst_count) {
        if (number % 2 == 0) {
            burst->opened_us = client_us;
            min_add(&self->delay, client_us - burst->began_us, now_us);
        } else if (burst->end) {
            confirm(self, index, client_us, now_us);
        }
    }
    wake_and_unlock(self);
}

static bool awaits_receipt(const struct estimator *self, bool is_known, int64_t now_us)
{
    if (self->confirmed_count == self->burst_count)
        return false;
    const struct burst *oldest = &self->bursts[self->confirmed_count % BURSTS_KEPT];
    uint64_t window = UNCONFIRMED_GUESS_BYTES + UNCONFIRMED_GROWTH * self->confirmed_bytes;
    if (!is_known && self->wire_bytes - oldest->start >= window)
        return true;
    int64_t passes_us =
        later_us(passed_us(0, oldest, self->bytes_per_s) - USUAL_BURST_US, oldest->began_us);
    return self->confirmed_count && now_us > passes_us + min_of(&self->round_trip) + OVERDUE_US;
}

static bool may_be_fast(const struct estimator *self, int64_t now_us)
{
    if (self->options.receipts && self->round_trip.since_us)
        return min_of(&self->round_trip) < NEAR_US;
    return !self->options.receipts || !self->burst_count ||
           now_us < self->bursts[0].began_us + NEAR_US;
}

struct link_estimate estimator_predict(struct estimator *self, int64_t now_us, int wake_fd)
{
    pthread_mutex_lock(&self->lock);
    double cap = self->options.bitrate_kbps ? 125.0 * self->options.bitrate_kbps : INFINITY;
    bool is_measured = self->waited_us >= KNOWN_AFTER_US;
    struct link_estimate estimate = {
        later_us(self->free_us, self->capped_us), fmin(self->bytes_per_s, cap),
        is_measured || cap <= self->bytes_per_s, cap <= self->bytes_per_s};
    estimate.may_be_fast = !estimate.is_known && may_be_fast(self, now_us);
    bool is_probing = estimate.may_be_fast && self->burst_count && !self->confirmed_count;
    if (is_probing)
        estimate.probed_us = self->bursts[0].began_us + NEAR_US;
    if (self->sending || awaits_receipt(self, is_measured, now_us))
        estimate.free_us = INT64_MAX;
    if (wake_fd >= 0 && (is_probing || estimate.free_us == INT64_MAX))
        self->wake_fd = wake_fd;
    pthread_mutex_unlock(&self->lock);
    return estimate;
}
