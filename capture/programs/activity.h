/* Tells whether the programs of a display are working. It does nothing unless it is called, and one
 * thread uses it. docs/waits.md has the rules. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"
#include "capture/display_address.h"

/* With no work for so long, programs are idle. One that draws 30 frames a second is not. */
#define ACTIVITY_IDLE_US (50 * US_PER_MS)

struct activity;

/* NULL if memory runs out. */
struct activity *activity_new(const struct display_address *display);
void activity_free(struct activity *activity);

/* Takes a sample if one is due, for a caller that has been watching since `since_us`. Returns when
 * the next is due, or INT64_MAX if there is nothing to see. */
int64_t activity_sample(struct activity *activity, int64_t since_us, int64_t now_us);

/* A costlier sample, which also finds a program that is new, or has been woken and not yet run. */
void activity_sample_closely(struct activity *activity, int64_t now_us);

/* Call it after each sample before an action. Returns true once every program has been seen either
 * at rest, or restless: working for so long that the action is not what it will be working on. */
bool activity_find_restless(struct activity *activity, int64_t since_us);

struct activity_query {
    int64_t began_us;        /* of the wait */
    bool is_out_of_patience; /* with programs that have worked ever since: they count as restless */
};

struct activity_report {
    int64_t watched_since_us;
    int64_t worked_us; /* when a program that is not restless was last found working, or 0 */
    bool complete;     /* all clients can be seen, and none is restless */
};

struct activity_report activity_report(const struct activity *activity,
                                       struct activity_query query);
