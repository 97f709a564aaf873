/* One person holds control at a time, from their first input until they stop or are idle. Programs
 * are paused meanwhile. */
#include "server/control/session.h"

static void set_holder(struct sessions *sessions, struct session *holder)
{
    sessions->holder = holder;
    loop_set_holder(sessions->loop, holder ? &holder->person : NULL);
}

int hold_check(const struct sessions *sessions, const struct session *session, struct error *err)
{
    if (!sessions->holder || sessions->holder == session)
        return 0;
    return error_set(err, FAULT_PAUSED, "%s is in control", sessions->holder->person.name);
}

int hold_take(struct sessions *sessions, struct session *session, struct error *err)
{
    if (hold_check(sessions, session, err) < 0)
        return FAULT_PAUSED;
    if (!sessions->holder) {
        set_holder(sessions, session);
        playout_release_all(&session->playout); /* a paused program cannot release its own */
    }
    sessions->hold_ends_us = clock_now_us() + sessions->settings->control_idle_s * US_PER_S;
    return 0;
}

void hold_shorten(struct sessions *sessions, const struct session *session, int64_t until_us)
{
    if (sessions->holder == session)
        sessions->hold_ends_us = earlier_us(sessions->hold_ends_us, until_us);
}

int64_t hold_run(struct sessions *sessions)
{
    if (!sessions->holder || playout_is_busy(&sessions->holder->playout))
        return INT64_MAX;
    if (clock_now_us() < sessions->hold_ends_us)
        return sessions->hold_ends_us;
    set_holder(sessions, NULL);
    return INT64_MAX;
}
