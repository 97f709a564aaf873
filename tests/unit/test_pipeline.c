/* Turns of the loop in states that requests could bring about only with gigabytes, or luck. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

#include "server/loop/channel.h"
#include "server/loop/doorbell.h"
#include "server/loop/outgoing.h"
#include "server/loop/pipeline.h"
#include "server/loop/views.h"

#define SIDE 16
#define PICTURE_BYTES ((size_t)SIDE * SIDE * 4)
#define PATIENCE_US (30 * US_PER_S)
#define JOBS 2

static const struct settings settings = {
    .source = "raw:16x16:/dev/zero", .engine = ENGINE_CPU, .threads = 1, .view.fps = 60};
static struct error err;
static struct pipeline pipeline;
static struct job jobs[JOBS];
static int wakes;
static sem_t gate;

static void do_nothing(void *context)
{
    (void)context;
}

static void count_wake(void *context)
{
    (void)context;
    wakes++;
}

static int open_pipeline(void **unused)
{
    (void)unused;
    wakes = 0;
    sem_init(&gate, 0, 0);
    memset(jobs, 0, sizeof jobs);
    pipeline = (struct pipeline){.state = {.settings = &settings,
                                           .stats = stats_new(),
                                           .doorbell = eventfd(0, EFD_NONBLOCK)}};
    return pipeline_open(&pipeline, -1, &err) < 0 ? -1 : pipeline_turn(&pipeline, NULL, &err);
}

static int close_pipeline(void **unused)
{
    (void)unused;
    sem_post(&gate);
    pipeline_end(&pipeline, NULL);
    for (int i = 0; i < JOBS; i++) {
        subscriber_close(jobs[i].subscriber);
        picture_file_unref(&jobs[i].file);
    }
    pipeline_close(&pipeline);
    stats_free(pipeline.state.stats);
    close(pipeline.state.doorbell);
    return outgoing_bytes() == 0 ? 0 : -1;
}

static struct job *job_of(int index, enum job_kind kind, struct job *next)
{
    jobs[index] = (struct job){.kind = kind,
                               .caller = {.sleep = do_nothing, .wake = count_wake},
                               .quality = 85,
                               .progress.next = next};
    return &jobs[index];
}

static void turn_until_woken(struct job *arrivals, int wanted)
{
    for (int64_t until_us = clock_now_us() + PATIENCE_US; wakes < wanted; arrivals = NULL) {
        assert_true(clock_now_us() < until_us);
        assert_int_equal(pipeline_turn(&pipeline, arrivals, &err), 0);
    }
}

static void streams_with_no_room_are_all_refused(void **unused)
{
    (void)unused;
    /* It leaves room for the view, and none for its coder. */
    const size_t taken_bytes = ((size_t)VIEWS_MAX_MB << 20) - PICTURE_BYTES;
    pipeline.state.claimed_bytes += taken_bytes;
    turn_until_woken(job_of(0, JOB_STREAM, job_of(1, JOB_STREAM, NULL)), 2);
    for (int i = 0; i < JOBS; i++) {
        assert_true(jobs[i].status < 0);
        assert_non_null(strstr(jobs[i].error.text, "no room for a view of 16x16"));
    }
    pipeline.state.claimed_bytes -= taken_bytes;
    turn_until_woken(job_of(0, JOB_STREAM, NULL), 3);
    assert_non_null(jobs[0].subscriber);
}

static void a_burst_stops_at_the_limit_on_outgoing_bytes(void **unused)
{
    (void)unused;
    const size_t held_bytes = ((size_t)OUTGOING_MAX_MB << 20) - 1;
    outgoing_add(held_bytes);
    turn_until_woken(job_of(0, JOB_SEGMENTS, job_of(1, JOB_SEGMENTS, NULL)), 2);
    assert_int_equal(jobs[0].status, 0);
    assert_int_equal(jobs[1].status, -EBUSY);
    assert_non_null(strstr(jobs[1].error.text, "slow clients"));

    picture_file_unref(&jobs[0].file);
    turn_until_woken(job_of(1, JOB_SEGMENTS, NULL), 3);
    assert_int_equal(jobs[1].status, 0);
    outgoing_remove(held_bytes);
}

static bool stay_and_dawdle(void *context)
{
    (*(int *)context)++;
    usleep(2 * WORK_SLICE_US);
    return false;
}

/* A wait that is overdue for a look at its caller stands in for one with a costly view. */
static void costly_waits_take_turns(void **unused)
{
    (void)unused;
    int judged[JOBS] = {0};
    for (int i = 0; i < JOBS; i++) {
        struct job *job = job_of(i, JOB_CHANGES, NULL);
        job->wait = (struct wait_terms){.has_stable = true, .stable_ms = 1e6, .timeout_ms = 1e6};
        job->progress.submitted_us = clock_now_us();
        job->caller.has_left = stay_and_dawdle;
        job->caller.context = &judged[i];
        assert_int_equal(pipeline_turn(&pipeline, job, &err), 0);
    }
    for (int turn = 0; !judged[0] || !judged[1]; turn++) {
        assert_true(turn < 100);
        for (int i = 0; i < JOBS; i++) {
            jobs[i].progress.checked_us = 0;
            jobs[i].progress.wait.judged_seq = 0;
        }
        int before = judged[0] + judged[1];
        assert_int_equal(pipeline_turn(&pipeline, NULL, &err), 0);
        assert_in_range(judged[0] + judged[1] - before, 0, 1);
    }
}

static void work_that_ran_over_rests_only_beside_a_busy_stream(void **unused)
{
    (void)unused;
    const int64_t start_us = US_PER_S, over_us = 10 * US_PER_MS;
    const int64_t done_us = start_us + WORK_SLICE_US + over_us;
    for (int busy = 0; busy <= 1; busy++) {
        struct slice slice = {.streamed_us = busy ? start_us : 0};
        slice_open(&slice, start_us);
        slice_close(&slice, done_us);
        assert_true(slice.jobs_first);
        slice_open(&slice, done_us + over_us - 1);
        assert_int_equal(slice.end_us == 0, busy);
        slice_close(&slice, done_us + over_us - 1);
        slice_open(&slice, done_us + over_us);
        assert_int_equal(slice.end_us, done_us + over_us + WORK_SLICE_US);

        const int64_t resumed_us = 3600 * US_PER_S;
        slice_close(&slice, resumed_us);
        slice.streamed_us = resumed_us + US_PER_S;
        assert_true(slice_next_us(&slice) < slice.streamed_us);
    }
}

static void pass_gate(void *context)
{
    (void)context;
    sem_wait(&gate);
    sem_post(&gate);
}

static void occupy_the_workers_of_jobs(void)
{
    while (pool_has_room(pipeline.state.job_pool))
        pool_submit(pipeline.state.job_pool, pass_gate, NULL);
}

static void mjpeg_does_not_wait_for_slow_snapshots(void **unused)
{
    (void)unused;
    occupy_the_workers_of_jobs();
    turn_until_woken(job_of(0, JOB_MJPEG, NULL), 1);
    uint8_t part[4096];
    ssize_t size;
    do {
        size = subscriber_read(jobs[0].subscriber, part, sizeof part);
        if (size == 0)
            turn_until_woken(NULL, wakes + 1);
    } while (size >= 0 && !memmem(part, (size_t)size, "JFIF", strlen("JFIF")));
    assert_true(size > 0);
}

static void the_end_does_not_wait_for_slow_snapshots(void **unused)
{
    (void)unused;
    occupy_the_workers_of_jobs();
    job_of(0, JOB_SNAPSHOT, NULL)->format = FILE_BEST_PNG;
    assert_int_equal(pipeline_turn(&pipeline, &jobs[0], &err), 0);
    assert_false(pipeline_end(&pipeline, NULL));
    assert_int_equal(wakes, 1);
    assert_int_equal(jobs[0].status, -ECANCELED);
}

#define PIPELINE_TEST(test) cmocka_unit_test_setup_teardown(test, open_pipeline, close_pipeline)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(streams_with_no_room_are_all_refused),
        PIPELINE_TEST(a_burst_stops_at_the_limit_on_outgoing_bytes),
        PIPELINE_TEST(costly_waits_take_turns),
        cmocka_unit_test(work_that_ran_over_rests_only_beside_a_busy_stream),
        PIPELINE_TEST(mjpeg_does_not_wait_for_slow_snapshots),
        PIPELINE_TEST(the_end_does_not_wait_for_slow_snapshots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
