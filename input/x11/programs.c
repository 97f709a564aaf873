#include "input/x11/programs.h"

#include <stdlib.h>
#include <xcb/record.h>
#include <xcb/xcbext.h>
#include <xcb/xkb.h>

#include "capture/programs/activity.h"
#include "input/x11/windows.h"

#define GRABBER 0 /* its place in the list */
#define MAX_PROTOCOLS 32
#define POLL_US (20 * US_PER_MS) /* for a window that closes; a ping's answer wakes us */
#define RECORD_POLL_US US_PER_MS
#define REST_TIMEOUT_US US_PER_S
#define REST_SAMPLE_US (10 * US_PER_MS)
#define RECORD_FROM_CLIENT 1
/* No change that we make to the keymap starts at one of these keycodes. */
#define FIRST_TAG 59
#define TAG_COUNT 30
#define MAX_REPEATS 64
#define REMIND_AFTER_US (250 * US_PER_MS)
#define MAX_REMINDERS 40

static bool takes_pings(struct x11_client *client, xcb_window_t window)
{
    struct x11_connection *conn = &client->conn;
    xcb_get_property_reply_t *reply =
        X11_ASK(conn, get_property, false, window, client->atoms[ATOM_WM_PROTOCOLS], XCB_ATOM_ATOM,
                0, MAX_PROTOCOLS);
    bool found = false;
    for (uint32_t i = 0; reply && reply->format == 32 && i < reply->value_len; i++)
        found |=
            ((xcb_atom_t *)xcb_get_property_value(reply))[i] == client->atoms[ATOM_NET_WM_PING];
    free(reply);
    return found;
}

static uint32_t note(struct x11_programs *programs, int index)
{
    struct x11_program *program = &programs->list[index];
    program->is_behind = true;
    program->input_us = clock_now_us();
    program->question = 0;
    return 1U << index;
}

static struct x11_program program_of(struct x11_client *client, xcb_window_t window)
{
    xcb_window_t pinged = window;
    while (pinged && !takes_pings(client, pinged))
        pinged = window_parent(&client->conn, pinged);
    return (struct x11_program){.window = pinged ? pinged : window, .takes_pings = pinged};
}

uint32_t programs_note_grab(struct x11_programs *programs)
{
    programs->list[GRABBER] = (struct x11_program){0};
    return note(programs, GRABBER);
}

uint32_t programs_note(struct x11_programs *programs, xcb_window_t window)
{
    if (!window)
        return 0;
    struct x11_program wanted = program_of(programs->client, window), *list = programs->list;
    int oldest = GRABBER;
    for (int i = GRABBER + 1; i < PROGRAMS_MAX; i++) {
        if (list[i].window == wanted.window && list[i].takes_pings == wanted.takes_pings)
            return note(programs, i);
        if (!list[i].is_behind && (oldest == GRABBER || list[i].input_us < list[oldest].input_us))
            oldest = i;
    }
    list[oldest] = oldest == GRABBER ? (struct x11_program){0} : wanted;
    return note(programs, oldest);
}

static void replace_grabber(struct x11_programs *programs)
{
    struct x11_program *grabber = &programs->list[GRABBER];
    if (grabber->window || !grabber->is_behind ||
        device_is_grabbed(programs->client, DEVICE_KEYBOARD))
        return;
    *grabber = program_of(programs->client, window_with_focus(&programs->client->conn));
    if (grabber->window)
        note(programs, GRABBER);
}

uint32_t programs_taking_pings(const struct x11_programs *programs)
{
    uint32_t set = 0;
    for (int i = 0; i < PROGRAMS_MAX; i++)
        set |= (uint32_t)programs->list[i].takes_pings << i;
    return set;
}

uint32_t programs_behind(const struct x11_programs *programs, int64_t trust_us)
{
    uint32_t set = 0;
    for (int i = 0; i < PROGRAMS_MAX; i++) {
        const struct x11_program *program = &programs->list[i];
        bool can_show = program->takes_pings || program->has_answered;
        if (program->is_behind && (can_show || clock_now_us() - program->input_us < trust_us))
            set |= 1U << i;
    }
    return set;
}

static void take_answer(struct x11_program *program)
{
    program->has_answered = true;
    program->is_behind = false;
    program->question = 0;
}

static void send_ping(struct x11_client *client, const struct x11_program *program)
{
    xcb_client_message_event_t ping = {
        .response_type = XCB_CLIENT_MESSAGE,
        .format = 32,
        .window = program->window,
        .type = client->atoms[ATOM_WM_PROTOCOLS],
        .data.data32 = {client->atoms[ATOM_NET_WM_PING], program->question, program->window}};
    x11_client_send_event(client, program->window, &ping, sizeof ping);
}

void programs_observe(struct x11_programs *programs, const xcb_generic_event_t *event)
{
    const xcb_client_message_event_t *message = (const void *)event;
    if (event_type(event) != XCB_CLIENT_MESSAGE ||
        message->data.data32[0] != programs->client->atoms[ATOM_NET_WM_PING])
        return;
    for (int i = 0; i < PROGRAMS_MAX; i++) {
        struct x11_program *program = &programs->list[i];
        if (program->question && message->data.data32[1] == program->question &&
            message->data.data32[2] == program->window)
            take_answer(program);
    }
}

static void send_map_notify(struct x11_client *client, xcb_window_t window, int first, int last)
{
    const xcb_setup_t *setup = &client->setup;
    xcb_xkb_map_notify_event_t change = {.response_type = client->xkb.first_event,
                                         .xkbType = XCB_XKB_MAP_NOTIFY,
                                         .deviceID = CORE_KEYBOARD,
                                         .changed = XCB_XKB_MAP_PART_KEY_SYMS,
                                         .minKeyCode = setup->min_keycode,
                                         .maxKeyCode = setup->max_keycode,
                                         .firstKeySym = (xcb_keycode_t)first,
                                         .nKeySyms = (uint8_t)(last - first + 1)};
    x11_client_send_event(client, window, &change, sizeof change);
}

/* Until no process of the display is running, as one in the middle of a fetch would be. */
static void await_idle_programs(struct x11_client *client)
{
    struct activity *activity = activity_new(&(struct display_address){DISPLAY_X11, client->name});
    struct activity_query query = {.began_us = clock_now_us()};
    for (int64_t now_us = query.began_us; activity && now_us < query.began_us + REST_TIMEOUT_US;
         now_us = clock_now_us()) {
        activity_sample_closely(activity, now_us);
        if (activity_report(activity, query).worked_us < now_us ||
            x11_client_check(client, &(struct error){0}) < 0)
            break;
        x11_client_await(client, now_us + REST_SAMPLE_US, NULL, NULL);
    }
    activity_free(activity);
}

void programs_tell_of_keymap(struct x11_programs *programs, uint32_t set)
{
    struct x11_client *client = programs->client;
    for (int i = 0; i < PROGRAMS_MAX; i++) {
        const struct x11_program *program = &programs->list[i];
        if (!(set >> i & 1) || !program->window)
            continue;
        /* The answer of any other is the start of a fetch, which may still be under way. */
        if (!program->takes_pings)
            await_idle_programs(client);
        send_map_notify(client, program->window, client->setup.min_keycode,
                        client->setup.max_keycode);
    }
}

static xcb_keycode_t tag_of(const struct x11_program *program)
{
    return FIRST_TAG + program->question % TAG_COUNT;
}

/* When a program handles a core MappingNotify, Xlib asks for the keymap from that event's first
 * keycode on, which tells its request from any other. It does so only while it has read of an XKB
 * change and not yet fetched that, and otherwise asks for all. Hence the second event. */
static void send_tag(struct x11_client *client, const struct x11_program *program)
{
    xcb_mapping_notify_event_t tag = {.response_type = XCB_MAPPING_NOTIFY,
                                      .request = XCB_MAPPING_KEYBOARD,
                                      .first_keycode = tag_of(program),
                                      .count = 1};
    x11_client_send_event(client, program->window, &tag, sizeof tag);
    send_map_notify(client, program->window, FIRST_TAG + TAG_COUNT, FIRST_TAG + TAG_COUNT);
}

static void start_recording(struct x11_programs *programs)
{
    struct x11_connection *conn = &programs->record;
    if (conn->xcb || x11_client_connect(programs->client, conn, &(struct error){0}) < 0)
        return;
    xcb_prefetch_extension_data(conn->xcb, &xcb_record_id);
    x11_sync(conn);
    if (!x11_is_up(conn) || !xcb_get_extension_data(conn->xcb, &xcb_record_id)->present) {
        x11_connection_close(conn);
        return;
    }
    uint8_t xkb = programs->client->xkb.major_opcode;
    xcb_record_range_t requests = {
        .ext_requests = {{xkb, xkb}, {XCB_XKB_GET_MAP, XCB_XKB_GET_MAP}}};
    xcb_record_client_spec_t clients = XCB_RECORD_CS_ALL_CLIENTS;
    xcb_record_context_t context = xcb_generate_id(conn->xcb);
    xcb_record_create_context(conn->xcb, context, 0, 1, 1, &clients, &requests);
    programs->record_request = xcb_record_enable_context(conn->xcb, context).sequence;
    free(x11_reply(conn, programs->record_request));
}

/* Returns the programs that have asked for the keymap without their tag. */
static uint32_t take_requests(struct x11_programs *programs,
                              const xcb_record_enable_context_reply_t *reply)
{
    const xcb_xkb_get_map_request_t *requests = (const void *)xcb_record_enable_context_data(reply);
    int count = xcb_record_enable_context_data_length(reply) / (int)sizeof *requests;
    uint32_t untagged = 0;
    for (int i = 0; i < PROGRAMS_MAX && reply->category == RECORD_FROM_CLIENT; i++) {
        struct x11_program *program = &programs->list[i];
        if (program->takes_pings ||
            window_owner(programs->client, program->window) != reply->xid_base)
            continue;
        for (int j = 0; j < count && program->question; j++) {
            if (requests[j].firstKeySym == tag_of(program))
                take_answer(program);
        }
        untagged |= 1U << i;
    }
    return untagged;
}

static void read_recording(struct x11_programs *programs)
{
    struct x11_connection *conn = &programs->record;
    uint32_t untagged = 0;
    while (x11_is_up(conn)) {
        void *reply = NULL;
        watchdog_cross(&conn->watchdog);
        xcb_poll_for_reply(conn->xcb, programs->record_request, &reply, NULL);
        watchdog_cross(&conn->watchdog);
        if (!reply)
            break;
        untagged |= take_requests(programs, reply);
        free(reply);
    }
    /* The lookup of an earlier key may have fetched the XKB change, and so spoilt the tag. */
    for (int i = 0; i < PROGRAMS_MAX; i++) {
        struct x11_program *program = &programs->list[i];
        if (untagged >> i & 1 && program->question && program->repeats++ < MAX_REPEATS)
            send_tag(programs->client, program);
    }
}

static void send_question(struct x11_programs *programs, struct x11_program *program)
{
    program->repeats = 0;
    program->asked_us = clock_now_us();
    if (program->takes_pings)
        send_ping(programs->client, program);
    else if (programs->record.xcb)
        send_tag(programs->client, program);
}

static void ask(struct x11_programs *programs, struct x11_program *program)
{
    program->question = ++programs->question_count;
    program->reminders = 0;
    if (!program->takes_pings)
        start_recording(programs);
    send_question(programs, program);
}

/* A tag can be spoilt with no request to show for it, and all its repeats can be. LibreOffice now
 * and then leaves a ping unanswered until another comes. */
static void remind(struct x11_programs *programs, struct x11_program *program)
{
    if (program->reminders == MAX_REMINDERS || clock_now_us() < program->asked_us + REMIND_AFTER_US)
        return;
    program->reminders++;
    send_question(programs, program);
}

static bool is_message(const xcb_generic_event_t *event, const void *context)
{
    (void)context;
    return event_type(event) == XCB_CLIENT_MESSAGE;
}

uint32_t programs_ask(struct x11_programs *programs, uint32_t set, int64_t until_us)
{
    uint32_t behind = set & programs_behind(programs, INT64_MAX);
    while (set && behind == set && x11_client_check(programs->client, &(struct error){0}) == 0) {
        replace_grabber(programs);
        for (int i = 0; i < PROGRAMS_MAX; i++) {
            struct x11_program *program = &programs->list[i];
            if (!(set >> i & 1) || !program->window)
                continue;
            if (program->is_behind && !program->question)
                ask(programs, program);
            else if (program->question)
                remind(programs, program);
            /* The round trip also makes RECORD write. */
            if (!window_exists(&programs->client->conn, program->window))
                *program = (struct x11_program){0};
        }
        int64_t soon_us = earlier_us(
            until_us, clock_now_us() + (programs->record.xcb ? RECORD_POLL_US : POLL_US));
        free(x11_client_await(programs->client, soon_us, is_message, NULL));
        read_recording(programs);
        behind &= programs_behind(programs, INT64_MAX);
        if (clock_now_us() >= until_us)
            break;
    }
    return behind;
}

bool programs_await(struct x11_programs *programs, uint32_t set, int64_t until_us)
{
    for (uint32_t before = 0; set && set != before;) {
        before = set;
        set = programs_ask(programs, set, until_us);
    }
    return !set;
}

int programs_await_pointed(struct x11_programs *programs, xcb_window_t other, int64_t until_us,
                           struct error *err)
{
    uint32_t set = programs_note(programs, window_under_pointer(&programs->client->conn));
    set |= programs_note(programs, other);
    if (programs_await(programs, set & programs_taking_pings(programs), until_us))
        return 0;
    int fault = error_set(err, FAULT_TIMEOUT, "a program has stopped taking its input");
    return x11_client_explain(programs->client, fault, err);
}

void programs_stop_asking(struct x11_programs *programs)
{
    x11_connection_close(&programs->record);
    for (int i = 0; i < PROGRAMS_MAX; i++)
        programs->list[i].question = 0;
}
