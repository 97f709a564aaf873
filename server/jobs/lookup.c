#include "server/jobs/lookup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/jobs/jobs.h"

/* A title or an element can change with nothing drawn. */
#define POLL_US (40 * US_PER_MS)
#define DESCRIBED_MAX 4

static const struct lookup_ops *ops_of(const struct lookup *lookup)
{
    static const struct lookup_ops *const kinds[] = {
        [TARGET_ELEMENT] = &element_lookup,
        [TARGET_WINDOW] = &window_lookup,
        [TARGET_IMAGE] = &image_lookup,
    };
    return kinds[lookup->target->kind];
}

static int copy_windows(struct lookup *lookup, struct error *err)
{
    const struct screen_layout *layout;
    int status = source_describe(lookup->job->jobs->scene->display.source, &layout, err);
    if (status < 0)
        return status;
    struct window *windows =
        reallocarray(lookup->windows, (size_t)layout->window_count + 1, sizeof *windows);
    if (!windows)
        return error_no_memory(err);
    for (int i = 0; i < layout->window_count; i++)
        windows[i] = layout->windows[i];
    lookup->windows = windows;
    lookup->window_count = layout->window_count;
    lookup->lists_windows = layout->can.list_windows;
    return 0;
}

int lookup_begin_list(struct lookup *lookup, struct error *err)
{
    struct job *job = lookup->job;
    struct scene *scene = job->jobs->scene;
    lookup->count = 0;
    lookup->is_complete = true;
    int status =
        display_locate_view(&scene->display, job->shared->window, &job->params, &lookup->view, err);
    if (status == 0 && lookup->target->kind != TARGET_IMAGE)
        status = copy_windows(lookup, err);
    return status < 0 && !source_status(scene->display.source)->online
               ? surfaces_offline(scene, err)
               : status;
}

int lookup_add(struct lookup *lookup, struct candidate candidate, struct error *err)
{
    if (lookup->count == lookup->capacity) {
        size_t capacity = 2 * lookup->capacity + 16;
        struct candidate *grown = reallocarray(lookup->candidates, capacity, sizeof *grown);
        if (!grown)
            return error_no_memory(err);
        lookup->candidates = grown;
        lookup->capacity = capacity;
    }
    lookup->candidates[lookup->count++] = candidate;
    return 0;
}

struct rect lookup_project(const struct lookup *lookup, struct rect place)
{
    const struct batch_view *view = &lookup->view;
    if (rect_is_empty(place))
        return (struct rect){0};
    double across = (double)view->width / view->source.width,
           down = (double)view->height / view->source.height;
    return (struct rect){(int)lround((place.x - view->source.x) * across),
                         (int)lround((place.y - view->source.y) * down),
                         max_int((int)lround(place.width * across), 1),
                         max_int((int)lround(place.height * down), 1)};
}

static void keep_best(struct lookup *lookup)
{
    const struct lookup_ops *ops = ops_of(lookup);
    struct candidate *list = lookup->candidates;
    int best = INT_MAX;
    for (size_t i = 0; i < lookup->count; i++)
        best = min_int(best, list[i].rank);
    size_t kept = 0;
    for (size_t i = 0; i < lookup->count; i++) {
        if (list[i].rank != best)
            continue;
        kept -= kept && ops->wraps && ops->wraps(lookup, &list[kept - 1], &list[i]);
        list[kept++] = list[i];
    }
    lookup->count = kept;
}

static void narrow(struct lookup *lookup)
{
    const struct target *target = lookup->target;
    if (lookup->keeps_best || target->has_index)
        keep_best(lookup);
    lookup->unindexed_count = lookup->count;
    if (!target->has_index)
        return;
    ptrdiff_t index = target->index + (target->index < 0 ? (ptrdiff_t)lookup->count : 0);
    lookup->count = index >= 0 && (size_t)index < lookup->count;
    if (lookup->count)
        lookup->candidates[0] = lookup->candidates[index];
}

/* An image may show for one frame only. */
static bool has_new_pixels(const struct lookup *lookup)
{
    return lookup->searched && lookup->searched_seq != lookup->job->shared->surface.seq;
}

int lookup_update(struct lookup *lookup, struct job *job, struct error *err)
{
    struct scheduler *scheduler = job->jobs->scene->scheduler;
    lookup->job = job;
    if (lookup->next_us) {
        if (scheduler_is_due(scheduler, lookup->next_us))
            lookup->since_us = scheduler->now_us;
        else if (!has_new_pixels(lookup))
            return 1;
        lookup->next_us = 0;
    }
    int status = ops_of(lookup)->look(lookup, err);
    if (status <= 0)
        return status;
    narrow(lookup);
    lookup->looked_us = lookup->since_us;
    lookup->next_us = lookup->target->kind == TARGET_IMAGE
                          ? later_us(lookup->since_us + POLL_US, scheduler->now_us + 1)
                          : clock_now_us() + POLL_US;
    scheduler_wake_at(scheduler, lookup->next_us);
    return 1;
}

void lookup_describe(const struct lookup *lookup, const struct candidate *candidate,
                     struct error *err)
{
    ops_of(lookup)->describe(lookup, candidate, err);
}

static void describe_candidates(const struct lookup *lookup, struct error *err)
{
    for (size_t i = 0; i < lookup->count && i < DESCRIBED_MAX; i++) {
        message_append(err, "%s", i ? ", " : "");
        lookup_describe(lookup, &lookup->candidates[i], err);
    }
    if (lookup->count > DESCRIBED_MAX)
        message_append(err, " and %zu more", lookup->count - DESCRIBED_MAX);
}

static void describe_target(const struct target *target, struct error *err)
{
    const struct {
        const char *name, *value;
    } members[] = {{"ref", target->ref},
                   {"name", target->name},
                   {"role", target->role},
                   {"text", target->text},
                   {"title", target->title}};
    const char *joint = " with";
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        if (!members[i].value[0])
            continue;
        message_append(err, "%s %s ", joint, members[i].name);
        message_append_quoted(err, members[i].value);
        joint = " and";
    }
}

bool lookup_knows_nearest(struct lookup *lookup)
{
    const struct lookup_ops *ops = ops_of(lookup);
    return lookup->count || !ops->seek_nearest || ops->seek_nearest(lookup);
}

int lookup_explain(struct lookup *lookup, enum presence presence, int timeout_ms, struct error *err)
{
    const struct lookup_ops *ops = ops_of(lookup);
    if (!lookup_knows_nearest(lookup))
        return 0;
    if (lookup->count) {
        error_describe(err, "still there after %d ms: ", timeout_ms);
        describe_candidates(lookup, err);
        return FAULT_TIMEOUT;
    }
    error_describe(err,
                   presence == PRESENCE_GONE ? "cannot tell that there is no %s" : "found no %s",
                   ops->noun);
    describe_target(lookup->target, err);
    message_append(err, " within %d ms", timeout_ms);
    if (lookup->unindexed_count)
        message_append(err, ": the index is %d, and %zu matched", lookup->target->index,
                       lookup->unindexed_count);
    else
        ops->describe_nearest(lookup, err);
    programs_explain(lookup->job, err);
    return FAULT_TIMEOUT;
}

int lookup_explain_ambiguity(const struct lookup *lookup, struct error *err)
{
    static const char *const advice[] = {
        [TARGET_ELEMENT] = "give a ref, a role, a title or an index",
        [TARGET_WINDOW] = "give more of the title, an index, or for `window` an id",
        [TARGET_IMAGE] = "give a larger image, or an index"};
    error_describe(err, "the target is ambiguous, so %s. It has %zu matches: ",
                   advice[lookup->target->kind], lookup->count);
    describe_candidates(lookup, err);
    return FAULT_AMBIGUOUS;
}

int lookup_reach(const struct lookup *lookup, const struct candidate *candidate, struct point *out,
                 struct error *err)
{
    return ops_of(lookup)->reach(lookup, candidate, out, err);
}

json_t *lookup_report(struct lookup *lookup)
{
    const struct lookup_ops *ops = ops_of(lookup);
    json_t *list = json_array(), *json = json_pack("{so}", ops->list_name, list);
    for (size_t i = 0; json && i < lookup->count; i++) {
        if (json_array_append_new(list, ops->report(lookup, &lookup->candidates[i])) < 0) {
            json_decref(json);
            return NULL;
        }
    }
    if (json && ops->complete_report)
        ops->complete_report(lookup, json);
    return json;
}

void lookup_drop_engine(struct lookup *lookup)
{
    if (lookup->job && ops_of(lookup)->drop_engine)
        ops_of(lookup)->drop_engine(lookup);
}

void lookup_release(struct lookup *lookup)
{
    if (lookup->job && ops_of(lookup)->release)
        ops_of(lookup)->release(lookup);
    free(lookup->candidates);
    free(lookup->windows);
    *lookup = (struct lookup){0};
}

void nearest_consider(struct nearest *nearest, struct candidate candidate, int distance)
{
    size_t at = nearest->count;
    nearest->count += nearest->count < COUNT_OF(nearest->list);
    for (; at > 0 && nearest->list[at - 1].distance > distance; at--) {
        if (at < nearest->count)
            nearest->list[at] = nearest->list[at - 1];
    }
    if (at < nearest->count)
        nearest->list[at] = (struct near_candidate){candidate, distance};
}

void nearest_describe(const struct nearest *nearest, const struct lookup *lookup,
                      const struct lookup_ops *ops, struct error *err)
{
    for (size_t i = 0; i < nearest->count; i++) {
        message_append(err, "%s", i ? ", " : ". Nearest: ");
        ops->describe(lookup, &nearest->list[i].candidate, err);
    }
}
