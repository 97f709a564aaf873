/* Timing, and the rows of the result tables. A wrong result ends the run; a missed target does not.
 */
#pragma once

#include "base/error.h"
#include "base/portable.h"

extern _Thread_local struct error bench_error;

/* Returns `status`, unless that is a failure. */
int must(int status);
void give_up(const char *why) __attribute__((noreturn));

static inline void insist(bool holds, const char *failure)
{
    if (!holds)
        give_up(failure);
}

void *allocate(size_t size);

double now_ms(void);
double median(double *values, int count);

struct contender {
    void (*run)(void *context, int item);
    void *context;
    double ms; /* the result: for all the items together */
};

/* Each round, every contender in turn runs through all the items, which should be too large
 * together for any cache. The first round only warms up; the result is the median of the others. */
void race(struct contender *contenders, int count, int items, int rounds);

/* A limit of 0 is none. */
struct target {
    enum {
        AT_LEAST,
        AT_MOST
    } direction;
    double must, aim;
};

#define NO_TARGET ((struct target){AT_MOST, 0, 0})

/* Starts a table, if the command line named this section or none. */
bool section(const char *name);
void choose_sections(int count, char **names);

/* The text is good for one row. */
const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));

void report(const char *work, const char *detail, double figure, const char *unit,
            struct target target);

/* Our speed as a multiple of the peer's. */
void report_speed(const char *work, double ms, const char *peer, double peer_ms, double must,
                  double aim);

/* Our bytes as a multiple of the peer's. */
void report_size(const char *work, double bytes, const char *peer, double peer_bytes, double must,
                 double aim);
