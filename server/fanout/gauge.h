/* Measures the link to one client, and says when it is free. docs/drafts.md has the method.
 * It is counted, has a lock of its own, and is safe from any thread. */
#pragma once

#include "codec/message.h"

struct gauge;

struct gauge_terms {
    int bitrate_kbps; /* 0 for no cap */
    bool receipts;    /* the client says what has arrived; otherwise only the socket does */
};

/* NULL if memory runs out. */
struct gauge *gauge_new(struct gauge_terms terms);
struct gauge *gauge_ref(struct gauge *gauge);
/* NULL is fine. */
void gauge_unref(struct gauge *gauge);

/* Random, and below 2^53. */
uint64_t gauge_id(const struct gauge *gauge);

/* Whether it knows of a slow link before a byte has been sent, or can learn of one in time. */
bool gauge_paces_start(const struct gauge *gauge);

/* Bytes as they go on the wire, after any compression. */
void gauge_count(struct gauge *gauge, size_t wire_bytes);

/* A burst is a packet, from its first byte until the socket asks for more after its last. Each of
 * these returns whether to send that tally next. */
bool gauge_begin_burst(struct gauge *gauge, size_t size, int64_t now_us, struct tally *out);
bool gauge_end_burst(struct gauge *gauge, int64_t now_us, struct tally *out);

/* The tally of that number arrived at that time, by the client's clock. Nonsense is ignored. */
void gauge_receive(struct gauge *gauge, uint64_t number, int64_t client_us, int64_t now_us);

struct outlook {
    int64_t free_us; /* when all that was sent will have passed; INT64_MAX until there is news */
    double bytes_per_s;
    bool is_known; /* else that is a guess */
};

/* After INT64_MAX, the news rings `doorbell`, unless that is -1. */
struct outlook gauge_outlook(struct gauge *gauge, int64_t now_us, int doorbell);
