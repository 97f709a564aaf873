/* How feeds share the loop's time, and how their clients share memory. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>
#include <vpx/vpx_encoder.h>

#include "tests/unit/pipeline_fixture.h"

#define DAWDLERS 3
#define SLOW_READ_US (300 * US_PER_MS)

/* A kind of feed whose every picture takes longer than a slice. */
static int runs[DAWDLERS];

static int dawdle(struct feed *feed, int64_t time_us, struct error *err)
{
    (void)time_us;
    (void)err;
    runs[feed->view->params.shape.box_width - 1]++;
    usleep(3 * WORK_SLICE_US);
    return 0;
}

static int refuse(struct feed *feed, struct subscription *subscription, struct error *err)
{
    (void)subscription;
    feed->own_encodings = EVERY_ENCODING; /* so it stays */
    return error_set(err, FAULT_FORBIDDEN, "it has no clients");
}

static void do_nothing(struct feed *feed)
{
    (void)feed;
}

static void the_oldest_feed_leads_and_the_others_take_turns(void **unused)
{
    (void)unused;
    static const struct feed_kind dawdler = {
        sizeof(struct feed),    .heartbeat_interval_us = US_PER_S,
        .advance = dawdle,      .heartbeat = do_nothing,
        .prepare_join = refuse, .reset = do_nothing};
    struct scene *scene = &fixture.pipeline.scene;
    for (int i = 0; i < DAWDLERS; i++) {
        struct feed_spec spec = {.kind = &dawdler};
        struct view_params params = {.shape.box_width = i + 1};
        assert_int_equal(views_acquire(scene, scene->root, &params, &spec.view, &fixture.err), 0);
        feeds_join(&fixture.pipeline.feeds, &spec, (struct subscription){0}, NULL, &fixture.err);
        views_release(scene, &spec.view);
    }
    fixture_turn(NULL); /* which learns what they cost */
    memset(runs, 0, sizeof runs);
    for (int turn = 1; runs[1] + runs[2] < 6; turn++) {
        assert_true(turn < 1000);
        int before = runs[1] + runs[2];
        fixture_turn(NULL);
        assert_int_equal(runs[0], turn);
        assert_in_range(runs[1] + runs[2] - before, 0, 1);
        assert_in_range(runs[1] - runs[2] + 1, 0, 2);
    }
}

static void join(int slot)
{
    struct job *job = fixture_keep(
        slot,
        stream_job_new(&(struct view_params){0}, false, false, NULL, (struct draft_options){0}),
        NULL);
    fixture_turn_until_woken(job, fixture.wakes + 1);
}

static uint8_t taken[1 << 20];

/* It reads at most so much, and 0 leaves it asleep. */
static ssize_t take(int slot, size_t most)
{
    struct reply_body *body = job_answer(fixture.jobs[slot])->body;
    return body->read(body, taken, most ? most : sizeof taken);
}

static uint64_t pictures_coded(void)
{
    struct figures figures;
    stats_read(fixture.pipeline.scene.stats, &figures);
    return figures.stages[STAGE_ENCODE].count;
}

static void hold_mb(int mb)
{
    fixture.budget.streams.bytes += (size_t)mb << 20;
}

/* Slots 0 and 1 dawdle over their first picture, and slot 2 does not. */
static void join_two_slow_readers_and_a_prompt_one(void)
{
    for (int slot = 0; slot < 3; slot++) {
        join(slot);
        assert_int_equal(take(slot, 100), 100);
    }
    for (int slot = 2; slot >= 0; slot--) {
        assert_true(take(slot, 0) > 0);
        if (slot == 2)
            usleep(SLOW_READ_US);
    }
}

static void slow_readers_share_one_picture_while_memory_is_short(void **unused)
{
    (void)unused;
    join_two_slow_readers_and_a_prompt_one();
    hold_mb(STREAMS_MAX_MB / 2);
    uint64_t before = pictures_coded();
    for (int slot = 0; slot < 2; slot++) {
        fixture_draw();
        assert_int_equal(take(slot, 0), 0);
        fixture_turn_until_woken(NULL, fixture.wakes + 1);
        assert_int_equal(take(slot, 100), 100);
    }
    assert_int_equal(pictures_coded() - before, 2 + 1);
    hold_mb(-STREAMS_MAX_MB / 2);
}

static void the_last_of_the_memory_is_for_prompt_readers_and_snapshots(void **unused)
{
    (void)unused;
    join_two_slow_readers_and_a_prompt_one();
    hold_mb(STREAMS_MAX_MB * 3 / 4);
    fixture_draw();
    assert_true(take(2, 0) > RIG_SIDE * RIG_SIDE);
    assert_int_equal(take(0, 0), 0);
    int wakes = fixture.wakes;
    join(3);
    assert_int_equal(job_answer(fixture.jobs[3])->status, FAULT_BUSY);

    hold_mb(STREAMS_MAX_MB / 4);
    uint64_t before = pictures_coded();
    fixture_draw();
    assert_int_equal(pictures_coded(), before);
    struct job *snapshot = snapshot_job_new(&(struct picture_request){0}, FILE_PNG, 0);
    fixture_turn_until_woken(fixture_keep(3, snapshot, NULL), wakes + 2);
    assert_non_null(job_answer(snapshot)->file);
    assert_int_equal(fixture.wakes, wakes + 2);

    hold_mb(-STREAMS_MAX_MB);
    fixture_turn_until_woken(NULL, wakes + 3);
    assert_true(take(0, 0) > RIG_SIDE * RIG_SIDE);
}

static atomic_int vp8_frames;

/* In place of libvpx's own: the second frame fails. */
const vpx_codec_cx_pkt_t *vpx_codec_get_cx_data(vpx_codec_ctx_t *ctx, vpx_codec_iter_t *iter)
{
    __typeof__(&vpx_codec_get_cx_data) real;
    *(void **)&real = dlsym(RTLD_NEXT, "vpx_codec_get_cx_data");
    return ++vp8_frames == 2 ? NULL : real(ctx, iter);
}

static int count_key_pictures(const uint8_t *at, const uint8_t *end)
{
    int count = 0;
    while (at < end) {
        count += *at++ == MESSAGE_KEY;
        size_t size = 0;
        for (int shift = 0; shift == 0 || at[-1] & 0x80; shift += 7)
            size |= (size_t)(*at++ & 0x7f) << shift;
        at += size;
    }
    return count;
}

static void after_its_encoder_fails_a_client_gets_a_whole_picture(void **unused)
{
    (void)unused;
    struct estimator *estimator = estimator_new((struct estimator_options){.bitrate_kbps = 100});
    struct job *job = stream_job_new(&(struct view_params){0}, false, false, estimator,
                                     (struct draft_options){DRAFT_VP8});
    fixture_turn_until_woken(fixture_keep(0, job, NULL), 1);
    assert_true(take(0, 0) > 0); /* the signature */
    int64_t until_us = clock_now_us() + 20 * US_PER_S;
    for (int keys = 0; keys < 2;) {
        assert_true(clock_now_us() < until_us);
        int wakes = fixture.wakes;
        ssize_t size = take(0, 0);
        keys += count_key_pictures(taken, taken + size);
        while (size == 0 && fixture.wakes == wakes)
            fixture_draw();
    }
    assert_true(vp8_frames >= 2);
    estimator_unref(estimator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_oldest_feed_leads_and_the_others_take_turns),
        FIXTURE_TEST(slow_readers_share_one_picture_while_memory_is_short),
        FIXTURE_TEST(the_last_of_the_memory_is_for_prompt_readers_and_snapshots),
        FIXTURE_TEST(after_its_encoder_fails_a_client_gets_a_whole_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
