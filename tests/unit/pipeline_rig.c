#include "tests/unit/pipeline_rig.h"

#include <setjmp.h>
#include <stdarg.h>
#include <sys/eventfd.h>

#include <cmocka.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PATIENCE_US (30 * US_PER_S)

struct pipeline_rig rig;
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
    rig.wakes++;
}

static bool stay(void *context)
{
    (void)context;
    return false;
}

int rig_open(void **unused)
{
    (void)unused;
    sem_init(&gate, 0, 0);
    assert_int_equal(pipe(frames), 0);
    snprintf(source, sizeof source, "raw:%dx%d:/dev/fd/%d", RIG_SIDE, RIG_SIDE, frames[0]);
    rig = (struct pipeline_rig){
        .pipeline.scheduler.wake_fd = eventfd(0, EFD_NONBLOCK),
        .pipeline.scene = {&settings, .budget = &rig.budget, .stats = stats_new(&rig.budget)}};
    assert_int_equal(pipeline_open(&rig.pipeline, -1, &rig.err), 0);
    rig_draw();
    return 0;
}

int rig_close(void **unused)
{
    (void)unused;
    rig_free_workers();
    pipeline_end(&rig.pipeline, NULL);
    for (int i = 0; i < RIG_JOBS; i++)
        job_free(rig.jobs[i]);
    pipeline_close(&rig.pipeline);
    stats_free(rig.pipeline.scene.stats);
    close(rig.pipeline.scheduler.wake_fd);
    close(frames[0]);
    close(frames[1]);
    return rig.budget.pictures.bytes || rig.budget.streams.bytes || rig.budget.replies.bytes;
}

struct job *rig_keep(int slot, struct job *job, struct job *next)
{
    job_free(rig.jobs[slot]);
    job->caller = (struct caller){do_nothing, count_wake, stay, NULL};
    job->submitted_us = clock_now_us();
    job->next = next;
    return rig.jobs[slot] = job;
}

void rig_turn(struct job *arrivals)
{
    source_poll(rig.pipeline.scene.display.source);
    assert_int_equal(pipeline_turn(&rig.pipeline, arrivals, &rig.err), 0);
}

void rig_turn_until_woken(struct job *arrivals, int wakes)
{
    for (int64_t until_us = clock_now_us() + PATIENCE_US; rig.wakes < wakes; arrivals = NULL) {
        assert_true(clock_now_us() < until_us);
        rig_turn(arrivals);
    }
}

void rig_draw(void)
{
    const struct shared_surface *root = rig.pipeline.scene.root;
    uint64_t seq = root->surface.seq;
    for (int y = 0; y < RIG_SIDE; y++) {
        uint32_t row[RIG_SIDE];
        for (int x = 0; x < RIG_SIDE; x++)
            row[x] = (uint32_t)random();
        assert_int_equal(write(frames[1], row, sizeof row), sizeof row);
        source_poll(rig.pipeline.scene.display.source);
    }
    for (int64_t until_us = clock_now_us() + PATIENCE_US; root->surface.seq == seq; rig_turn(NULL))
        assert_true(clock_now_us() < until_us);
}

static void pass_gate(void *task)
{
    sem_wait(&gate);
    sem_post(&gate);
    free(task);
}

void rig_occupy_workers(void)
{
    while (pool_has_room(rig.pipeline.jobs.pool)) {
        struct task *task = malloc(sizeof *task);
        *task = (struct task){pass_gate, .context = task};
        pool_submit(rig.pipeline.jobs.pool, task);
    }
}

void rig_free_workers(void)
{
    sem_post(&gate);
}
