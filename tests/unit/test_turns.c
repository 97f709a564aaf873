/* Turns of the loop in states that requests could bring about only with gigabytes, or luck. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>
#include <unistd.h>

#include "server/jobs/view_job.h"
#include "tests/unit/pipeline_fixture.h"

#define PICTURE_BYTES ((size_t)RIG_SIDE * RIG_SIDE * 4)

static const struct picture_request now = {0};

static const struct answer *answer(int slot)
{
    return job_answer(fixture.jobs[slot]);
}

static struct job *stream(int slot, struct job *next)
{
    return fixture_keep(
        slot, stream_job_new(&now.view, false, false, NULL, (struct draft_options){0}), next);
}

static struct job *segments(int slot, struct job *next)
{
    return fixture_keep(slot, colours_job_new(&now, (struct segment_limits){0}, true), next);
}

static void views_have_room_for_two_8k_monitors_and_no_more_than_their_limit(void **unused)
{
    (void)unused;
    struct budget budget = {0};
    struct scene scene = {.budget = &budget};
    const struct view_geometry size = {.width = 2 * 7680, .height = 4320};
    struct claim first = {0}, second = {0};
    assert_int_equal(views_claim(&scene, &first, 6, &size, &fixture.err), 0);
    assert_int_equal(views_claim(&scene, &second, 3, &size, &fixture.err), FAULT_BUSY);
    assert_non_null(strstr(fixture.err.text, "2048 MB"));
    assert_int_equal(views_claim(&scene, &first, 5, &size, &fixture.err), 0);
    assert_int_equal(views_claim(&scene, &second, 3, &size, &fixture.err), 0);
    claim_release(&first);
    claim_release(&second);
    assert_int_equal(budget.pictures.bytes, 0);
}

static void streams_with_no_room_are_all_refused(void **unused)
{
    (void)unused;
    /* It leaves room for the view, and none for its coder. */
    struct claim taken = {0};
    assert_true(
        budget_claim(&fixture.budget, &taken, ((size_t)PICTURES_MAX_MB << 20) - PICTURE_BYTES));
    fixture_turn_until_woken(stream(0, stream(1, NULL)), 2);
    for (int i = 0; i < 2; i++) {
        assert_true(answer(i)->status < 0);
        assert_non_null(strstr(answer(i)->error.text, "no room for a view of 128x128"));
    }
    claim_release(&taken);
    fixture_turn_until_woken(stream(0, NULL), 3);
    assert_non_null(answer(0)->body);
}

static void a_burst_stops_at_the_limit_on_replies_and_streams_go_on(void **unused)
{
    (void)unused;
    const size_t held_bytes = ((size_t)REPLIES_MAX_MB << 20) - 1;
    fixture.budget.replies.bytes += held_bytes;
    fixture_turn_until_woken(segments(0, segments(1, stream(2, NULL))), 3);
    assert_int_equal(answer(0)->status, 0);
    assert_int_equal(answer(1)->status, FAULT_BUSY);
    assert_non_null(strstr(answer(1)->error.text, "slow clients"));
    assert_non_null(answer(2)->body);

    fixture_turn_until_woken(segments(0, NULL), 4);
    assert_int_equal(answer(0)->status, 0);
    fixture.budget.replies.bytes -= held_bytes;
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
    const struct picture_request endless = {
        .wait = {.has_stable = true, .change.stable_ms = 1e6, .timeout_ms = 1e6}};
    static int judged[2];
    for (int i = 0; i < 2; i++) {
        struct job *job = fixture_keep(i, changes_job_new(&endless, 0), NULL);
        job->caller.has_left = stay_and_dawdle;
        job->caller.context = &judged[i];
        for (fixture_turn(job); !job->next_check_us;)
            fixture_turn(NULL);
    }
    for (int turn = 0; !judged[0] || !judged[1]; turn++) {
        assert_true(turn < 100);
        for (int i = 0; i < 2; i++) {
            fixture.jobs[i]->next_check_us = 1;
            ((struct view_job *)fixture.jobs[i])->wait.checked_seq = 0;
        }
        int before = judged[0] + judged[1];
        fixture_turn(NULL);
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

static void mjpeg_does_not_wait_for_slow_snapshots(void **unused)
{
    (void)unused;
    fixture_occupy_workers();
    fixture_turn_until_woken(fixture_keep(0, mjpeg_job_new(&now.view, 85, false), NULL), 1);
    struct reply_body *body = answer(0)->body;
    uint8_t part[4096];
    ssize_t size;
    do {
        size = body->read(body, part, sizeof part);
        if (size == 0)
            fixture_turn_until_woken(NULL, fixture.wakes + 1);
    } while (size >= 0 && !memmem(part, (size_t)size, "JFIF", strlen("JFIF")));
    assert_true(size > 0);
}

static void the_end_does_not_wait_for_slow_snapshots(void **unused)
{
    (void)unused;
    fixture_occupy_workers();
    fixture_turn(fixture_keep(0, snapshot_job_new(&now, FILE_BEST_PNG, 0), NULL));
    assert_false(pipeline_end(&fixture.pipeline, NULL));
    assert_int_equal(fixture.wakes, 1);
    assert_int_equal(answer(0)->status, FAULT_CANCELLED);
}

static void a_wait_keeps_its_picture_until_a_worker_is_free(void **unused)
{
    (void)unused;
    const struct picture_request settled = {
        .wait = {.has_stable = true, .change.stable_ms = 1, .timeout_ms = 1e6}};
    fixture_turn_until_woken(fixture_keep(0, snapshot_job_new(&now, FILE_JPEG, 50), NULL), 1);
    fixture_turn_until_woken(fixture_keep(1, snapshot_job_new(&now, FILE_JPEG, 51), NULL), 2);
    fixture_occupy_workers();
    for (fixture_turn(fixture_keep(1, snapshot_job_new(&settled, FILE_JPEG, 50), NULL));
         answer(1)->outcome == WAIT_PENDING;)
        fixture_turn(NULL);
    fixture_draw();
    assert_int_equal(fixture.wakes, 2);
    fixture_free_workers();
    fixture_turn_until_woken(NULL, 3);
    const struct bytes *before = &answer(0)->file->bytes, *sent = &answer(1)->file->bytes;
    assert_int_equal(answer(1)->outcome, WAIT_MET);
    assert_int_equal(sent->size, before->size);
    assert_memory_equal(sent->data, before->data, before->size);
}

static void a_diff_that_is_queued_outlives_the_engine(void **unused)
{
    (void)unused;
    fixture_turn_until_woken(fixture_keep(0, snapshot_job_new(&now, FILE_PNG, 0), NULL), 1);
    fixture_occupy_workers();
    struct diff_job_options options = {.baseline_png = &answer(0)->file->bytes};
    for (fixture_turn(fixture_keep(1, diff_job_new(&now, &options), NULL));
         fixture.jobs[1]->step == 0;)
        fixture_turn(NULL);
    fixture.pipeline.scene.engine->broken = true;
    fixture_turn(NULL);
    fixture_free_workers();
    fixture_turn_until_woken(NULL, 2);
    assert_int_equal(answer(1)->status, 0);
    assert_true(json_is_null(json_object_get(answer(1)->json, "box")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_have_room_for_two_8k_monitors_and_no_more_than_their_limit),
        FIXTURE_TEST(streams_with_no_room_are_all_refused),
        FIXTURE_TEST(a_burst_stops_at_the_limit_on_replies_and_streams_go_on),
        FIXTURE_TEST(costly_waits_take_turns),
        cmocka_unit_test(work_that_ran_over_rests_only_beside_a_busy_stream),
        FIXTURE_TEST(mjpeg_does_not_wait_for_slow_snapshots),
        FIXTURE_TEST(the_end_does_not_wait_for_slow_snapshots),
        FIXTURE_TEST(a_wait_keeps_its_picture_until_a_worker_is_free),
        FIXTURE_TEST(a_diff_that_is_queued_outlives_the_engine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
