#include "bench/measure.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

_Thread_local struct error bench_error;

static char **chosen;
static int chosen_count;

void give_up(const char *why)
{
    fprintf(stderr, "benchmark failed: %s\n", why);
    exit(EXIT_FAILURE);
}

int must(int status)
{
    insist(status >= 0, bench_error.text);
    return status;
}

void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    insist(memory, "out of memory");
    return memory;
}

double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return values[count / 2];
}

void race(struct contender *contenders, int count, int items, int rounds)
{
    double *times = allocate(sizeof *times * (size_t)count * (size_t)rounds);
    for (int round = -1; round < rounds; round++) {
        for (int i = 0; i < count; i++) {
            double start = now_ms();
            for (int item = 0; item < items; item++)
                contenders[i].run(contenders[i].context, item);
            times[i * rounds + max_int(round, 0)] = now_ms() - start;
        }
    }
    for (int i = 0; i < count; i++)
        contenders[i].ms = median(&times[i * rounds], rounds);
    free(times);
}

void choose_sections(int count, char **names)
{
    chosen = names;
    chosen_count = count;
    setvbuf(stdout, NULL, _IOLBF, 0);
}

bool section(const char *name)
{
    bool wanted = chosen_count == 0;
    for (int i = 0; i < chosen_count; i++)
        wanted |= strcmp(chosen[i], name) == 0;
    if (wanted)
        printf("\n| %s | measured | figure | must | aim | met |\n| --- | --- | --- | --- | --- | "
               "--- |\n",
               name);
    return wanted;
}

const char *text(const char *format, ...)
{
    static char texts[16][200];
    static size_t turn;
    char *out = texts[turn++ % COUNT_OF(texts)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out, sizeof texts[0], format, arguments);
    va_end(arguments);
    return out;
}

static const char *number(double value, const char *unit)
{
    return text(value >= 100 ? "%.0f%s" : "%.3g%s", value, unit);
}

static bool reaches(double figure, double limit, struct target target)
{
    return target.direction == AT_LEAST ? figure >= limit : figure <= limit;
}

void report(const char *work, const char *detail, double figure, const char *unit,
            struct target target)
{
    const char *verdict = target.aim && reaches(figure, target.aim, target) ? "aim"
                          : !target.must                         ? (target.aim ? "no" : "")
                          : reaches(figure, target.must, target) ? "must"
                                                                 : "MISS";
    printf("| %s | %s | %s | %s | %s | %s |\n", work, detail, number(figure, unit),
           target.must ? number(target.must, unit) : "", target.aim ? number(target.aim, unit) : "",
           verdict);
}

void report_speed(const char *work, double ms, const char *peer, double peer_ms, double must,
                  double aim)
{
    report(work, text("%s; %s %s", number(ms, " ms"), peer, number(peer_ms, " ms")), peer_ms / ms,
           "x faster", (struct target){AT_LEAST, must, aim});
}

void report_size(const char *work, double bytes, const char *peer, double peer_bytes, double must,
                 double aim)
{
    report(work,
           text("%s; %s %s", number(bytes / 1e3, " kB"), peer, number(peer_bytes / 1e3, " kB")),
           bytes / peer_bytes, "x", (struct target){AT_MOST, must, aim});
}
