/* The limits on what clients can make the server hold. Safe from any thread. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

#define PICTURES_MAX_MB 2048

/* A client that reads slowly keeps what it is being sent. Streams and other replies have a share
 * each, so that neither kind can starve the other. */
#define STREAMS_MAX_MB 512
#define REPLIES_MAX_MB 512

/* Each costs 11 MB, and coding time of its own on the HTTP thread. */
#define ZSTD_CLIENTS_MAX 8

enum slot {
    SLOT_NONE,
    SLOT_STREAM,
    SLOT_WAITING,
    SLOT_CONTROL, /* a waiting request with the control token */
    SLOT_COUNT,
};

/* Counts allocated bytes. Whoever frees them subtracts them. */
struct account {
    atomic_size_t bytes;
};

/* Start it as {.max_clients = count}. */
struct budget {
    int max_clients;
    bool for_control; /* the loop is working for a caller that has control; for its thread alone */
    atomic_int slots[SLOT_COUNT];
    atomic_int zstd_clients;
    struct account pictures; /* of views, coders, waits and baselines */
    struct account streams;
    struct account replies; /* files, and the parts of replays that the history has dropped */
};

/* The limit for the current job. Control has double, so that viewers cannot shut it out. */
size_t budget_limit(const struct budget *budget, size_t limit);

/* FAULT_BUSY past --max-clients. The slots of control count apart, and SLOT_NONE not at all. */
int budget_take_slot(struct budget *budget, enum slot slot, struct error *err);
void budget_leave_slot(struct budget *budget, enum slot slot);

/* A part of the account of pictures. A zeroed struct is none. */
struct claim {
    struct account *account;
    size_t bytes;
};

/* Changes the claim to that size, if there is room. One thread alone makes claims. */
bool budget_claim(struct budget *budget, struct claim *claim, size_t bytes);
void claim_release(struct claim *claim);

/* The slower a client is, the sooner it must go without: so there is always room for the others. */
enum pressure {
    PRESSURE_NONE,
    PRESSURE_CROWDED, /* slow readers share their pictures */
    PRESSURE_TIGHT,   /* they get no new ones, and new streams are refused */
    PRESSURE_FULL,    /* nothing more is coded */
};

enum pressure budget_stream_pressure(const struct budget *budget);

/* FAULT_BUSY if the pressure is that high. */
int budget_check_streams(const struct budget *budget, enum pressure refused, struct error *err);

/* FAULT_BUSY if there is no room for one more. */
int budget_check_replies(const struct budget *budget, struct error *err);
