/* A channel in states that requests cannot bring about at will. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/eventfd.h>

#include <cmocka.h>
#include <string.h>
#include <unistd.h>

#include "server/fanout/subscriber.h"
#include "server/resources/budget.h"

#define UPDATE_BYTES ((size_t)20000)

static struct error err;
static uint8_t received[8 * UPDATE_BYTES];
static int wake_fd;
static bool asleep, hung_up;
static struct error gap;
static struct channel *channel;
static struct reply_body *subscriber;
static struct budget budget;
static struct packer packer = {.account = &budget.streams};

static void fall_asleep(void *context)
{
    (void)context;
    assert_false(asleep);
    asleep = true;
}

static void wake(void *context)
{
    (void)context;
    assert_true(asleep);
    asleep = false;
}

static bool has_left(void *context)
{
    (void)context;
    return hung_up;
}

static struct packet *packet_of_text(const char *text)
{
    return packet_of_bytes(&packer, "", &(struct bytes){0}, text, &err);
}

/* Each update is full of the number of its position. */
static void publish(int first, int last)
{
    static uint8_t data[UPDATE_BYTES];
    for (int position = first; position <= last; position++) {
        memset(data, position, sizeof data);
        struct packet *update =
            packet_of_bytes(&packer, "", &(struct bytes){data, sizeof data, 0}, "", &err);
        channel_publish(channel, update, position);
        packet_unref(&update);
    }
}

static ssize_t receive(void)
{
    return subscriber->read(subscriber, received, sizeof received);
}

static int subscribe(struct draft_options options, struct error *recorders_gap)
{
    asleep = hung_up = false;
    gap = (struct error){0};
    wake_fd = eventfd(0, EFD_NONBLOCK);
    channel = channel_new(false, wake_fd, &budget);
    publish(1, 1);
    struct subscription subscription = {
        .caller = {.sleep = fall_asleep, .wake = wake, .has_left = has_left},
        .steps = STEPS_PATCHED,
        .pacing.drafts = options,
        .gap = recorders_gap,
        .header = packet_of_text("hello "),
        .picture = packet_of_text("picture")};
    subscriber = channel_subscribe(channel, &subscription);
    packet_unref(&subscription.header);
    packet_unref(&subscription.picture);
    return receive() == sizeof "hello picture" - 1 ? 0 : -1;
}

static int subscribe_at_1(void **unused)
{
    (void)unused;
    return subscribe((struct draft_options){0}, NULL);
}

static int record_from_1(void **unused)
{
    (void)unused;
    return subscribe((struct draft_options){.is_recorded = true}, NULL);
}

static int record_drafts(void **unused)
{
    (void)unused;
    return subscribe((struct draft_options){DRAFT_VP8, .whole = true, .is_recorded = true}, NULL);
}

static int be_the_recorder(void **unused)
{
    (void)unused;
    return subscribe((struct draft_options){.is_recorded = true}, &gap);
}

static int end_and_free(void **unused)
{
    (void)unused;
    channel_end(channel);
    subscriber->close(subscriber);
    channel_free(channel);
    close(wake_fd);
    return budget.streams.bytes == 0 ? 0 : -1;
}

static struct lag fall_behind(void)
{
    struct lag lag;
    eventfd_t rings;
    assert_int_equal(receive(), 0);
    assert_int_equal(eventfd_read(wake_fd, &rings), 0);
    assert_true(channel_first_behind(channel, false, &lag));
    assert_int_equal(lag.position, 1);
    return lag;
}

static void a_client_far_behind_can_be_sent_through_the_ring(void **unused)
{
    (void)unused;
    publish(2, 4);
    struct lag lag = fall_behind();
    assert_int_equal(lag.missed_bytes, 3 * UPDATE_BYTES);
    subscriber_send(lag.subscriber, NULL, 4);
    assert_int_equal(receive(), 3 * UPDATE_BYTES);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(received[i * UPDATE_BYTES], 2 + i);
    assert_int_equal(receive(), 0);
}

static void past_the_ring_it_takes_a_catch_up_and_then_the_next_update(void **unused)
{
    (void)unused;
    const int last = RING_LENGTH + 2;
    publish(2, last);
    struct lag lag = fall_behind();
    assert_int_equal(lag.missed_bytes, SIZE_MAX);
    struct packet *catch_up = packet_of_text("C");
    subscriber_send(lag.subscriber, catch_up, last);
    packet_unref(&catch_up);
    publish(last + 1, last + 1);
    assert_int_equal(receive(), 1 + UPDATE_BYTES);
    assert_int_equal(received[0], 'C');
    assert_int_equal(received[1], last + 1);
}

static void the_end_wakes_a_client_that_is_behind(void **unused)
{
    (void)unused;
    publish(2, RING_LENGTH + 2);
    fall_behind();
    channel_end(channel);
    assert_false(asleep);
    assert_int_equal(receive(), -1);
}

static void the_end_wakes_a_client_that_is_deferred(void **unused)
{
    (void)unused;
    publish(2, 4);
    channel_clear_ring(channel);
    struct lag lag = fall_behind();
    assert_int_equal(lag.missed_bytes, SIZE_MAX);
    subscriber_defer(lag.subscriber, NULL);
    assert_false(channel_first_behind(channel, false, &(struct lag){0}));
    channel_end(channel);
    assert_false(asleep);
    assert_int_equal(receive(), -1);
}

#define CHANNEL_TEST(test) cmocka_unit_test_setup_teardown(test, subscribe_at_1, end_and_free)

static void a_recording_that_lacks_its_last_pictures_gets_no_end(void **unused)
{
    (void)unused;
    publish(2, RING_LENGTH + 2);
    struct packet *end = packet_of_heartbeat(&packer, 0, STREAM_STOPPING, NULL, &err);
    channel_notify(channel, NOTICE_HEARTBEAT, end);
    packet_unref(&end);
    channel_end(channel);
    assert_int_equal(receive(), -1);
}

static void a_recording_with_drafts_ends_on_the_last_picture(void **unused)
{
    (void)unused;
    publish(2, RING_LENGTH + 2);
    struct packet *picture = packet_of_text("exact "), *end = packet_of_text("end");
    channel_notify(channel, NOTICE_LAST_PICTURE, picture);
    channel_notify(channel, NOTICE_HEARTBEAT, end);
    packet_unref(&picture);
    packet_unref(&end);
    channel_end(channel);
    assert_int_equal(receive(), strlen("exact end"));
    assert_memory_equal(received, "exact end", strlen("exact end"));
}

static void a_client_is_told_how_many_marks_it_missed(void **unused)
{
    (void)unused;
    struct packet *mark = packet_of_text("M");
    for (int i = 0; i < MARKS_KEPT + 37; i++)
        channel_notify(channel, NOTICE_MARK, mark);
    packet_unref(&mark);
    ssize_t size = receive();
    assert_int_equal(received[0], MESSAGE_LOSS);
    assert_int_equal(size, 2 + received[1] + MARKS_KEPT);
    assert_non_null(memmem(received, 2 + received[1], ": 37 ", 5));
}

static void a_silent_client_that_has_left_is_ended_in_every_state(void **unused)
{
    for (int state = STATE_IDLE; state < STATE_COUNT; state++) {
        assert_int_equal(subscribe_at_1(unused), 0);
        struct subscriber *own = (struct subscriber *)subscriber;
        publish(2, state == STATE_IDLE ? 1 : 4);
        assert_int_equal(receive(), 0);
        if (state == STATE_DEFERRED)
            subscriber_defer(own, NULL);
        if (state == STATE_PRIVATE_IDLE)
            subscriber_attach_encoder(own);
        channel_check_clients(channel);
        channel_check_clients(channel);
        assert_int_equal(own->state, state);
        hung_up = true;
        channel_check_clients(channel);
        assert_false(asleep);
        assert_int_equal(receive(), -1);
        if (state == STATE_PRIVATE_IDLE)
            subscriber_detach_encoder(own, 0);
        assert_true(channel_summarize(channel).has_subscribers);
        assert_int_equal(end_and_free(unused), 0);
    }
}

static void the_updates_of_others_cost_a_private_client_no_heartbeat(void **unused)
{
    (void)unused;
    publish(2, 4);
    struct lag lag = fall_behind();
    subscriber_attach_encoder(lag.subscriber);
    channel_check_clients(channel);
    struct packet *heartbeat = packet_of_text("H");
    channel_notify(channel, NOTICE_HEARTBEAT, heartbeat);
    packet_unref(&heartbeat);
    publish(5, 5);
    assert_int_equal(receive(), 1);
    subscriber_detach_encoder(lag.subscriber, 5);
}

static void the_recorder_gets_every_update_and_slows_the_loop_meanwhile(void **unused)
{
    (void)unused;
    publish(2, 1001);
    channel_clear_ring(channel);
    assert_true(channel_summarize(channel).is_backed_up);
    for (int position = 2; position <= 1001; position++) {
        assert_int_equal(subscriber->read(subscriber, received, UPDATE_BYTES), UPDATE_BYTES);
        assert_int_equal(received[0], position % 256);
    }
    assert_false(channel_summarize(channel).is_backed_up || gap.text[0]);
    assert_int_equal(eventfd_read(wake_fd, &(eventfd_t){0}), 0);
}

static void past_all_limits_the_recording_says_that_it_has_a_gap(void **unused)
{
    (void)unused;
    publish(2, 2 + RING_CAPACITY);
    assert_true(receive() > 0 && gap.text[0]);
    assert_int_equal(received[0], MESSAGE_LOSS);
    assert_int_equal(fall_behind().missed_bytes, SIZE_MAX);
}

static void add_step_part(const char *text, struct step_audience audience)
{
    struct packet *packet = packet_of_text(text);
    channel_add_step_part(channel, packet, audience);
    packet_unref(&packet);
}

static void a_client_that_is_behind_does_not_skip_the_base_of_a_step_picture(void **unused)
{
    (void)unused;
    publish(2, 4);
    fall_behind();
    add_step_part("for others", (struct step_audience){STEPS_WHOLE});
    assert_true(asleep);
    add_step_part("patch", (struct step_audience){STEPS_PATCHED, .needs_position = true});
    assert_false(asleep);
    publish(5, 5);
    assert_int_equal(receive(), 4 * UPDATE_BYTES + strlen("patch"));
    assert_memory_equal(received + 3 * UPDATE_BYTES - 1, "\4patch\5", strlen("patch") + 2);
}

static void a_step_picture_whose_base_was_skipped_is_a_loss(void **unused)
{
    (void)unused;
    publish(2, 2);
    add_step_part("patch", (struct step_audience){STEPS_PATCHED, .needs_position = true});
    add_step_part("step", (struct step_audience){STEPS_ANY});
    publish(3, 3);
    channel_clear_ring(channel);
    struct packet *catch_up = packet_of_text("catch-up ");
    subscriber_send(fall_behind().subscriber, catch_up, 3);
    packet_unref(&catch_up);
    ssize_t size = receive();
    assert_memory_equal(received, "catch-up stepL", strlen("catch-up stepL"));
    assert_non_null(memmem(received, (size_t)size, "pictures are missing", 20));
}

static void steps_do_not_pile_up_for_a_client_while_memory_is_short(void **unused)
{
    (void)unused;
    size_t others_bytes = (size_t)STREAMS_MAX_MB * 3 / 4 << 20;
    budget.streams.bytes += others_bytes;
    for (int i = 0; i < 10000; i++)
        add_step_part("step", (struct step_audience){STEPS_ANY});
    budget.streams.bytes -= others_bytes;
    ssize_t size = receive();
    assert_in_range(size, 1000, 10000);
    assert_non_null(memmem(received, (size_t)size, "pictures are missing", 20));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CHANNEL_TEST(a_client_far_behind_can_be_sent_through_the_ring),
        CHANNEL_TEST(past_the_ring_it_takes_a_catch_up_and_then_the_next_update),
        CHANNEL_TEST(the_end_wakes_a_client_that_is_behind),
        CHANNEL_TEST(the_end_wakes_a_client_that_is_deferred),
        CHANNEL_TEST(the_updates_of_others_cost_a_private_client_no_heartbeat),
        cmocka_unit_test(a_silent_client_that_has_left_is_ended_in_every_state),
        CHANNEL_TEST(a_client_is_told_how_many_marks_it_missed),
        CHANNEL_TEST(a_client_that_is_behind_does_not_skip_the_base_of_a_step_picture),
        CHANNEL_TEST(a_step_picture_whose_base_was_skipped_is_a_loss),
        CHANNEL_TEST(steps_do_not_pile_up_for_a_client_while_memory_is_short),
        cmocka_unit_test_setup_teardown(a_recording_that_lacks_its_last_pictures_gets_no_end,
                                        record_from_1, end_and_free),
        cmocka_unit_test_setup_teardown(a_recording_with_drafts_ends_on_the_last_picture,
                                        record_drafts, end_and_free),
        cmocka_unit_test_setup_teardown(the_recorder_gets_every_update_and_slows_the_loop_meanwhile,
                                        be_the_recorder, end_and_free),
        cmocka_unit_test_setup_teardown(past_all_limits_the_recording_says_that_it_has_a_gap,
                                        be_the_recorder, end_and_free),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
