/* Elements of the accessibility tree as targets. */
#include <string.h>

#include "server/jobs/jobs.h"

/* What makes a match a worse one, from the least to the most. */
enum {
    RANK_SPELT_OTHERWISE = 1,
    RANK_BLOCKED = 2, /* a person would not mean it while another one is within reach */
    RANK_PASSIVE = 4,
    RANK_PART = 8,
};

static const struct element *parent_of(const struct element_tree *tree,
                                       const struct element *element)
{
    return element->parent < 0 ? NULL : &tree->elements[element->parent];
}

static bool is_inside(const struct element_tree *tree, const struct element *inner,
                      const struct element *outer)
{
    while (inner && inner > outer)
        inner = parent_of(tree, inner);
    return inner == outer;
}

static bool has_role_among(const struct element *element, const char *const *roles)
{
    while (*roles && strcmp(*roles, element->role) != 0)
        roles++;
    return *roles;
}

/* These often repeat the name of a control in them or beside them. */
static bool is_passive(const struct element *element)
{
    static const char *const roles[] = {
        "label",       "static",   "caption",  "heading", "paragraph", "section",
        "image",       "icon",     "filler",   "panel",   "grouping",  "tool tip",
        "scroll pane", "viewport", "tool bar", "alert",   "dialog",    NULL};
    return element->parent < 0 || has_role_among(element, roles);
}

/* Qt's labels have their words only as their name. */
static const char *text_of(const struct element *element)
{
    static const char *const roles[] = {"label", "static", "heading", NULL};
    return !element->text[0] && has_role_among(element, roles) ? element->name : element->text;
}

static bool has_title(const struct lookup *lookup, const struct window *window)
{
    return window && text_likeness(lookup->target->title, window->title) != LIKE_NOT;
}

static bool is_in_titled_window(const struct lookup *lookup, const struct element *element)
{
    const struct element *root = element;
    while (root->parent >= 0)
        root = parent_of(lookup->tree, root);
    const struct window *window = lookup_window(lookup, element->window);
    if (window && window->is_popup && window->owner)
        window = lookup_window(lookup, window->owner);
    if (window && !window->is_popup)
        return has_title(lookup, window);
    return text_likeness(lookup->target->title, root->name) != LIKE_NOT;
}

/* False if the view does not show it. A viewed window's menus may reach past its edges. */
static bool place_in_view(const struct lookup *lookup, const struct element *element,
                          struct candidate *out)
{
    const struct job *job = lookup->job;
    *out = (struct candidate){element->place, .element = element};
    if (job->shared->window != SOURCE_ROOT &&
        !lookup_shows_window(lookup, lookup_window(lookup, element->window)))
        return false;
    if (job->shared->window == SOURCE_ROOT || !rect_is_empty(job->params.shape.crop))
        out->place = rect_intersect(element->place, lookup->view.source);
    out->shown = lookup_project(lookup, out->place);
    return !rect_is_empty(out->place) || rect_is_empty(element->place);
}

/* The dialog that takes all of its program's input, if the element is not in that or above it. */
static const struct element *modal_above(const struct lookup *lookup, const struct element *element)
{
    const struct element_tree *tree = lookup->tree;
    const struct window *own = lookup_window(lookup, element->window);
    for (const struct element *other = tree->elements; own && other < tree->elements + tree->count;
         other++) {
        if (other->parent >= 0 || other->pid != element->pid || !element_is(other, STATE_MODAL))
            continue;
        const struct window *window = lookup_window(lookup, other->window);
        if (window && window > own && !window->is_popup)
            return other;
    }
    return NULL;
}

/* Menus and tooltips are soon gone, and do not count. */
static bool is_wholly_covered(const struct lookup *lookup, const struct candidate *candidate)
{
    const struct window *own = lookup_window(lookup, candidate->element->window);
    for (const struct window *above = lookup->windows + lookup->window_count;
         own && !rect_is_empty(candidate->place) && --above > own;) {
        if (!above->is_popup && !above->is_hidden &&
            rect_contains(above->frame, candidate->place) && lookup_shows_window(lookup, above))
            return true;
    }
    return false;
}

/* Below 0 if it does not match. */
static int rank_by_words(const struct lookup *lookup, const struct element *element)
{
    const struct target *target = lookup->target;
    if ((target->ref[0] && strcasecmp(target->ref, element->ref) != 0) ||
        (target->role[0] && !role_matches(target->role, element->role)))
        return -1;
    enum likeness name = target->name[0] ? text_likeness(target->name, element->name) : 0;
    if (name > LIKE_READ_ALIKE)
        return -1;
    enum likeness text = target->text[0] ? text_likeness(target->text, text_of(element)) : 0;
    if (text > LIKE_WORDS || (target->title[0] && !is_in_titled_window(lookup, element)))
        return -1;
    return (name == LIKE_READ_ALIKE || text == LIKE_READ_ALIKE) * RANK_SPELT_OTHERWISE +
           (text == LIKE_WORDS) * RANK_PART;
}

/* A program that does not answer may have the element. That matters unless another one has the
 * focus, and the target says nothing of where it is. */
static bool may_hide_match(const struct lookup *lookup, const struct element_note *note)
{
    const struct window *window = lookup_window(lookup, note->window);
    if (note->gap != GAP_NO_ANSWER && note->gap != GAP_PARTIAL)
        return false;
    if (!window || window->pid == lookup->last_pid)
        return true;
    if (lookup->job->shared->window != SOURCE_ROOT)
        return lookup_shows_window(lookup, window);
    if (lookup->target->title[0])
        return has_title(lookup, window);
    for (int i = 0; i < lookup->window_count && !lookup->last_pid; i++) {
        if (lookup->windows[i].is_focused)
            return lookup->windows[i].pid == window->pid;
    }
    return !lookup->last_pid;
}

/* GTK 4 calls its tooltips menus. Unlike those, they hold nothing to act on. */
static void tell_tooltips(struct lookup *lookup)
{
    const struct element_tree *tree = lookup->tree;
    for (int i = 0; i < lookup->window_count; i++) {
        struct window *window = &lookup->windows[i];
        bool is_tooltip = window->is_popup;
        for (int j = 0; j < tree->count && is_tooltip; j++)
            is_tooltip = tree->elements[j].window != window->id || is_passive(&tree->elements[j]);
        if (is_tooltip)
            window->type = WINDOW_TYPE_TOOLTIP;
    }
}

static int look(struct lookup *lookup, struct error *err)
{
    struct jobs *jobs = lookup->job->jobs;
    struct element_tree *tree;
    int status = element_finder_tree(&jobs->elements, jobs->scene, lookup->since_us, &tree, err);
    if (status <= 0)
        return status;
    element_tree_unref(&lookup->tree);
    lookup->tree = tree;
    status = lookup_begin_list(lookup, err);
    tell_tooltips(lookup);
    for (int i = 0; i < tree->count && status == 0; i++) {
        const struct element *element = &tree->elements[i];
        struct candidate candidate;
        int rank = rank_by_words(lookup, element);
        if (rank < 0 || !place_in_view(lookup, element, &candidate))
            continue;
        if (lookup->keeps_best || lookup->target->has_index)
            candidate.rank =
                rank + is_passive(element) * RANK_PASSIVE +
                (is_wholly_covered(lookup, &candidate) || modal_above(lookup, element)) *
                    RANK_BLOCKED;
        lookup->last_pid = element->pid;
        status = lookup_add(lookup, candidate, err);
    }
    for (int i = 0; i < tree->note_count; i++)
        lookup->is_complete &= !may_hide_match(lookup, &tree->notes[i]);
    return status < 0 ? status : 1;
}

/* The caller owns a reference. */
static json_t *names_of_states(struct lookup *lookup, uint64_t states)
{
    struct state_list *list = &lookup->state_lists[states % 251 % COUNT_OF(lookup->state_lists)];
    if (!list->names || list->states != states) {
        json_decref(list->names);
        *list = (struct state_list){states, json_array()};
        for (int state = 0; state < STATE_COUNT; state++) {
            if (states & STATE_BIT(state))
                json_array_append_new(list->names, json_string_nocheck(element_state_name(state)));
        }
    }
    return json_incref(list->names);
}

static json_t *report(struct lookup *lookup, const struct candidate *candidate)
{
    const struct element *element = candidate->element, *parent = parent_of(lookup->tree, element);
    json_t *states = names_of_states(lookup, element->states);
    struct rect shown = candidate->shown;
    return json_pack("{ss ss ss ss so ss? si si si si sb}", "ref", element->ref, "role",
                     element->role, "name", element->name, "text", element->text, "states", states,
                     "parent", parent ? parent->ref : NULL, "x", shown.x, "y", shown.y, "width",
                     shown.width, "height", shown.height, "covered",
                     is_wholly_covered(lookup, candidate));
}

/* Elements have their window's title even where the display lists no windows. */
static bool is_title_unknown(const struct lookup *lookup)
{
    bool is_known = !lookup->target->title[0];
    for (int i = 0; i < lookup->window_count && !is_known; i++)
        is_known = has_title(lookup, &lookup->windows[i]);
    for (int i = 0; i < lookup->tree->count && !is_known; i++) {
        const struct element *element = &lookup->tree->elements[i];
        is_known = element->parent < 0 && is_in_titled_window(lookup, element);
    }
    return !is_known;
}

static void add_notes(struct lookup *lookup, json_t *json)
{
    json_t *notes = json_array();
    for (int i = 0; lookup->tree && i < lookup->tree->note_count; i++)
        json_array_append_new(notes, json_string(lookup->tree->notes[i].text));
    if (lookup->tree && is_title_unknown(lookup))
        json_array_append_new(notes, json_string("no window has that title"));
    json_object_set_new(json, "notes", notes);
}

/* Messages go into recordings, so contents show only if the target is about them. */
static void describe(const struct lookup *lookup, const struct candidate *candidate,
                     struct error *err)
{
    const struct element *element = candidate->element;
    message_append(err, "%s ", element->role);
    message_append_quoted(err, element->name);
    if (lookup->target->text[0] && element->text[0]) {
        message_append(err, " with text ");
        message_append_quoted(err, element->text);
    }
    message_append(err, " (%s", element->ref);
    if (!rect_is_empty(candidate->shown))
        message_append(err, " at %d,%d", candidate->shown.x + candidate->shown.width / 2,
                       candidate->shown.y + candidate->shown.height / 2);
    message_append(err, ")");
}

#define DISTANCE_OTHER_ROLE 15

static int distance_to(const struct lookup *lookup, const struct element *element)
{
    const struct target *target = lookup->target;
    int distance = is_passive(element);
    if (target->ref[0] && strcasecmp(target->ref, element->ref) == 0)
        return 0;
    if (target->name[0])
        distance += min_int(text_distance(target->name, element->name),
                            text_distance(target->name, element->text) + DISTANCE_OTHER_ROLE);
    if (target->text[0])
        distance += min_int(text_distance(target->text, element->text),
                            text_distance(target->text, element->name) + DISTANCE_OTHER_ROLE);
    if (target->role[0] && !role_matches(target->role, element->role))
        distance += target->name[0] || target->text[0] ? DISTANCE_OTHER_ROLE
                                                       : text_distance(target->role, element->role);
    return distance;
}

static void describe_nearest(struct lookup *lookup, struct error *err)
{
    const struct target *target = lookup->target;
    const struct element_tree *tree = lookup->tree;
    bool has_words = target->name[0] || target->text[0] || target->role[0];
    struct nearest nearest = {0};
    for (int i = 0; i < tree->count && has_words; i++) {
        const struct element *element = &tree->elements[i];
        struct candidate candidate;
        if ((element->name[0] || element->text[0] || target->role[0]) &&
            place_in_view(lookup, element, &candidate))
            nearest_consider(&nearest, candidate, distance_to(lookup, element));
    }
    if (is_title_unknown(lookup)) {
        message_append(err, ". No window has that title");
        window_lookup.describe_nearest(lookup, err);
    } else if (target->ref[0] && !has_words) {
        message_append(err, ". It is no longer shown, or never was");
    } else {
        nearest_describe(&nearest, lookup, &element_lookup, err);
    }
    for (int i = 0; i < tree->note_count; i++)
        message_append(err, ". Note: %s", tree->notes[i].text);
}

/* A dialog or popover that its program draws within the element's window, and over the element. */
static struct rect overlay_of(const struct element_tree *tree, const struct element *element)
{
    static const char *const roles[] = {"dialog", "popup menu", NULL};
    for (const struct element *other = tree->elements + tree->count; --other > element;) {
        if (other->window == element->window && other->parent >= 0 &&
            (element_is(other, STATE_MODAL) || has_role_among(other, roles)) &&
            !is_inside(tree, other, element) &&
            !rect_is_empty(rect_intersect(other->place, element->place)))
            return other->place;
    }
    return (struct rect){0};
}

static int reach(const struct lookup *lookup, const struct candidate *candidate, struct point *out,
                 struct error *err)
{
    const struct element *element = candidate->element, *modal = modal_above(lookup, element);
    int status = lookup_reach_place(lookup, lookup_window(lookup, element->window),
                                    candidate->place, overlay_of(lookup->tree, element), out, err);
    if (status < 0)
        return status;
    if (modal) {
        error_describe(err, "is blocked by the dialog ");
        message_append_quoted(err, modal->name);
        return FAULT_HIDDEN;
    }
    for (int i = 0; i < lookup->tree->note_count; i++) {
        const struct element_note *note = &lookup->tree->notes[i];
        if (note->gap == GAP_NO_ANSWER && note->window == element->window)
            return error_set(err, FAULT_HIDDEN, "is in a program that does not answer");
    }
    return 0;
}

/* Toolkits wrap a control in others of the same name, of which the innermost takes the input. */
static bool wraps(const struct lookup *lookup, const struct candidate *outer,
                  const struct candidate *inner)
{
    return (lookup->target->name[0] || lookup->target->text[0]) &&
           is_inside(lookup->tree, inner->element, outer->element);
}

static void release(struct lookup *lookup)
{
    element_tree_unref(&lookup->tree);
    for (size_t i = 0; i < COUNT_OF(lookup->state_lists); i++)
        json_decref(lookup->state_lists[i].names);
}

const struct lookup_ops element_lookup = {"element", "elements",        look,  report,
                                          describe,  describe_nearest,  reach, add_notes,
                                          wraps,     .release = release};
