/* Measures the link to one client, and says when it is free. docs/format.md has the method.
 * It is reference-counted, has a lock of its own, and is safe from any thread. */
#pragma once

#include "codec/message.h"

struct estimator;

struct estimator_options {
    int bitrate_kbps; /* 0 for no cap */
    bool receipts;    /* the client says what has arrived; otherwise only the socket does */
};

/* NULL if memory runs out. */
struct estimator *estimator_new(struct estimator_options options);
struct estimator *estimator_ref(struct estimator *self);
/* NULL is fine. */
void estimator_unref(struct estimator *self);

/* Random, and below 2^53. */
uint64_t estimator_id(const struct estimator *self);

/* Whether it knows of a slow link before a byte has been sent, or can learn of one in time. */
bool estimator_paces_start(const struct estimator *self);

/* Bytes as they go on the wire, after any compression. */
void estimator_count(struct estimator *self, size_t wire_bytes);

/* A burst is a packet, from its first byte until the socket asks for more after its last. Each of
 * these returns whether to send that tally next. */
bool estimator_begin_burst(struct estimator *self, size_t size, int64_t now_us, struct tally *out);
bool estimator_end_burst(struct estimator *self, int64_t now_us, struct tally *out);

/* The tally of that number arrived at that time, by the client's clock. Bad ones are ignored. */
void estimator_receive(struct estimator *self, uint64_t number, int64_t client_us, int64_t now_us);

struct link_estimate {
    int64_t free_us; /* when all that was sent will have passed; INT64_MAX if not known yet */
    double bytes_per_s;
    bool is_known;     /* else that is a guess */
    bool is_capped;    /* by the bitrate */
    bool may_be_fast;  /* it is not known, and the receipts so far have come at once */
    int64_t probed_us; /* until then the first receipt may still come at once; else 0 */
};

/* After INT64_MAX or a `probed_us`, the next receipt or end of a burst signals `wake_fd`, unless
 * that is -1. */
struct link_estimate estimator_predict(struct estimator *self, int64_t now_us, int wake_fd);
