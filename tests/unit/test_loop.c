/* The parts of the loop that requests cannot reach at will, or only with gigabytes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "server/loop/channel.h"
#include "server/loop/doorbell.h"
#include "server/loop/history.h"
#include "server/loop/outgoing.h"
#include "server/loop/views.h"

#define UPDATE_BYTES ((size_t)20000)

static struct error err;
static uint8_t received[8 * UPDATE_BYTES];
static int doorbell;
static bool asleep;
static struct channel *channel;
static struct subscriber *subscriber;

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

static struct packet *packet_of_text(const char *text)
{
    return packet_of_bytes(&(struct bytes){0}, text, &err);
}

/* Each update is full of the number of its position. */
static void publish(int first, int last)
{
    static uint8_t data[UPDATE_BYTES];
    for (int position = first; position <= last; position++) {
        memset(data, position, sizeof data);
        struct packet *update = packet_of_bytes(&(struct bytes){data, sizeof data, 0}, "", &err);
        channel_publish(channel, update, position);
        packet_unref(&update);
    }
}

static ssize_t receive(void)
{
    return subscriber_read(subscriber, received, sizeof received);
}

static int subscribe_at_1(void **unused)
{
    (void)unused;
    asleep = false;
    doorbell = eventfd(0, EFD_NONBLOCK);
    channel = channel_new(false, doorbell);
    publish(1, 1);
    struct subscription subscription = {.caller = {.sleep = fall_asleep, .wake = wake},
                                        .greeting = packet_of_text("hello "),
                                        .picture = packet_of_text("picture")};
    subscriber = channel_subscribe(channel, &subscription);
    packet_unref(&subscription.greeting);
    packet_unref(&subscription.picture);
    return receive() == sizeof "hello picture" - 1 ? 0 : -1;
}

static int end_and_free(void **unused)
{
    (void)unused;
    channel_end(channel);
    subscriber_close(subscriber);
    channel_free(channel);
    close(doorbell);
    return outgoing_bytes() == 0 ? 0 : -1;
}

static struct lag get_stuck(void)
{
    struct lag lag;
    eventfd_t rings;
    assert_int_equal(receive(), 0);
    assert_int_equal(eventfd_read(doorbell, &rings), 0);
    assert_true(channel_first_stuck(channel, &lag));
    assert_int_equal(lag.position, 1);
    return lag;
}

static void a_client_far_behind_can_be_sent_through_the_history(void **unused)
{
    (void)unused;
    publish(2, 4);
    assert_int_equal(get_stuck().missed_bytes, 3 * UPDATE_BYTES);
    channel_grant(channel, NULL);
    assert_int_equal(receive(), 3 * UPDATE_BYTES);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(received[i * UPDATE_BYTES], 2 + i);
    assert_int_equal(receive(), 0);
}

static void past_the_history_it_takes_a_catch_up_and_then_the_next_update(void **unused)
{
    (void)unused;
    const int last = HISTORY_LENGTH + 2;
    publish(2, last);
    assert_int_equal(get_stuck().missed_bytes, SIZE_MAX);
    struct packet *catch_up = packet_of_text("C");
    channel_grant(channel, catch_up);
    packet_unref(&catch_up);
    publish(last + 1, last + 1);
    assert_int_equal(receive(), 1 + UPDATE_BYTES);
    assert_int_equal(received[0], 'C');
    assert_int_equal(received[1], last + 1);
}

static void the_end_wakes_a_client_that_is_stuck(void **unused)
{
    (void)unused;
    publish(2, HISTORY_LENGTH + 2);
    get_stuck();
    channel_end(channel);
    assert_false(asleep);
    assert_int_equal(receive(), -1);
}

static void views_have_room_for_two_8k_monitors_and_no_more_than_their_limit(void **unused)
{
    (void)unused;
    struct loop_state state = {0};
    const struct view_geometry size = {.width = 2 * 7680, .height = 4320};
    size_t first = 0, second = 0;
    assert_int_equal(views_claim(&state, &first, 6, &size, &err), 0);
    assert_int_equal(views_claim(&state, &second, 3, &size, &err), -EBUSY);
    assert_non_null(strstr(err.text, "2048 MB"));
    assert_int_equal(views_claim(&state, &first, 5, &size, &err), 0);
    assert_int_equal(views_claim(&state, &second, 3, &size, &err), 0);
    views_unclaim(&state, &first);
    views_unclaim(&state, &second);
    assert_int_equal(state.claimed_bytes, 0);
}

#define CHANNEL_TEST(test) cmocka_unit_test_setup_teardown(test, subscribe_at_1, end_and_free)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CHANNEL_TEST(a_client_far_behind_can_be_sent_through_the_history),
        CHANNEL_TEST(past_the_history_it_takes_a_catch_up_and_then_the_next_update),
        CHANNEL_TEST(the_end_wakes_a_client_that_is_stuck),
        cmocka_unit_test(views_have_room_for_two_8k_monitors_and_no_more_than_their_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
