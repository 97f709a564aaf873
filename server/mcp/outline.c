#include "server/mcp/outline.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/mcp/outline_lines.h"

/* More that have only moved are counted, as after a scroll. */
#define MOVES_LISTED_MAX 8
#define ORDER_BITS 20

int outline_init(struct outline *outline, struct element_tree *tree, struct error *err)
{
    struct outline_item *items = calloc((size_t)tree->count + 1, sizeof *items);
    if (!items)
        return error_no_memory(err);
    *outline = (struct outline){element_tree_ref(tree), items};
    return 0;
}

void outline_release(struct outline *outline)
{
    element_tree_unref(&outline->tree);
    free(outline->items);
    outline->items = NULL;
}

static bool has_role(const struct element *element, const char *role)
{
    return strcmp(element->role, role) == 0;
}

static const char *words_of(const struct element *element)
{
    return element->name[0] ? element->name : element->text;
}

static bool is_control(const struct element *element)
{
    return element_is(element, STATE_EDITABLE) || strstr(element->role, "button") ||
           has_role(element, "check box") || has_role(element, "combo box") ||
           has_role(element, "password text") || has_role(element, "link");
}

/* Whether the element that it is in, or the control after it, has its words. */
static bool is_repetition(const struct outline *outline, int index, const struct element *outer)
{
    const struct element *element = &outline->tree->elements[index], *next = element + 1;
    const char *words = words_of(element);
    if (is_control(element) || element_is(element, STATE_FOCUSED) ||
        (element->text[0] && !outline_reads_alike(words, element->text)))
        return false;
    if (outer && (outline_reads_alike(words, outer->name) ||
                  (has_role(element, "static") && strstr(outer->text, words))))
        return true;
    return has_role(element, "label") && index + 1 < outline->tree->count &&
           outline->items[index + 1].is_shown && is_control(next) &&
           outline_reads_alike(words, next->name);
}

/* A spreadsheet names its cells by their addresses. */
static bool is_empty_cell(const struct element *element)
{
    return has_role(element, "table cell") && element_is(element, STATE_TRANSIENT) &&
           element_is(element, STATE_EDITABLE) && !element->text[0];
}

/* `outer` is its nearest ancestor that says something. With none, it is a window or was asked for.
 */
static bool says_something(const struct outline *outline, int index, const struct element *outer)
{
    const struct element *element = &outline->tree->elements[index];
    if (!outer)
        return true;
    if (is_empty_cell(element))
        return element_is(element, STATE_FOCUSED);
    if (has_role(element, "scroll bar") || outline_reads_alike(words_of(element), ""))
        return is_control(element) && !has_role(element, "scroll bar");
    return !is_repetition(outline, index, outer);
}

/* What is in the topmost window comes first, and there what has contents, and then the earlier. */
static int importance_of(const struct element_tree *tree, int index, uint32_t top_window)
{
    const struct element *element = &tree->elements[index];
    bool is_on_top = element->window == top_window || has_role(element, "menu item");
    int rank = element->parent < 0 || element_is(element, STATE_FOCUSED)
                   ? 4
                   : 2 * is_on_top + (element->text[0] || element_is(element, STATE_EDITABLE));
    return (rank + 1) * (1 << ORDER_BITS) - index % (1 << ORDER_BITS);
}

/* One for each of a tree's elements. */
struct survey {
    struct outline_entry entry;
    bool is_told;
    int outer; /* its nearest ancestor that is told, or -1 */
};

static struct survey *survey_outline(const struct outline *outline)
{
    const struct element_tree *tree = outline->tree;
    struct survey *all = calloc((size_t)tree->count + 1, sizeof *all);
    uint32_t top_window = 0;
    for (int i = 0; i < tree->count; i++) {
        if (tree->elements[i].parent < 0 && outline->items[i].is_shown)
            top_window = tree->elements[i].window;
    }
    for (int i = 0; all && i < tree->count; i++) {
        const struct element *element = &tree->elements[i];
        int parent = element->parent;
        int outer = parent < 0 || all[parent].is_told ? parent : all[parent].outer;
        all[i] = (struct survey){
            {element, outline->items[i].place, 0, outer < 0 ? 0 : all[outer].entry.depth + 1,
             importance_of(tree, i, top_window)},
            outline->items[i].is_shown &&
                says_something(outline, i, outer < 0 ? NULL : &tree->elements[outer]),
            outer};
        if (outer >= 0 && outline->items[i].is_shown && has_role(element, "table cell") &&
            (is_empty_cell(element) || all[outer].entry.first_cell)) {
            struct outline_entry *table = &all[outer].entry;
            table->first_cell = table->first_cell ? table->first_cell : element;
            table->last_cell = element;
        }
    }
    return all;
}

int outline_write(const struct outline *outline, size_t max_bytes, struct bytes *out,
                  struct error *err)
{
    struct survey *all = survey_outline(outline);
    struct outline_entry *entries = calloc((size_t)outline->tree->count + 1, sizeof *entries);
    int count = 0;
    for (int i = 0; all && entries && i < outline->tree->count; i++) {
        if (all[i].is_told)
            entries[count++] = all[i].entry;
    }
    int status = all && entries ? outline_write_lines(entries, count, count ? "" : "No elements",
                                                      outline->tree, max_bytes, out, err)
                                : error_no_memory(err);
    free(entries);
    free(all);
    return status;
}

/* An outline, ready to be compared with another. */
struct side {
    const struct outline *outline;
    struct survey *all;
    struct survey **by_ref; /* those that are shown */
    size_t shown_count;
};

static int compare_refs(const void *a, const void *b)
{
    return strcmp((*(struct survey *const *)a)->entry.element->ref,
                  (*(struct survey *const *)b)->entry.element->ref);
}

static bool side_init(struct side *side, const struct outline *outline)
{
    int count = outline->tree->count;
    *side = (struct side){outline, survey_outline(outline),
                          calloc((size_t)count + 1, sizeof(struct survey *))};
    if (!side->all || !side->by_ref)
        return false;
    for (int i = 0; i < count; i++) {
        if (outline->items[i].is_shown)
            side->by_ref[side->shown_count++] = &side->all[i];
    }
    qsort(side->by_ref, side->shown_count, sizeof(struct survey *), compare_refs);
    return true;
}

static const struct survey *counterpart(const struct side *side, const struct survey *survey)
{
    struct survey **found =
        bsearch(&survey, side->by_ref, side->shown_count, sizeof(struct survey *), compare_refs);
    return found ? *found : NULL;
}

static bool differs(const struct outline_entry *was, const struct outline_entry *is)
{
    const struct element *a = was->element, *b = is->element;
    return strcmp(a->name, b->name) != 0 || strcmp(a->text, b->text) != 0 ||
           outline_told_states(a) != outline_told_states(b) ||
           (was->first_cell && is->first_cell &&
            strcmp(was->last_cell->ref, is->last_cell->ref) != 0);
}

/* What was inside one that has gone is not listed, and neither is a hung program's. */
static int list_gone(const struct side *before, const struct side *after,
                     struct outline_entry *entries)
{
    int count = 0;
    for (int i = 0; i < before->outline->tree->count; i++) {
        const struct survey *was = &before->all[i];
        if (!was->is_told || counterpart(after, was) ||
            (was->outer >= 0 && !counterpart(after, &before->all[was->outer])) ||
            !element_tree_is_complete(after->outline->tree, was->entry.element->window))
            continue;
        entries[count] = was->entry;
        entries[count].mark = '-';
        entries[count].importance = was->outer < 0 ? was->entry.importance : 1;
        entries[count++].depth = 0;
    }
    return count;
}

static bool has_only_moved(const struct survey *was, const struct survey *is)
{
    return was && is->is_told && !differs(&was->entry, &is->entry) &&
           !rect_equal(was->entry.place, is->entry.place);
}

static int list_news(const struct side *before, const struct side *after, bool lists_moves,
                     struct outline_entry *entries)
{
    int count = 0;
    for (int i = 0; i < after->outline->tree->count; i++) {
        struct survey *is = &after->all[i];
        const struct survey *was = counterpart(before, is);
        if (!after->outline->items[i].is_shown || !(is->is_told || (was && was->is_told)) ||
            (was && !differs(&was->entry, &is->entry) && !(lists_moves && has_only_moved(was, is))))
            continue;
        const struct outline_entry *outer = is->outer < 0 ? NULL : &after->all[is->outer].entry;
        is->entry.mark = was ? '~' : '+';
        is->entry.depth = !was && outer && outer->mark == '+' ? outer->depth + 1 : 0;
        entries[count++] = is->entry;
    }
    return count;
}

int outline_write_changes(const struct outline *before, const struct outline *after,
                          size_t max_bytes, struct bytes *out, struct error *err)
{
    struct side was = {0}, is = {0};
    struct outline_entry *entries =
        calloc((size_t)before->tree->count + (size_t)after->tree->count + 1, sizeof *entries);
    int status;
    if (entries && side_init(&was, before) && side_init(&is, after)) {
        int moves = 0;
        for (int i = 0; i < after->tree->count; i++)
            moves += has_only_moved(counterpart(&was, &is.all[i]), &is.all[i]);
        int count = list_gone(&was, &is, entries);
        count += list_news(&was, &is, moves <= MOVES_LISTED_MAX, entries + count);
        char remark[64] = "";
        if (moves > MOVES_LISTED_MAX)
            snprintf(remark, sizeof remark, "%d have moved, and keep their refs", moves);
        else if (!count)
            snprintf(remark, sizeof remark, "No element has changed");
        status = outline_write_lines(entries, count, remark, after->tree, max_bytes, out, err);
    } else {
        status = error_no_memory(err);
    }
    free(entries);
    free(was.all);
    free(was.by_ref);
    free(is.all);
    free(is.by_ref);
    return status;
}
