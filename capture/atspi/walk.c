#include "capture/atspi/walk.h"

#include <stdlib.h>

#include "capture/atspi/calls.h"
#include "capture/atspi/doubts.h"
#include "capture/atspi/long_lists.h"
#include "capture/atspi/names.h"
#include "capture/atspi/viewport.h"
#include "capture/atspi/web_page.h"

#define DEPTH_MAX 256
#define SHOWN_MAX 20000
#define OUTER_CHILDREN 2
#define OUTER_DEPTH_MAX 6

struct walk {
    struct application *application;
    const struct screen_report *screen;
};

/* What a node inherits from its ancestors. */
struct surroundings {
    struct viewport viewport;
    int parent_index; /* of the nearest that is shown */
    int depth, depth_in_page;
    bool is_outer;  /* it is among the first or the last of its siblings */
    bool has_moved; /* it, or a sibling of it or of an ancestor */
    bool is_cell;
};

static bool need_children(struct application *application, struct node *node, bool is_sheet)
{
    if (is_sheet)
        return sheet_need_cells(application, node);
    if (role_has(node->role, TRAIT_LEAF) ||
        (node->role == ATSPI_LABEL && !application_is_browser(application)))
        return false;
    /* For a point, these would name some descendant and not a child. */
    if (!application_is_browser(application) && application->toolkit != TOOLKIT_GTK4 &&
        (role_has(node->role, TRAIT_MAY_BE_LONG) || node_is(node, STATE_MANAGES_DESCENDANTS))) {
        if (!facts_need_fresh(application, node, FACT_CHILD_COUNT))
            return false;
        if (node->child_count > LONG_LIST_MIN_CHILDREN)
            return long_list_need_children(application, node);
    }
    return facts_need(application, node, FACT_CHILDREN);
}

static void visit(const struct walk *walk, struct node *node, struct surroundings at);

static void visit_children(const struct walk *walk, struct node *node, struct surroundings at)
{
    struct application *application = walk->application;
    const struct node *parent = at.viewport.parent;
    at.is_cell = node->role == ATSPI_TABLE && parent && parent->role == ATSPI_DOCUMENT_SPREADSHEET;
    if (!need_children(application, node, at.is_cell))
        return;
    /* What has scrolled has taken its siblings along, though their pixels may be the same. */
    for (int i = 0; i < node->children.count; i++) {
        const struct node *child = node->children.items[i];
        at.has_moved |= child && child->moved_round == application->round;
    }
    at.viewport.parent = node;
    at.depth++;
    at.depth_in_page += at.depth_in_page || node->role == ATSPI_DOCUMENT_WEB;
    for (int i = 0; i < node->children.count; i++) {
        at.is_outer = i < OUTER_CHILDREN || i >= node->children.count - OUTER_CHILDREN;
        if (node->children.items[i])
            visit(walk, node->children.items[i], at);
    }
}

/* Returns whether the cell has an object to ask. */
static bool need_cell(struct application *application, struct node *cell, const struct node *table)
{
    unsigned wanted = FACTS_OF_PLACE | FACT_TEXT;
    if ((cell->stale | ~cell->known) & wanted)
        node_doubt(cell, FACT_CELL, application->round);
    if (fact_claim(application, cell, FACT_CELL))
        call_cell(application, table, cell);
    if (cell->asked & FACT_CELL)
        return false;
    facts_need(application, cell, wanted);
    return true;
}

static bool add_shown(const struct walk *walk, struct node *node, struct rect place,
                      struct surroundings *at)
{
    struct application *application = walk->application;
    int count;
    struct shown_node *list = shown_nodes(application, &count);
    if (at->parent_index >= 0)
        list[at->parent_index].is_leaf = false;
    struct shown_node shown = {node, at->parent_index,     place, at->viewport.window,
                               true, at->depth_in_page > 0};
    at->parent_index = count;
    application->is_cut_short |=
        count == SHOWN_MAX ||
        bytes_append(&application->shown, &shown, sizeof shown, &(struct error){0}) < 0;
    return !application->is_cut_short;
}

/* Nothing has kept a node up to date while the walks did not come by. */
static void doubt_if_away(const struct application *application, struct node *node,
                          uint64_t *last_round, unsigned facts)
{
    if (*last_round != application->round && *last_round != application->finished_round)
        node_doubt(node, facts, application->round);
    *last_round = application->round;
}

/* A page's bar or dialog may stay in sight while its parent is scrolled away. To look into all such
 * parents would read the whole page, so only those are tried that are near its start or its end. */
static bool may_hold_fixed_child(struct application *application, struct node *node,
                                 const struct surroundings *at)
{
    return at->is_outer && at->depth_in_page > 0 && at->depth_in_page <= OUTER_DEPTH_MAX &&
           node_is_offscreen(node) && facts_need(application, node, FACT_ROLE) &&
           role_has(node->role, TRAIT_REGION);
}

/* A widget is laid out after the event that it is shown, and a tab gets no event at all. Nor need
 * its pixels stand out, in a tile where something else has changed too. So one that is out of sight
 * is asked again whenever the area in which it could appear is damaged. That would be too much for
 * closed menus, which come with a window, and for what a page or a sheet has scrolled away. */
static bool may_have_appeared(const struct application *application, const struct node *node,
                              const struct surroundings *at, struct rect area, struct rect visible)
{
    const struct node *parent = at->viewport.parent;
    bool is_unplaced = visible.width == 1 && visible.height == 1; /* as GTK 3 has it at first */
    return (rect_is_empty(visible) || is_unplaced) && parent && !at->is_cell &&
           (node_is(node, STATE_SHOWING) ||
            (!at->depth_in_page && !role_has(parent->role, TRAIT_OPENS))) &&
           doubts_is_damaged(application, area);
}

static void visit(const struct walk *walk, struct node *node, struct surroundings at)
{
    struct application *application = walk->application;
    if (node->visited_walk == application->walk || at.depth > DEPTH_MAX)
        return;
    node->visited_walk = application->walk;
    doubt_if_away(application, node, &node->listed_round,
                  FACTS_OF_PLACE | FACT_IS_HIT | (at.is_cell ? FACT_TEXT : 0));
    if (at.has_moved)
        node_doubt(node, FACTS_OF_PLACE | FACT_SAMPLES, application->round);
    /* GTK 4 lists few hidden widgets but nests deeply, and a busy one draws between round trips. */
    if (application->toolkit == TOOLKIT_GTK4 && !(node->known & FACT_CHILDREN))
        facts_need(application, node, FACTS_OF_PLACE | FACT_ROLE | FACT_NAME | FACT_CHILDREN);
    if (at.is_cell && !need_cell(application, node, at.viewport.parent))
        return;
    if (!web_page_need(application, node, &at.viewport))
        return;
    struct rect area = at.viewport.clip, visible = {0};
    bool is_entered = viewport_enter(&at.viewport, application, walk->screen, node, &visible);
    if (may_have_appeared(application, node, &at, area, visible)) {
        node_doubt(node, FACTS_OF_PLACE, application->round);
        facts_need(application, node, node->known & FACTS_OF_PLACE);
    }
    if (!is_entered && !viewport_may_show_children(&at.viewport, application, node) &&
        !may_hold_fixed_child(application, node, &at))
        return;
    /* Damage is checked only for nodes with a visible part, so another passes its doubts on. */
    if (at.depth_in_page && rect_is_empty(visible) &&
        node_fresh_facts(node, application->round) & FACT_STATES)
        doubt_thoroughly(application, node);
    doubt_if_away(application, node, &node->shown_round, FACTS_THAT_CHANGE);
    if ((!rect_is_empty(visible) && !add_shown(walk, node, visible, &at)) || at.is_cell)
        return;
    if (!rect_is_empty(visible))
        names_need(application, node);
    visit_children(walk, node, at);
    web_page_check_frame(application, node, visible);
}

static void visit_window(const struct walk *walk, const struct placement *placement)
{
    visit(walk, placement->node,
          (struct surroundings){
              .viewport = viewport_of_window(walk->screen, placement),
              .parent_index = -1,
              .has_moved = placement->node->moved_round == walk->application->round,
          });
}

/* Fills `tops` with the top-level objects that are shown. Returns false if it has had to ask. */
static bool need_tops(struct application *application, struct node_list *tops)
{
    const struct node_list *all = &application->root->children;
    bool is_ready = true;
    tops->count = 0;
    for (int i = 0; i < all->count; i++) {
        struct node *node = all->items[i];
        if (node && !facts_need_fresh(application, node, FACT_STATES))
            is_ready = false;
        if (node && node_is(node, STATE_SHOWING) && !node_is(node, STATE_ICONIFIED)) {
            is_ready &= facts_need_fresh(application, node, FACT_BOX | FACT_NAME);
            tops->items[tops->count++] = node;
        }
    }
    return is_ready;
}

static int by_stacking(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t)((const struct placement *)a)->window;
    uintptr_t second = (uintptr_t)((const struct placement *)b)->window;
    return (first > second) - (first < second);
}

void walk_application(struct application *application, const struct screen_report *screen)
{
    application->walk++;
    application->shown.size = 0;
    application->is_cut_short = application->lacks_page = false;
    if (!facts_need_fresh(application, application->root, FACT_CHILDREN))
        return;
    int count = application->root->children.count;
    struct node_list tops = {0};
    struct placement *placements = calloc((size_t)count + 1, sizeof *placements);
    if (!placements || !node_list_reset(&tops, count)) {
        application->is_cut_short = true;
    } else if (need_tops(application, &tops)) {
        count = placements_match(application, screen, tops, placements);
        qsort(placements, (size_t)count, sizeof *placements, by_stacking);
        for (int i = 0; i < count; i++)
            visit_window(&(struct walk){application, screen}, &placements[i]);
    }
    web_page_check_shown(application);
    free(tops.items);
    free(placements);
}
