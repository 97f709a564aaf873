#include "server/control/session.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SESSIONS_MAX 64
#define TICKET_US (60 * US_PER_S)
#define RELOAD_US (3 * US_PER_S) /* for which the hold outlasts its connection */
#define ACKNOWLEDGE_US (500 * US_PER_MS)
#define MESSAGE_MAX_BYTES (((size_t)CLIPBOARD_MAX_MB << 20) + CONTROL_JSON_MAX_BYTES)

static bool is_unused(const struct sessions *sessions, const struct session *session)
{
    const struct playout *playout = &session->playout;
    return !playout->connection && !playout->running && !playout->count &&
           sessions->holder != session;
}

static void free_session(struct sessions *sessions, struct session *session)
{
    LIST_REMOVE(session, link);
    sessions->count--;
    playout_free(&session->playout);
    free(session);
}

static bool is_secret(const char *secret, const char *given)
{
    return secret && secret[0] && secret_matches(secret, span_trimmed(given), ' ');
}

static struct session *redeem(const struct sessions *sessions, const char *ticket)
{
    struct session *session;
    LIST_FOREACH(session, &sessions->all, link)
    {
        if (!session->playout.connection && clock_now_us() >= session->detached_us + TICKET_US)
            continue;
        if (is_secret(session->ticket.hex, ticket))
            session->used_ticket = session->ticket;
        if (is_secret(session->used_ticket.hex, ticket))
            return session;
    }
    return NULL;
}

static int check_token(const struct settings *settings, const struct control_message *hello,
                       struct error *err)
{
    const char *token = control_message_text(hello, "token");
    if (is_secret(settings->control_token, token))
        return 0;
    if (is_secret(settings->token, token))
        return error_set(err, FAULT_FORBIDDEN,
                         "that token only allows viewing: this needs the control token");
    return error_set(err, FAULT_UNAUTHORIZED, "%s",
                     token[0]                                   ? "the control token is wrong"
                     : control_message_text(hello, "ticket")[0] ? "the ticket is not valid"
                                                                : "the control token is needed");
}

static int open_session(struct sessions *sessions, struct session **out, struct error *err)
{
    struct session *session, *oldest_unused = NULL;
    LIST_FOREACH(session, &sessions->all, link)
    {
        if (is_unused(sessions, session))
            oldest_unused = session;
    }
    if (sessions->count == SESSIONS_MAX && !oldest_unused)
        return error_set(err, FAULT_BUSY, "%d people have control already", SESSIONS_MAX);
    if (sessions->count == SESSIONS_MAX)
        free_session(sessions, oldest_unused);
    if (!(*out = session = calloc(1, sizeof *session)))
        return error_no_memory(err);
    playout_init(&session->playout, sessions->loop, sessions->wake_fd);
    session->person.id = ++sessions->last_id;
    snprintf(session->person.name, sizeof session->person.name, "Guest %d", session->person.id);
    LIST_INSERT_HEAD(&sessions->all, session, link);
    sessions->count++;
    return 0;
}

/* It is cut between two characters. */
static void set_name(struct holder *person, const char *given)
{
    struct span name = span_trimmed(given);
    if (name.length >= sizeof person->name)
        name.length = sizeof person->name - 1;
    while ((name.start[name.length] & 0xc0) == 0x80)
        name.length--;
    for (size_t i = 0; i < name.length; i++)
        person->name[i] = (char)((unsigned char)name.start[i] < ' ' ? ' ' : name.start[i]);
    if (name.length)
        person->name[name.length] = '\0';
}

void sessions_detach(struct sessions *sessions, struct connection *connection)
{
    struct session *session = connection->session;
    if (!session)
        return;
    connection->session = NULL;
    playout_detach(&session->playout);
    session->detached_us = clock_now_us();
    hold_shorten(sessions, session, session->detached_us + RELOAD_US);
    loop_count_listener(sessions->loop, -1);
}

static void attach(struct sessions *sessions, struct session *session,
                   struct connection *connection)
{
    struct connection *former = session->playout.connection;
    if (former) {
        struct error err;
        connection_refuse(
            former, error_set(&err, FAULT_EXPIRED, "control has moved to another page"), &err);
        sessions_detach(sessions, former);
    }
    connection->session = session;
    connection->reader.max_bytes = MESSAGE_MAX_BYTES;
    session->playout.connection = connection;
    session->ticket = secret_new();
    session->view = settings_default_view(sessions->settings, false);
    session->message_count = session->acknowledged_count = 0;
    memset(session->notice_versions, 0, sizeof session->notice_versions);
    session->told_holder_id = -1;
    loop_count_listener(sessions->loop, 1);
}

static int greet(struct sessions *sessions, struct connection *connection,
                 const struct control_message *hello, struct error *err)
{
    if (hello->type != CONTROL_HELLO)
        return error_set(err, FAULT_UNAUTHORIZED,
                         "the first message is {\"type\": \"hello\", \"token\": TOKEN}");
    struct session *session = redeem(sessions, control_message_text(hello, "ticket"));
    if (!session) {
        int status = check_token(sessions->settings, hello, err);
        if (status < 0 || (status = open_session(sessions, &session, err)) < 0)
            return status;
        set_name(&session->person, control_message_text(hello, "name"));
    }
    attach(sessions, session, connection);
    connection_send(connection,
                    json_pack("{ss si ss ss so?}", "type", "welcome", "id", session->person.id,
                              "name", session->person.name, "ticket", session->ticket.hex,
                              "view_token", json_string(sessions->settings->token)),
                    NULL);
    return 0;
}

void sessions_receive(void *context, struct connection *connection,
                      const struct websocket_message *message)
{
    struct sessions *sessions = context;
    struct session *session = connection->session;
    struct control_message read;
    struct error err;
    int status = control_message_read(&read, message, &err);
    if (status == 0) {
        if (session) {
            session->used_ticket = (struct secret){0};
            session->message_count++;
            session_obey(sessions, session, &read, message->payload.size);
        } else {
            status = greet(sessions, connection, &read, &err);
        }
        json_decref(read.json);
    }
    if (status < 0)
        connection_refuse(connection, status, &err);
}

static int64_t acknowledge(struct session *session)
{
    if (session->acknowledged_count == session->message_count)
        return INT64_MAX;
    if (clock_now_us() < session->acknowledged_us + ACKNOWLEDGE_US)
        return session->acknowledged_us + ACKNOWLEDGE_US;
    session->acknowledged_count = session->message_count;
    session->acknowledged_us = clock_now_us();
    connection_send(
        session->playout.connection,
        json_pack("{ss sI}", "type", "ack", "count", (json_int_t)session->message_count), NULL);
    return INT64_MAX;
}

static int64_t inform(const struct sessions *sessions, struct session *session)
{
    struct connection *connection = session->playout.connection;
    const struct holder *holder =
        sessions->holder ? &sessions->holder->person : &(struct holder){0};
    if (session->told_holder_id != holder->id)
        connection_send(connection,
                        json_pack("{ss so}", "type", "holder", "holder", holder_json(holder)),
                        NULL);
    session->told_holder_id = holder->id;
    /* A link that is behind skips to the latest notice. */
    for (int topic = 0; topic < NOTICE_TOPIC_COUNT && !connection->is_behind; topic++) {
        char *text =
            notices_read(loop_notices(sessions->loop), topic, &session->notice_versions[topic]);
        if (text)
            connection_send_text(connection, text);
        free(text);
    }
    return acknowledge(session);
}

int64_t sessions_run(struct sessions *sessions)
{
    int64_t next_us = INT64_MAX;
    struct session *session, *next;
    LIST_FOREACH(session, &sessions->all, link)
    {
        next_us = earlier_us(next_us, session_watch_link(session));
        next_us = earlier_us(next_us, playout_run(&session->playout));
    }
    next_us = earlier_us(next_us, hold_run(sessions));
    for (session = LIST_FIRST(&sessions->all); session; session = next) {
        next = LIST_NEXT(session, link);
        if (session->playout.connection)
            next_us = earlier_us(next_us, inform(sessions, session));
        else if (is_unused(sessions, session) && clock_now_us() >= session->detached_us + TICKET_US)
            free_session(sessions, session);
    }
    return next_us;
}

void sessions_free(struct sessions *sessions)
{
    for (struct session *session = LIST_FIRST(&sessions->all), *next; session; session = next) {
        next = LIST_NEXT(session, link);
        free_session(sessions, session);
    }
}
