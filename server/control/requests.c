/* Turns the messages of a session into entries of its playout, unless they come too late or another
 * person holds control. */
#include "server/control/session.h"

/* A late click is aimed at a picture that earlier input may have changed. Keys need no picture, so
 * they count for as long as a viewer waits for its socket. */
#define PRESS_LATE_MAX_US (5 * US_PER_S)
#define LATE_MAX_US (15 * US_PER_S)

#define SILENCE_US (3 * US_PER_S) /* after which nothing stays held */
#define BEHIND_UPLOAD_US (3 * US_PER_S)
#define CALL_ID_MAX 1e15

static int check_lateness(const struct session *session, enum pacing_role role, int64_t late_us,
                          struct error *err)
{
    /* A move does no harm, and may decide which window gets the keys. */
    if (role == PACING_MOVE || late_us <= (role == PACING_PRESS ? PRESS_LATE_MAX_US : LATE_MAX_US))
        return 0;
    /* What waits behind a large paste is late for a reason that its sender knows. */
    if (clock_now_us() <= session->upload_ended_us + BEHIND_UPLOAD_US)
        return 0;
    return error_set(err, FAULT_TIMEOUT, "the connection delayed it by %d s",
                     (int)(late_us / US_PER_S));
}

int64_t session_watch_link(struct session *session)
{
    struct playout *playout = &session->playout;
    if (!playout->held || !playout->connection)
        return INT64_MAX;
    int64_t due_us = playout->connection->heard_us + SILENCE_US;
    if (clock_now_us() < due_us)
        return due_us;
    playout_lift(playout);
    return INT64_MAX;
}

static int add_event(struct sessions *sessions, struct session *session,
                     const struct control_message *message, size_t bytes, struct error *err)
{
    struct playout *playout = &session->playout;
    if (playout->is_stopped)
        return 0;
    struct playout_entry entry = {.bytes = bytes, .view = session->view};
    int status = control_message_batch(message, &entry.batch, err);
    bool can_be_dropped = false;
    if (status == 0) {
        entry.timing.role = playout_role(&entry.batch);
        entry.timing.is_dragging = playout_is_dragging(playout);
        can_be_dropped = entry.timing.role == PACING_MOVE && !entry.timing.is_dragging;
        int64_t late_us =
            pacing_arrive(&playout->pacing, &entry.timing, message->gap_us, clock_now_us());
        status = check_lateness(session, entry.timing.role, late_us, err);
    }
    if (status == 0)
        status = hold_take(sessions, session, err);
    if (status == 0)
        status = playout_resume(playout, &entry, err);
    if (status == 0)
        return playout_add(playout, entry, err);
    batch_free(&entry.batch);
    return can_be_dropped ? 0 : status;
}

static int admit_call(struct sessions *sessions, struct session *session, const struct call *call,
                      struct error *err)
{
    if (!call)
        return error_set(err, FAULT_NO_ROUTE, "there is no such call");
    if (call->effect == CALL_READS)
        return 0;
    if (call->effect == CALL_ADJUSTS)
        return hold_check(sessions, session, err);
    if (session->playout.is_stopped)
        return error_set(err, FAULT_INVALID, "input is dropped until a \"start\" message comes");
    return hold_take(sessions, session, err);
}

static int add_call(struct sessions *sessions, struct session *session,
                    const struct control_message *message, size_t bytes, struct error *err)
{
    double id = json_number_value(json_object_get(message->json, "id"));
    if (id < 1 || id > CALL_ID_MAX)
        return error_set(err, FAULT_INVALID, "a call needs an \"id\", which is 1 or more");
    const struct call *call = call_find(control_message_text(message, "name"));
    struct playout_entry entry = {.bytes = bytes, .call = call, .call_id = (json_int_t)id};
    if (message->data.size)
        session->upload_ended_us = clock_now_us();
    int status = admit_call(sessions, session, call, err);
    if (status == 0)
        status =
            call->start(json_object_get(message->json, "fields"), &message->data, &entry.job, err);
    if (status == 0)
        status = playout_add(&session->playout, entry, err);
    if (status == 0)
        return 0;
    batch_unblame(err);
    reply_to_failed_call(session->playout.connection, entry.call_id, status, err);
    return call && call->effect == CALL_IS_INPUT ? status : 0;
}

static const char *look_up(void *context, const char *name, int index)
{
    return index ? NULL : json_string_value(json_object_get(context, name));
}

static int set_view(const struct sessions *sessions, struct session *session,
                    const struct control_message *message, struct error *err)
{
    json_t *parameters = json_object_get(message->json, "parameters"), *value;
    const char *name;
    json_object_foreach(parameters, name, value)
    {
        if (!parameter_find(name, PARAMS_VIEW) || !json_is_string(value))
            return error_set(err, FAULT_INVALID,
                             "expected view parameters, with strings as values");
    }
    struct view_params view = settings_default_view(sessions->settings, false);
    int status = view_params_parse(&view, look_up, parameters, err);
    if (status >= 0)
        session->view = view;
    return status;
}

void session_obey(struct sessions *sessions, struct session *session,
                  const struct control_message *message, size_t bytes)
{
    struct playout *playout = &session->playout;
    struct error err;
    int status = 0;
    switch (message->type) {
    case CONTROL_HELLO:
        connection_refuse(playout->connection,
                          error_set(&err, FAULT_INVALID, "only the first message is a hello"),
                          &err);
        break;
    case CONTROL_START:
        playout->is_stopped = false;
        pacing_synchronize(&playout->pacing, clock_now_us());
        break;
    case CONTROL_TAKE:
        hold_take(sessions, session, &err); /* the client is told who has it */
        break;
    case CONTROL_RELEASE:
        playout->lifted = 0;
        if (playout->held)
            playout_release_all(playout);
        hold_shorten(sessions, session, 0);
        break;
    case CONTROL_VIEW:
        /* Points must not be taken for those of the view before. */
        if (set_view(sessions, session, message, &err) < 0)
            connection_refuse(playout->connection, FAULT_INVALID, &err);
        break;
    case CONTROL_CALL:
        status = add_call(sessions, session, message, bytes, &err);
        break;
    case CONTROL_EVENT:
        status = add_event(sessions, session, message, bytes, &err);
        break;
    }
    if (status < 0)
        playout_stop(playout, status, &err);
}
