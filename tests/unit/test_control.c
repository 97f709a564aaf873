/* The control socket's framing, and the pacing of its events on a simulated link. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/portable.h"
#include "server/control/pacing.h"
#include "server/control/websocket.h"

static void the_handshake_is_that_of_the_rfc(void **state)
{
    (void)state;
    char accept[WEBSOCKET_ACCEPT_SIZE];
    assert_true(websocket_accept("dGhlIHNhbXBsZSBub25jZQ==", accept));
    assert_string_equal(accept, "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
    assert_false(websocket_accept("c2hvcnQ=", accept));
}

#define FRAMES(text) (const uint8_t *)(text), sizeof(text) - 1
#define NO_MASK "\0\0\0\0"

static void frames_that_break_the_protocol_are_refused(void **state)
{
    (void)state;
    static const struct {
        const uint8_t *data;
        size_t size;
        int status;
    } cases[] = {
        {FRAMES("\x81\x85\x37\xfa\x21\x3d\x7f\x9f\x4d\x51\x58"), 1},
        {FRAMES("\x01\x82" NO_MASK "He\x00\x80" NO_MASK "\x80\x83" NO_MASK "llo"), 1},
        {FRAMES("\x81\x85" NO_MASK "Hell"), 0},
        {FRAMES("\x81\x05Hello"), FAULT_INVALID},
        {FRAMES("\xc1\x80" NO_MASK), FAULT_INVALID},
        {FRAMES("\x83\x80" NO_MASK), FAULT_INVALID},
        {FRAMES("\x8b\x80" NO_MASK), FAULT_INVALID},
        {FRAMES("\x80\x80" NO_MASK), FAULT_INVALID},
        {FRAMES("\x01\x80" NO_MASK "\x81\x80" NO_MASK), FAULT_INVALID},
        {FRAMES("\x09\x80" NO_MASK), FAULT_INVALID},
        {FRAMES("\x89\xfe\x00\x7e" NO_MASK), FAULT_INVALID},
        {FRAMES("\x01\x85" NO_MASK "Hello\x80\x81" NO_MASK), FAULT_BODY_TOO_LARGE},
        {FRAMES("\x82\xff\xff\xff\xff\xff\xff\xff\xff\xff" NO_MASK), FAULT_BODY_TOO_LARGE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct websocket_reader reader = {.max_bytes = strlen("Hello")};
        struct websocket_message message = {0};
        const uint8_t *data = cases[i].data;
        size_t size = cases[i].size;
        int status = websocket_read(&reader, &data, &size, &message, &(struct error){0});
        assert_int_equal(status, cases[i].status);
        if (status == 1)
            assert_memory_equal(message.payload.data, "Hello", strlen("Hello"));
        bytes_free(&message.payload);
        websocket_reader_free(&reader);
    }
}

/* In milliseconds from the start. */
struct event {
    enum pacing_role role;
    int happens, arrives;
    int played; /* the result */
    bool is_split;
};

#define START_US (1000 * US_PER_S)

/* The display takes each event `busy_ms` after it is played. */
static void simulate(struct event *events, size_t count, int busy_ms)
{
    struct pacing pacing = {0};
    pacing_synchronize(&pacing, START_US);
    int64_t done_us = 0;
    bool is_dragging = false;
    for (size_t i = 0; i < count; i++) {
        struct event *event = &events[i];
        struct paced_event paced = {event->role, is_dragging};
        is_dragging = event->role == PACING_PRESS || (is_dragging && event->role != PACING_RELEASE);
        pacing_arrive(&pacing, &paced, (event->happens - (i ? event[-1].happens : 0)) * US_PER_MS,
                      START_US + event->arrives * US_PER_MS);
        int64_t played_us = later_us(pacing_due_us(&pacing, &paced), done_us);
        event->is_split = !pacing_play(&pacing, &paced);
        event->played = (int)((played_us - START_US) / US_PER_MS);
        pacing_finish(&pacing, done_us = played_us + busy_ms * US_PER_MS);
    }
}

static void nothing_waits_on_a_steady_link(void **state)
{
    (void)state;
    struct event events[] = {{PACING_MOVE, 10, 10},      {PACING_PRESS, 100, 100},
                             {PACING_RELEASE, 160, 160}, {PACING_PRESS, 234, 234},
                             {PACING_MOVE, 250, 250},    {PACING_RELEASE, 300, 300},
                             {PACING_OTHER, 400, 400},   {PACING_PRESS, 900, 900}};
    simulate(events, COUNT_OF(events), 0);
    for (size_t i = 0; i < COUNT_OF(events); i++)
        assert_int_equal(events[i].played, events[i].arrives);
}

static void keys_never_wait_for_jitter(void **state)
{
    (void)state;
    struct event events[] = {{PACING_OTHER, 0, 400},
                             {PACING_OTHER, 100, 400},
                             {PACING_OTHER, 500, 500},
                             {PACING_OTHER, 600, 750}};
    simulate(events, COUNT_OF(events), 0);
    for (size_t i = 0; i < COUNT_OF(events); i++)
        assert_int_equal(events[i].played, events[i].arrives);
}

static void slow_clicks_in_a_bunch_stay_apart_and_the_delay_then_drains(void **state)
{
    (void)state;
    for (int busy_ms = 0; busy_ms <= 300; busy_ms += 100) {
        struct event events[] = {{PACING_PRESS, 0, 2000},
                                 {PACING_RELEASE, 50, 2000},
                                 {PACING_PRESS, 550, 2000},
                                 {PACING_RELEASE, 600, 2000},
                                 {PACING_OTHER, 4000, 4000}};
        simulate(events, COUNT_OF(events), busy_ms);
        assert_true(events[2].played - (events[0].played + busy_ms) > 500);
        assert_int_equal(events[4].played, 4000);
    }
}

static void a_double_click_survives_the_jitter_that_was_seen_before(void **state)
{
    (void)state;
    for (int jitter = 0; jitter <= 500; jitter += 50) {
        struct event events[] = {{PACING_MOVE, 0, jitter},
                                 {PACING_PRESS, 1000, 1000},
                                 {PACING_RELEASE, 1060, 1134 + jitter},
                                 {PACING_PRESS, 1134, 1134 + jitter}};
        simulate(events, COUNT_OF(events), 0);
        assert_in_range(events[3].played - events[1].played, 134, 280);
        assert_false(events[3].is_split);
    }
    struct event surprised[] = {
        {PACING_PRESS, 0, 0}, {PACING_RELEASE, 60, 60}, {PACING_PRESS, 134, 900}};
    simulate(surprised, COUNT_OF(surprised), 0);
    assert_true(surprised[2].is_split);
}

static void a_drag_in_a_bunch_keeps_its_motion_and_its_pause_before_the_drop(void **state)
{
    (void)state;
    struct event events[] = {{PACING_PRESS, 0, 2000},
                             {PACING_MOVE, 1000, 2000},
                             {PACING_MOVE, 1100, 2000},
                             {PACING_RELEASE, 1250, 2000}};
    simulate(events, COUNT_OF(events), 0);
    assert_int_equal(events[2].played - events[1].played, 50);
    assert_int_equal(events[3].played - events[2].played, 150);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_handshake_is_that_of_the_rfc),
        cmocka_unit_test(frames_that_break_the_protocol_are_refused),
        cmocka_unit_test(nothing_waits_on_a_steady_link),
        cmocka_unit_test(keys_never_wait_for_jitter),
        cmocka_unit_test(slow_clicks_in_a_bunch_stay_apart_and_the_delay_then_drains),
        cmocka_unit_test(a_double_click_survives_the_jitter_that_was_seen_before),
        cmocka_unit_test(a_drag_in_a_bunch_keeps_its_motion_and_its_pause_before_the_drop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
