#include "tests/unit/pipeline_fixture.h"

#include <setjmp.h>
#include <stdarg.h>
#include <sys/eventfd.h>

#include <cmocka.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PATIENCE_US (30 * US_PER_S)

struct pipeline_fixture fixture;
static char source[64];
static const struct settings settings = {
    .source = source, .engine = ENGINE_AUTO, .threads = 1, .view.fps = 1000};
static int frames[2];
static sem_t gate;

static void do_nothing(void *context)
{
    (void)context;
}

static void count_wake(void *context)
{
    (void)context;
    fixture.wakes++;
}

static bool stay(void *context)
{
    (void)context;
    return false;
}

int fixture_open(void **unused)
{
    (void)unused;
    sem_init(&gate, 0, 0);
    assert_int_equal(pipe(frames), 0);
    snprintf(source, sizeof source, "raw:%dx%d:/dev/fd/%d", RIG_SIDE, RIG_SIDE, frames[0]);
    fixture = (struct pipeline_fixture){.pipeline.scheduler.wake_fd = eventfd(0, EFD_NONBLOCK),
                                        .pipeline.scene = {&settings, .budget = &fixture.budget,
                                                           .stats = stats_new(&fixture.budget)}};
    assert_int_equal(pipeline_open(&fixture.pipeline, -1, &fixture.err), 0);
    fixture_draw();
    return 0;
}

int fixture_close(void **unused)
{
    (void)unused;
    fixture_free_workers();
    pipeline_end(&fixture.pipeline, NULL);
    for (int i = 0; i < RIG_JOBS; i++)
        job_free(fixture.jobs[i]);
    pipeline_close(&fixture.pipeline);
    free(fixture.pipeline.scene.stats);
    close(fixture.pipeline.scheduler.wake_fd);
    close(frames[0]);
    close(frames[1]);
    return fixture.budget.pictures.bytes || fixture.budget.streams.bytes ||
           fixture.budget.replies.bytes;
}

struct job *fixture_keep(int slot, struct job *job, struct job *next)
{
    job_free(fixture.jobs[slot]);
    job->caller = (struct caller){do_nothing, count_wake, stay, NULL};
    job->submitted_us = clock_now_us();
    job->next = next;
    return fixture.jobs[slot] = job;
}

void fixture_turn(struct job *arrivals)
{
    source_poll(fixture.pipeline.scene.display.source);
    assert_int_equal(pipeline_turn(&fixture.pipeline, arrivals, &fixture.err), 0);
}

void fixture_turn_until_woken(struct job *arrivals, int wakes)
{
    for (int64_t until_us = clock_now_us() + PATIENCE_US; fixture.wakes < wakes; arrivals = NULL) {
        assert_true(clock_now_us() < until_us);
        fixture_turn(arrivals);
    }
}

void fixture_draw(void)
{
    const struct shared_surface *root = fixture.pipeline.scene.root;
    uint64_t seq = root->surface.seq;
    for (int y = 0; y < RIG_SIDE; y++) {
        uint32_t row[RIG_SIDE];
        for (int x = 0; x < RIG_SIDE; x++)
            row[x] = (uint32_t)random();
        assert_int_equal(write(frames[1], row, sizeof row), sizeof row);
        source_poll(fixture.pipeline.scene.display.source);
    }
    for (int64_t until_us = clock_now_us() + PATIENCE_US; root->surface.seq == seq;
         fixture_turn(NULL))
        assert_true(clock_now_us() < until_us);
}

static void pass_gate(void *task)
{
    sem_wait(&gate);
    sem_post(&gate);
    free(task);
}

void fixture_occupy_workers(void)
{
    while (pool_has_room(fixture.pipeline.jobs.pool)) {
        struct task *task = malloc(sizeof *task);
        *task = (struct task){pass_gate, .context = task};
        pool_submit(fixture.pipeline.jobs.pool, task);
    }
}

void fixture_free_workers(void)
{
    sem_post(&gate);
}
