/* The people who have control, and which of them holds it. A session outlives its connection for a
 * minute, in which its ticket lets another connection go on with it. */
#pragma once

#include "server/api/secret.h"
#include "server/control/message.h"
#include "server/control/playout.h"

struct session {
    LIST_ENTRY(session) link;
    struct holder person;
    struct secret ticket;
    struct secret used_ticket; /* good until the client is known to have the new one; or zeroed */
    int64_t detached_us;

    struct playout playout; /* which has the connection */
    struct view_params view;
    int64_t upload_ended_us;

    /* What the connection has sent, and been sent. */
    uint64_t message_count, acknowledged_count;
    int64_t acknowledged_us;
    uint64_t notice_versions[NOTICE_TOPIC_COUNT];
    int told_holder_id; /* 0 for nobody, and -1 before it was told */
};

/* Set the first three, and zero the rest. For one thread. */
struct sessions {
    const struct settings *settings;
    struct loop *loop;
    int wake_fd;

    LIST_HEAD(, session) all;
    int count, last_id;
    struct session *holder;
    int64_t hold_ends_us; /* or when its input has been performed, if that is later */
};

/* A message_handler, whose context is the sessions. */
void sessions_receive(void *context, struct connection *connection,
                      const struct websocket_message *message);

/* Call it before a connection is freed, and once it is no longer open. */
void sessions_detach(struct sessions *sessions, struct connection *connection);

/* Does all that is due. Returns when to call it again, if nothing wakes the thread before. */
int64_t sessions_run(struct sessions *sessions);

/* After the loop's end, with every connection detached. */
void sessions_free(struct sessions *sessions);

/* hold.c: who holds control. */

/* Takes or renews the hold. FAULT_PAUSED if another person has it. */
int hold_take(struct sessions *sessions, struct session *session, struct error *err);
/* Only checks. */
int hold_check(const struct sessions *sessions, const struct session *session, struct error *err);
/* If that session has the hold, it ends by that time. */
void hold_shorten(struct sessions *sessions, const struct session *session, int64_t until_us);
/* Ends it if it is due. Returns when to call it again. */
int64_t hold_run(struct sessions *sessions);

/* requests.c: what a client asks for after its hello. */
void session_obey(struct sessions *sessions, struct session *session,
                  const struct control_message *message, size_t bytes);
/* Releases what is down if the link has gone silent. Returns when that would be. */
int64_t session_watch_link(struct session *session);
