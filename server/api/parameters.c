#include "server/api/parameters.h"

#include <string.h>

#include "base/clock.h"

struct query {
    parameter_lookup *lookup;
    void *context;
};

const struct field *parameter_find(const char *name, unsigned groups)
{
    for (const struct field *field = parameter_table; field->name; field++) {
        if (field->group & groups && strcasecmp(field->name, name) == 0)
            return field;
    }
    return NULL;
}

static bool has(struct query query, const char *name)
{
    return query.lookup(query.context, name, 0);
}

static unsigned bit_of(const struct field *view_field)
{
    return 1u << (view_field - parameter_table);
}

/* Refuses view parameters that contradict each other, and clears the defaults that they replace. */
static int prepare_view(struct view_params *view, struct query query, struct error *err)
{
    bool monitor = has(query, "monitor"), window = has(query, "window"),
         title = has(query, "title");
    if (monitor + window + title > 1)
        return error_set(err, FAULT_INVALID, "%s cannot go with %s: give one of them",
                         title ? "title" : "window", monitor ? "monitor" : "window");
    if (has(query, "window_key") && !window)
        return error_set(err, FAULT_INVALID,
                         "window_key needs window, the id that /screen gives with it");
    if (monitor || window || title)
        *view = (struct view_params){view->shape, .fps = view->fps, .given = view->given};

    bool box = has(query, "width") || has(query, "height"), scale = has(query, "scale");
    if (box && scale)
        return error_set(err, FAULT_INVALID,
                         "scale cannot go with width or height: give one or the other");
    if (box || scale) {
        view->shape.scale = view->shape.box_width = view->shape.box_height = 0;
        view->shape.exact = false;
    }
    return 0;
}

/* Of a name that is repeated the first counts, unless it makes a list. */
static int read_field(struct parameters *out, const struct field *field, struct query query,
                      struct error *err)
{
    int status, index = 0;
    do {
        const char *text = query.lookup(query.context, field->name, index++);
        status = field_read_text(field, field->name, text, (char *)out + field->offset, err);
    } while (status > 0 && field->type == FIELD_IGNORED);
    if (status > 0 && field->group == PARAMS_VIEW)
        out->picture.view.given |= bit_of(field);
    return min_int(status, 0);
}

static int read_groups(struct parameters *out, unsigned groups, struct query query,
                       struct error *err)
{
    int status = groups & PARAMS_VIEW ? prepare_view(&out->picture.view, query, err) : 0;
    for (const struct field *field = parameter_table; field->name && status == 0; field++) {
        if (field->group & groups)
            status = read_field(out, field, query, err);
    }
    return status;
}

static int complete_wait(struct picture_request *picture, unsigned groups, struct query query,
                         struct error *err)
{
    struct wait_options *wait = &picture->wait;
    wait->has_after = has(query, "after");
    /* With no other condition, a title and a timeout make a wait for the window alone. */
    wait->has_stable |= has(query, "stable");
    wait->awaits_window = picture->view.title[0] && has(query, "timeout");
    wait->until_match = groups & (PARAMS_UNTIL_MATCH | PARAMS_UNTIL_FOUND) && has(query, "until");
    if (has(query, "until") && !has(query, "on_timeout"))
        wait->on_timeout = ON_TIMEOUT_FAIL;
    /* After actions, that is how to ask for no wait at all. */
    if (wait->react_ms == 0 && wait->change.stable_ms == 0 && !has(query, "idle"))
        wait->idle = false;
    return groups & PARAMS_DIFF ? 0 : ignored_check_rects_only(&wait->change.ignored, err);
}

static int complete_clip(struct clip_range *clip, double seconds, struct error *err)
{
    if (seconds > 0)
        clip->length_us = (int64_t)(seconds * US_PER_S);
    if (clip->from_us == CLIP_ABSENT || clip->to_us == CLIP_ABSENT)
        return 0;
    if (seconds > 0)
        return error_set(err, FAULT_INVALID, "give at most two of from, to and seconds");
    return clip->from_us > clip->to_us ? error_set(err, FAULT_INVALID, "from is later than to") : 0;
}

static const char *look_up_all_but_title(void *context, const char *name, int index)
{
    const struct query *query = context;
    return strcmp(name, "title") == 0 ? NULL : query->lookup(query->context, name, index);
}

int parameters_read(struct parameters *out, unsigned groups, const struct view_params *default_view,
                    parameter_lookup *lookup, void *context, struct error *err)
{
    *out = (struct parameters){.clip = {CLIP_ABSENT, CLIP_ABSENT, CLIP_ABSENT}};
    for (const struct field *field = parameter_table; field->name; field++) {
        if (field->group & groups)
            field_set_default(field, out);
    }
    out->picture.view = *default_view;
    if (groups & PARAMS_REACT)
        out->picture.wait = wait_for_reaction();

    struct query whole = {lookup, context}, query = whole;
    if (groups & PARAMS_WINDOWS) {
        if (field_read_text(parameter_find("title", PARAMS_VIEW), "title",
                            lookup(context, "title", 0), out->target.title, err) < 0)
            return FAULT_INVALID;
        query = (struct query){look_up_all_but_title, &whole};
    }
    int status = read_groups(out, groups, query, err);
    out->target.has_index = groups & PARAMS_FIND && has(query, "index");
    if (!has(query, "since"))
        out->since = out->picture.wait.after;
    if (status == 0 && groups & PARAMS_WAIT)
        status = complete_wait(&out->picture, groups, query, err);
    return status < 0 ? status : complete_clip(&out->clip, out->seconds, err);
}

int view_params_parse(struct view_params *view, parameter_lookup *lookup, void *context,
                      struct error *err)
{
    struct parameters read = {.picture.view = *view};
    int status =
        read_groups(&read, PARAMS_VIEW | PARAMS_RATE, (struct query){lookup, context}, err);
    *view = read.picture.view;
    return status;
}

bool view_params_equal(const struct view_params *a, const struct view_params *b)
{
    return view_shape_equal(&a->shape, &b->shape) && a->window == b->window &&
           strcmp(a->monitor, b->monitor) == 0 && strcmp(a->title, b->title) == 0;
}

bool view_params_has(const struct view_params *view, const char *name)
{
    return view->given & bit_of(parameter_find(name, PARAMS_VIEW));
}

void view_params_write(FILE *query, const struct view_params *view)
{
    const struct parameters all = {.picture.view = *view};
    for (const struct field *field = parameter_table; field->group == PARAMS_VIEW; field++) {
        const void *value = (const char *)&all + field->offset;
        if (field->type == FIELD_BOOL && view->given & bit_of(field))
            fprintf(query, "%s=%d&", field->name, *(const bool *)value);
        else if (field->type == FIELD_CHOICE && *(const bool *)value)
            fprintf(query, "%s=%s&", field->name, field->choices[true]);
        else if (field->type == FIELD_INT && *(const int *)value)
            fprintf(query, "%s=%d&", field->name, *(const int *)value);
        else if (field->type == FIELD_POSITIVE && *(const double *)value > 0)
            fprintf(query, "%s=%.17g&", field->name, *(const double *)value);
    }
}

int ignored_check_rects_only(const struct ignored *ignored, struct error *err)
{
    if (!ignored->transparent)
        return 0;
    return error_set(err, FAULT_INVALID,
                     "ignore=transparent needs a baseline, which only a diff has: give X,Y,W,H");
}
