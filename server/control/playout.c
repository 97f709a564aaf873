#include "server/control/playout.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#define QUEUE_MAX 4096
#define QUEUE_MAX_BYTES ((size_t)3 * CLIPBOARD_MAX_MB << 20)
#define MERGED_MAX 100
#define TURN_TIMEOUT_S 5

void playout_init(struct playout *playout, struct loop *loop, int wake_fd)
{
    *playout = (struct playout){.loop = loop, .wake_fd = wake_fd, .is_stopped = true};
    STAILQ_INIT(&playout->queue);
}

static bool is_input(const struct playout_entry *entry)
{
    return !entry->call || entry->call->effect == CALL_IS_INPUT;
}

static void free_entry(struct playout *playout, struct playout_entry *entry)
{
    playout->unfinished_input -= is_input(entry);
    batch_free(&entry->batch);
    job_free(entry->job);
    free(entry);
}

static struct playout_entry *take_first(struct playout *playout)
{
    struct playout_entry *entry = STAILQ_FIRST(&playout->queue);
    STAILQ_REMOVE_HEAD(&playout->queue, link);
    playout->count--;
    playout->bytes -= entry->bytes;
    return entry;
}

static void append(struct playout *playout, struct playout_entry *entry)
{
    STAILQ_INSERT_TAIL(&playout->queue, entry, link);
    playout->count++;
    playout->bytes += entry->bytes;
}

void playout_free(struct playout *playout)
{
    if (playout->running)
        free_entry(playout, playout->running);
    while (playout->count)
        free_entry(playout, take_first(playout));
}

enum pacing_role playout_role(const struct batch *batch)
{
    const struct action *action = batch->count ? batch->actions : NULL;
    if (action && action->button)
        return action->kind == ACTION_UP ? PACING_RELEASE : PACING_PRESS;
    return action && action->kind == ACTION_MOVE ? PACING_MOVE : PACING_OTHER;
}

int playout_add(struct playout *playout, struct playout_entry entry, struct error *err)
{
    bool is_full = entry.bytes &&
                   (playout->count >= QUEUE_MAX || playout->bytes + entry.bytes > QUEUE_MAX_BYTES);
    struct playout_entry *kept = is_full ? NULL : malloc(sizeof *kept);
    if (!kept) {
        batch_free(&entry.batch);
        job_free(entry.job);
        return is_full ? error_set(err, FAULT_BUSY, "input comes faster than the screen takes it")
                       : error_no_memory(err);
    }
    *kept = entry;
    kept->queued_us = clock_now_us();
    if (!entry.call)
        kept->lease_ms = playout_follow_presses(playout, &entry.batch);
    playout->unfinished_input += is_input(kept);
    append(playout, kept);
    return 0;
}

void playout_stop(struct playout *playout, int fault, const struct error *err)
{
    if (!playout->is_stopped)
        connection_send(playout->connection, message_of_fault("error", fault, err), NULL);
    playout->is_stopped = true;
    playout->lifted = 0;
    if (playout->held)
        playout_release_all(playout);
}

void playout_detach(struct playout *playout)
{
    playout->connection = NULL;
    playout_stop(playout, FAULT_CANCELLED, &(struct error){0});
    struct playout_entry *entry;
    STAILQ_FOREACH(entry, &playout->queue, link)
    entry->call_id = 0;
    if (playout->running)
        playout->running->call_id = 0;
}

void reply_to_failed_call(struct connection *connection, json_int_t id, int fault,
                          const struct error *err)
{
    if (!id)
        return;
    json_t *reply = message_of_fault("reply", fault, err);
    json_object_set_new(reply, "id", json_integer(id));
    connection_send(connection, reply, NULL);
}

/* Keys that follow a click or a paste are meant for what that would have done. */
static void drop_input(struct playout *playout, int fault, const struct error *err)
{
    for (size_t left = playout->count; left > 0; left--) {
        struct playout_entry *entry = take_first(playout);
        if (is_input(entry)) {
            reply_to_failed_call(playout->connection, entry->call_id, fault, err);
            free_entry(playout, entry);
        } else {
            append(playout, entry);
        }
    }
    playout_release_all(playout);
    playout_stop(playout, fault, err);
}

/* Input that has waited so long for the seat would meet another screen than it was meant for. */
static int64_t turn_deadline_us(const struct playout *playout)
{
    return playout->submitted_us + TURN_TIMEOUT_S * US_PER_S;
}

static int explain_wait(struct error *err)
{
    return error_set(err, FAULT_BUSY,
                     "the screen has been busy for %d s, as with a program's earlier actions",
                     TURN_TIMEOUT_S);
}

static void fail(struct playout *playout, const struct playout_entry *entry, int fault,
                 struct error *err)
{
    batch_unblame(err);
    if (fault == FAULT_CANCELLED && clock_now_us() >= turn_deadline_us(playout))
        fault = explain_wait(err);
    reply_to_failed_call(playout->connection, entry->call_id, fault, err);
    /* A point can be off the screen, or past a picture that has just shrunk. */
    bool is_harmless = fault == FAULT_INVALID && entry->timing.role == PACING_MOVE;
    if (is_input(entry) && entry->bytes && !is_harmless)
        drop_input(playout, fault, err);
}

static void collect(struct playout *playout, int status, struct error err)
{
    struct playout_entry *entry = playout->running;
    playout->running = NULL;
    pacing_finish(&playout->pacing, clock_now_us());
    if (status < 0) {
        fail(playout, entry, status, &err);
    } else if (entry->call && entry->call_id) {
        json_t *reply = json_pack("{ss sI}", "type", "reply", "id", entry->call_id);
        const struct bytes *data =
            entry->call->finish ? entry->call->finish(job_answer(entry->job), reply) : NULL;
        connection_send(playout->connection, reply, data);
    }
    free_entry(playout, entry);
}

static void begin_waiting(void *context)
{
    ((struct playout *)context)->is_waiting = true;
}

static void end_waiting(void *context)
{
    struct playout *playout = context;
    int wake_fd = playout->wake_fd;
    playout->is_waiting = false;
    eventfd_write(wake_fd, 1);
}

static bool has_waited_too_long(void *context)
{
    return clock_now_us() >= turn_deadline_us(context);
}

static void play(struct playout *playout, const struct playout_entry *entry)
{
    if (!pacing_play(&playout->pacing, &entry->timing))
        connection_send(playout->connection,
                        json_pack("{ss ss}", "type", "warning", "warning",
                                  "a double click was delayed, and may count as two clicks"),
                        NULL);
}

static bool can_merge(const struct playout_entry *first, const struct playout_entry *next)
{
    enum pacing_role role = first->timing.role;
    return next && !next->call && next->timing.role == role && next->lease_ms == first->lease_ms &&
           (role == PACING_MOVE || first->lease_ms == KEY_LEASE_MS) &&
           first->batch.count < MERGED_MAX && view_params_equal(&first->view, &next->view);
}

/* A job takes a turn or two of the loop, so with one for each event a busy loop would fall behind.
 */
static void merge_due_events(struct playout *playout, struct playout_entry *first)
{
    struct batch *batch = &first->batch;
    for (struct playout_entry *next;
         can_merge(first, next = STAILQ_FIRST(&playout->queue)) &&
         pacing_due_us(&playout->pacing, &next->timing) <= clock_now_us();) {
        struct action *actions = reallocarray(batch->actions, batch->count + 1, sizeof *actions);
        if (!actions)
            return;
        batch->actions = actions;
        if (next->batch.count)
            actions[batch->count++] = next->batch.actions[0];
        next->batch.count = 0;
        play(playout, next);
        free_entry(playout, take_first(playout));
    }
}

static void submit(struct playout *playout, struct playout_entry *entry)
{
    playout->only_releases = false;
    if (!entry->call) {
        play(playout, entry);
        merge_due_events(playout, entry);
        playout->only_releases = batch_only_releases(&entry->batch);
        struct input_options options = {entry->batch, entry->lease_ms};
        batch_select_part(&options.batch, 0);
        entry->job = input_job_new(&entry->view, &options);
        entry->batch = options.batch;
    }
    playout->running = entry;
    playout->submitted_us = clock_now_us();
    struct caller caller = {begin_waiting, end_waiting,         has_waited_too_long,
                            playout,       .has_control = true, .is_person = true};
    struct error err;
    int status =
        entry->job ? loop_submit(playout->loop, entry->job, caller, &err) : error_no_memory(&err);
    if (status < 0)
        collect(playout, status, err);
}

/* A release waits for its turn however long that takes, but what is behind it must not. */
static int64_t watch_release(struct playout *playout)
{
    const struct playout_entry *entry;
    STAILQ_FOREACH(entry, &playout->queue, link)
    {
        if (entry->bytes && is_input(entry))
            break;
    }
    if (!entry || !playout->only_releases)
        return INT64_MAX;
    int64_t deadline_us =
        later_us(playout->submitted_us, entry->queued_us) + TURN_TIMEOUT_S * US_PER_S;
    if (clock_now_us() < deadline_us)
        return deadline_us;
    struct error err;
    drop_input(playout, explain_wait(&err), &err);
    return INT64_MAX;
}

int64_t playout_run(struct playout *playout)
{
    while (!playout->is_waiting) {
        if (playout->running) {
            const struct answer *answer = job_answer(playout->running->job);
            collect(playout, answer->status, answer->error);
        }
        const struct playout_entry *next = STAILQ_FIRST(&playout->queue);
        if (!next)
            return INT64_MAX;
        int64_t due_us = next->call ? 0 : pacing_due_us(&playout->pacing, &next->timing);
        if (due_us > clock_now_us())
            return due_us;
        submit(playout, take_first(playout));
    }
    return watch_release(playout);
}

bool playout_is_busy(const struct playout *playout)
{
    return playout->held || playout->unfinished_input;
}
