/* One person's events and calls, from their arrival until the loop has performed them: in order,
 * one job at a time, and each when its pacing allows. */
#pragma once

#include "server/control/calls.h"
#include "server/control/connection.h"
#include "server/control/pacing.h"
#include "server/loop/loop.h"

/* A display repeats a key that is down for 250 ms or more, as its user has set it. So a key comes
 * up before then, unless the client keeps saying that it is down: a late release must type nothing.
 * Buttons and modifiers do not repeat, and stay down until we release them. */
#define KEY_LEASE_MS 220

/* Either a batch or a call. */
struct playout_entry {
    STAILQ_ENTRY(playout_entry) link;
    size_t bytes; /* of its message; 0 for a release of our own */
    int64_t queued_us;

    struct batch batch;
    struct view_params view;
    struct paced_event timing;
    int lease_ms;

    const struct call *call;
    json_int_t call_id; /* 0 once its connection has gone */
    struct job *job;
};

struct playout {
    struct loop *loop;
    int wake_fd;                   /* an eventfd, signalled when a job ends */
    struct connection *connection; /* for replies and errors; NULL while there is none */

    struct pacing pacing;
    uint32_t held;   /* a bit for each button and modifier that is down after the last entry */
    uint32_t lifted; /* likewise for those that the client holds, and playout_lift has released */
    bool is_stopped; /* input is dropped, from an error until the client has seen it */

    STAILQ_HEAD(, playout_entry) queue;
    size_t count, bytes;
    int unfinished_input; /* entries, with the running one, that are not calls to read or adjust */

    struct playout_entry *running;
    int64_t submitted_us;
    bool only_releases;
    atomic_bool is_waiting; /* for the loop, which has `running` meanwhile */
};

void playout_init(struct playout *playout, struct loop *loop, int wake_fd);
/* Once the loop has no job of it. */
void playout_free(struct playout *playout);

/* What its batch, of at most one action, is to the pacing. */
enum pacing_role playout_role(const struct batch *batch);

/* Takes what the entry owns, on failure too. FAULT_BUSY if too much is waiting. */
int playout_add(struct playout *playout, struct playout_entry entry, struct error *err);

/* Tells the client that its input is being dropped, and releases all that it holds. */
void playout_stop(struct playout *playout, int fault, const struct error *err);

/* Forgets the connection. What it has sent is still performed. */
void playout_detach(struct playout *playout);

/* Collects the job that has ended, and submits the next. Returns when to call it again. */
int64_t playout_run(struct playout *playout);

/* Whether any input is waiting, running or held down. */
bool playout_is_busy(const struct playout *playout);

void reply_to_failed_call(struct connection *connection, json_int_t id, int fault,
                          const struct error *err);

/* presses.c */

/* Notes what the batch presses or releases, and returns the lease for it. */
int playout_follow_presses(struct playout *playout, const struct batch *batch);
bool playout_is_dragging(const struct playout *playout);

/* Releases all keys and buttons, whoever has pressed them, after what is waiting. */
void playout_release_all(struct playout *playout);

/* Releases what the client holds, since it may be gone. */
void playout_lift(struct playout *playout);

/* Comes before each of the client's events, and presses the lifted modifiers that it needs. A drag
 * cannot go on, so that is FAULT_TIMEOUT. */
int playout_resume(struct playout *playout, const struct playout_entry *event, struct error *err);
