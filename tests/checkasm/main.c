/* Usage: checkasm [--time | --list | --run ENGINE KERNEL TIMES]
 *
 * TEST_SEED=N repeats or varies a run. --run only calls one kernel, for counting its instructions.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "tests/checkasm/harness.h"

#define TRIALS 150
#define MARGIN 64
#define PITCH (TRIAL_MAX_WIDTH + 2 * MARGIN)
#define TIMED_CALLS 2000

static const unsigned feature_sets[] = {CPU_SCALAR, CPU_AVX2, CPU_AVX2 | CPU_AVX512, CPU_NEON};
static uint32_t memory[3][(TRIAL_ROWS + 2) * PITCH];
static _Alignas(CACHE_LINE_BYTES) uint32_t results[2][RESULT_BYTES / 4];
static uint64_t state;

static uint32_t random_bits(void)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

static struct pixels picture_in(uint32_t *words)
{
    return (struct pixels){(uint8_t *)(words + PITCH + MARGIN), (ptrdiff_t)4 * PITCH,
                           TRIAL_MAX_WIDTH, TRIAL_ROWS};
}

/* Runs and copies among new colours, which come once in `calm` pixels. */
static struct trial trial_new(int width, uint32_t calm)
{
    struct trial trial = {picture_in(memory[0]), picture_in(memory[1]), picture_in(memory[2]),
                          width, random_bits()};
    for (int y = 0; y < TRIAL_ROWS; y++) {
        uint32_t *row = pixels_row(&trial.picture, y);
        for (int x = 0, back = 1; x < TRIAL_MAX_WIDTH; x++) {
            uint32_t random = pixels_row(&trial.junk, y)[x] = random_bits();
            back = random % 16 ? back : back == 1 ? PITCH : 1;
            row[x] = (random >> 4) % calm ? row[x - back] : random >> 8;
            pixels_row(&trial.earlier, y)[x] =
                (random >> 20) % (4 * calm) ? row[x] : random & 0xffffff;
        }
    }
    return trial;
}

static size_t run(const struct check *check, const struct cpu_kernels *kernels, struct trial trial,
                  int slot, int times)
{
    trial.result = memset(results[slot], 0, RESULT_BYTES / 16);
    return check->run(kernels, &trial, times);
}

static bool is_missing(const struct check *check, const char *engine,
                       const struct cpu_kernels *kernels, const struct cpu_kernels *scalar)
{
    /* The scalar kernel calls ISA-L, whose sum uses NEON already. */
    if (!strcmp(engine, "neon") && !strcmp(check->name, "adler"))
        return false;
    return !memcmp((const char *)kernels + check->kernel_offset,
                   (const char *)scalar + check->kernel_offset, sizeof scalar->take_row);
}

static int check_engine(const char *name, const struct cpu_kernels *kernels,
                        const struct cpu_kernels *scalar)
{
    int failures = 0;
    for (int round = 0; round < TRIALS && !failures; round++) {
        int width = 1 + (int)(random_bits() % (round % 2 ? 140 : TRIAL_MAX_WIDTH));
        struct trial trial = trial_new(width, 1U << round % 9);
        for (const struct check *check = checks; check->name; check++) {
            size_t size = run(check, scalar, trial, 0, 1);
            bool same =
                run(check, kernels, trial, 1, 1) == size && !memcmp(results[0], results[1], size);
            if (!same || is_missing(check, name, kernels, scalar))
                failures += printf("FAILED: %s of %s %s, in round %d\n", check->name, name,
                                   same ? "is missing" : "differs", round) > 0;
        }
    }
    if (!failures)
        printf("ok: each kernel of %s agrees with the scalar one\n", name);
    return failures;
}

static void time_engine(const char *name, const struct cpu_kernels *kernels,
                        const struct cpu_kernels *scalar, struct trial trial)
{
    for (const struct check *check = checks; check->name; check++) {
        int64_t least_us[2] = {INT64_MAX, INT64_MAX};
        for (int round = 0; round < 6; round++) {
            int64_t began_us = clock_now_us();
            run(check, round % 2 ? kernels : scalar, trial, 0, TIMED_CALLS);
            least_us[round % 2] = earlier_us(least_us[round % 2], clock_now_us() - began_us);
        }
        printf("%-8s %-14s %8.0f ns %6.1fx\n", name, check->name,
               1e3 * (double)least_us[1] / TIMED_CALLS, (double)least_us[0] / (double)least_us[1]);
    }
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--list") == 0) {
        for (const struct check *check = checks; check->name; check++)
            puts(check->name);
        return 0;
    }
    const char *seed = getenv("TEST_SEED");
    state = seed ? strtoull(seed, NULL, 10) : 1;
    struct trial typical = trial_new(TRIAL_MAX_WIDTH, 8);
    typical.choices = 0;
    struct cpu_kernels scalar, kernels;
    cpu_kernels_choose(&scalar, CPU_SCALAR);
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(feature_sets); i++) {
        const char *name = cpu_kernels_choose(&kernels, feature_sets[i]);
        if (feature_sets[i] & ~cpu_features())
            continue;
        for (const struct check *check = checks; argc == 5 && check->name; check++) {
            if (!strcmp(argv[2], name) && !strcmp(argv[3], check->name))
                run(check, &kernels, typical, 0, (int)strtol(argv[4], NULL, 10));
        }
        if (argc == 2 && feature_sets[i])
            time_engine(name, &kernels, &scalar, typical);
        else if (argc == 1 && feature_sets[i])
            failures += check_engine(name, &kernels, &scalar);
    }
    return failures > 0;
}
