#include "capture/atspi/tree_builder.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "capture/atspi/names.h"

struct builder {
    const struct screen_report *screen;
    struct bytes elements, notes;
    /* Each element's name and text, and then each note. They are pointed to once it stops growing.
     */
    struct bytes strings;
    bool has_failed;
};

static void append(struct builder *builder, struct bytes *to, const void *data, size_t size)
{
    builder->has_failed |= bytes_append(to, data, size, &(struct error){0}) < 0;
}

static void add_string(struct builder *builder, struct excerpt text)
{
    append(builder, &builder->strings, text.start, text.length);
    append(builder, &builder->strings, "", 1);
}

static struct excerpt title_of(const struct screen_report *screen, uint32_t window)
{
    for (int i = 0; i < screen->window_count; i++) {
        if (screen->windows[i].id == window && !screen->windows[i].is_popup)
            return (struct excerpt){screen->windows[i].title, strlen(screen->windows[i].title)};
    }
    return (struct excerpt){""};
}

static void add_element(struct builder *builder, const struct application *application,
                        const struct shown_node *shown, int parent)
{
    static atomic_uint_fast64_t last_ref;
    if (!shown->node->ref)
        shown->node->ref = ++last_ref;
    struct node_description description = node_describe(application, shown);
    if (parent < 0 && !description.name.length)
        description.name = title_of(builder->screen, shown->window);
    struct element element = {.role = description.role,
                              .states = description.states,
                              .parent = parent,
                              .window = shown->window,
                              .pid = application->pid};
    snprintf(element.ref, sizeof element.ref, "e%" PRIu64, shown->node->ref % 10000000000);
    if (builder->screen->has_places)
        element.place = shown->place;
    append(builder, &builder->elements, &element, sizeof element);
    add_string(builder, description.name);
    add_string(builder, description.text);
}

static bool has_answered(const struct application *application)
{
    return application->stage == APPLICATION_DONE;
}

/* Adds the top-level objects of that window, each with its descendants. */
static void add_window(struct builder *builder, const struct application *applications,
                       uint32_t window)
{
    for (const struct application *each = applications; each; each = each->next) {
        int count, offset = 0;
        const struct shown_node *list = shown_nodes(each, &count);
        bool is_wanted = false;
        for (int i = 0; i < count && each->is_ours && has_answered(each); i++) {
            if (list[i].parent < 0) {
                is_wanted = list[i].window == window;
                offset = (int)(builder->elements.size / sizeof(struct element)) - i;
            }
            if (is_wanted)
                add_element(builder, each, &list[i],
                            list[i].parent < 0 ? -1 : list[i].parent + offset);
        }
    }
}

/* `subject` is the window that it is about, or NULL. */
static void add_note(struct builder *builder, enum element_gap gap, const struct window *subject,
                     const char *predicate)
{
    char text[512];
    if (subject)
        snprintf(text, sizeof text, "the program of the window \"%s\" %s", subject->title,
                 predicate);
    struct element_note note = {gap, subject ? subject->id : 0};
    append(builder, &builder->notes, &note, sizeof note);
    const char *sentence = subject ? text : predicate;
    add_string(builder, (struct excerpt){sentence, strlen(sentence)});
}

static bool has_elements(const struct builder *builder, uint32_t window)
{
    const struct element *elements = (const struct element *)builder->elements.data;
    for (size_t i = 0; i < builder->elements.size / sizeof *elements; i++) {
        if (elements[i].window == window)
            return true;
    }
    return false;
}

/* Returns the predicate of a note about the program, or NULL if it needs none. */
static const char *gap_of(const struct application *application, enum element_gap *gap)
{
    *gap = has_answered(application) ? GAP_PARTIAL : GAP_NO_ANSWER;
    if (!application->is_ours)
        return NULL;
    if (!has_answered(application))
        return "did not answer: it is hung or busy";
    if (application->is_cut_short)
        return "has too many elements, so some are left out";
    return application->lacks_page ? "has not given the elements of a page yet" : NULL;
}

static void note_window(struct builder *builder, const struct application *applications,
                        const struct window *window)
{
    for (const struct application *each = applications; each; each = each->next) {
        enum element_gap gap;
        const char *predicate = gap_of(each, &gap);
        if (predicate && each->pid == window->pid) {
            add_note(builder, gap, window, predicate);
            return;
        }
    }
    if (!window->is_popup && !has_elements(builder, window->id))
        add_note(builder, GAP_NO_TREE, window, "offers no accessibility tree");
}

static void note_lack_of_places(struct builder *builder, const struct application *applications)
{
    add_note(builder, GAP_NO_PLACES, NULL,
             "Wayland gives no places, so elements can be read and waited for, but not "
             "clicked");
    for (const struct application *each = applications; each; each = each->next) {
        enum element_gap gap;
        const char *predicate = gap_of(each, &gap);
        if (!predicate)
            continue;
        char text[96];
        snprintf(text, sizeof text, "the process %d %s", (int)each->pid, predicate);
        add_note(builder, gap, NULL, text);
    }
}

static const char *next_string(const char **cursor)
{
    const char *text = *cursor;
    *cursor += strlen(text) + 1;
    return text;
}

static void point_to_strings(struct element_tree *tree)
{
    const char *cursor = (const char *)tree->strings.data;
    for (int i = 0; i < tree->count; i++) {
        tree->elements[i].name = next_string(&cursor);
        tree->elements[i].text = next_string(&cursor);
    }
    for (int i = 0; i < tree->note_count; i++)
        tree->notes[i].text = next_string(&cursor);
}

static bool are_equal(const struct element_tree *a, const struct element_tree *b)
{
    bool equal = a->count == b->count && a->note_count == b->note_count &&
                 a->strings.size == b->strings.size &&
                 (!a->strings.size || !memcmp(a->strings.data, b->strings.data, a->strings.size));
    for (int i = 0; equal && i < a->count; i++) {
        const struct element *one = &a->elements[i], *other = &b->elements[i];
        equal = strcmp(one->ref, other->ref) == 0 && one->role == other->role &&
                one->states == other->states && one->parent == other->parent &&
                rect_equal(one->place, other->place) && one->window == other->window;
    }
    for (int i = 0; equal && i < a->note_count; i++)
        equal = a->notes[i].window == b->notes[i].window;
    return equal;
}

int tree_rebuild(struct element_tree **tree, const struct application *applications,
                 const struct screen_report *screen, bool has_registry, struct error *err)
{
    struct element_tree *built = malloc(sizeof *built);
    if (!built)
        return error_no_memory(err);
    struct builder builder = {screen};
    add_window(&builder, applications, 0);
    for (int i = 0; i < screen->window_count; i++)
        add_window(&builder, applications, screen->windows[i].id);
    if (!has_registry)
        add_note(&builder, GAP_NO_ANSWER, NULL, "the accessibility bus did not list its programs");
    if (!screen->has_places)
        note_lack_of_places(&builder, applications);
    for (int i = 0; i < screen->window_count; i++)
        note_window(&builder, applications, &screen->windows[i]);

    *built = (struct element_tree){1,
                                   clock_next_serial(),
                                   (struct element *)builder.elements.data,
                                   (struct element_note *)builder.notes.data,
                                   (int)(builder.elements.size / sizeof(struct element)),
                                   (int)(builder.notes.size / sizeof(struct element_note)),
                                   builder.strings};
    if (builder.has_failed || (*tree && are_equal(*tree, built))) {
        element_tree_unref(&built);
        return builder.has_failed ? error_no_memory(err) : 0;
    }
    point_to_strings(built);
    element_tree_unref(tree);
    *tree = built;
    return 0;
}
