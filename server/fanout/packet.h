/* One message of a stream, coded once for all who get it: reference-counted, and read-only. */
#pragma once

#include "codec/gzip.h"
#include "server/resources/budget.h"

enum encoding {
    ENCODING_PLAIN,
    ENCODING_GZIP,
    ENCODING_COUNT,
};

/* A set of encodings has these bits. */
#define ENCODING_BIT(encoding) (1u << (encoding))
#define EVERY_ENCODING (ENCODING_BIT(ENCODING_PLAIN) | ENCODING_BIT(ENCODING_GZIP))

struct packet {
    atomic_int references;
    uint32_t sizes[ENCODING_COUNT]; /* 0 for an encoding that nobody wanted */
    struct account *account;        /* that counts its bytes, or NULL */
    int64_t time_us;
    int64_t date_offset_us; /* that of the clock, when it was made */
    int64_t outage_date_us; /* of a heartbeat: when the source went offline, or 0 */
    bool is_mark;    /* or a step or an event: it belongs to its moment, and not to a picture */
    bool is_private; /* as format_is_private says */
    struct gzip_sum sum;
    uint8_t data[]; /* the encodings, one after the other */
};

/* Working memory, for one thread at a time. Start it as {.account = account}. */
struct packer {
    struct account *account; /* for the packets that it makes */
    struct gzipper *gzipper;
    struct bytes scratch;
};

void packer_release(struct packer *packer);

/* These return NULL, with the cause in `err`, if memory runs out. */
struct packet *packet_of_message(struct packer *packer, struct message message, unsigned encodings,
                                 int64_t time_us, struct error *err);
/* In every encoding. Frees `written`, which holds messages unless `status` is an error. */
struct packet *packet_of_written(struct packer *packer, int status, struct bytes *written,
                                 int64_t time_us, struct error *err);
struct packet *packet_of_heartbeat(struct packer *packer, int64_t time_us, enum stream_state state,
                                   const char *reason, struct error *err);
/* The signature, and for a stream that will have an end, the message that says so. */
struct packet *packet_of_opening(struct packer *packer, bool is_recorded, struct error *err);
/* These two need no working memory, and count in no account. */
struct packet *packet_of_tally(const struct tally *tally);
struct packet *packet_of_loss(const char *text);
/* In plain encoding alone: the bytes, between two texts. */
struct packet *packet_of_bytes(struct packer *packer, const char *prefix, const struct bytes *bytes,
                               const char *suffix, struct error *err);
/* A copy of the gzip encoding alone, which counts in no account. */
struct packet *packet_copy_gzipped(const struct packet *packet, struct error *err);

/* For a packet that counts in no account so far, by a thread that holds a reference. */
void packet_charge(struct packet *packet, struct account *account);

struct packet *packet_ref(struct packet *packet);
/* Clears the pointer. NULL is fine. */
void packet_unref(struct packet **packet);

const uint8_t *packet_data(const struct packet *packet, enum encoding encoding);

/* All the memory that it takes. */
size_t packet_footprint(const struct packet *packet);

/* References to packets. A zeroed struct is empty. */
struct packet_list {
    struct packet **items;
    size_t count, capacity;
};

/* Takes its own reference. Fails if memory runs out. */
bool packet_list_add(struct packet_list *list, struct packet *packet);
void packet_list_free(struct packet_list *list);

/* Turns a series of packets into the bytes of one reply, with gzip's header and trailer. */
struct packet_reader {
    enum encoding encoding;
    bool finished; /* no packet follows what is left */
    const uint8_t *at;
    size_t left;
    struct packet *packet; /* a reference, until it is read */
    struct gzip_sum sum;
    uint8_t trailer[GZIP_TRAILER_BYTES];
};

void packet_reader_start(struct packet_reader *reader, enum encoding encoding);

/* Call one of these two once nothing is left. The first takes the reference. */
void packet_reader_load(struct packet_reader *reader, struct packet *packet);
void packet_reader_finish(struct packet_reader *reader);

/* Gives less than `capacity` only when nothing is left. */
size_t packet_reader_read(struct packet_reader *reader, uint8_t *buffer, size_t capacity);
