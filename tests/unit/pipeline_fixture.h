/* The loop's parts on a raw source that a test feeds, turned by hand. */
#pragma once

#include "server/loop/pipeline.h"

#define RIG_SIDE 128
#define RIG_JOBS 4

struct pipeline_fixture {
    struct pipeline pipeline;
    struct budget budget;
    struct job *jobs[RIG_JOBS];
    int wakes;
    struct error err;
};

extern struct pipeline_fixture fixture;

/* For cmocka. The second fails if any account is not back at 0. */
int fixture_open(void **unused);
int fixture_close(void **unused);
#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_open, fixture_close)

/* Keeps the job in that slot, in place of the one before, and puts it ahead of `next`. */
struct job *fixture_keep(int slot, struct job *job, struct job *next);

void fixture_turn(struct job *arrivals);
void fixture_turn_until_woken(struct job *arrivals, int wakes);

/* Turns until the screen shows new noise. */
void fixture_draw(void);

/* Until the test's end, or until it frees them. */
void fixture_occupy_workers(void);
void fixture_free_workers(void);
