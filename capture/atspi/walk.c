#include "capture/atspi/walk.h"

#include <math.h>
#include <stdlib.h>

#include "capture/atspi/calls.h"
#include "capture/atspi/long_lists.h"
#include "capture/atspi/names.h"
#include "capture/atspi/placement.h"

#define DEPTH_MAX 256
#define SHOWN_MAX 20000

struct walk {
    struct application *application;
    const struct screen_report *screen;
    const struct placement *placement; /* of the top-level object */
};

/* What a node inherits from its ancestors. */
struct surroundings {
    const struct node *parent;
    int parent_index; /* of the nearest that is shown */
    int depth;
    uint32_t window;
    struct rect clip, parent_place;
    int shift_x, shift_y;
    bool has_moved; /* it, or a sibling of it or of an ancestor */
    bool is_in_page, is_cell;
};

/* GTK 4.8 calls only its windows showing, and lists no widget that is hidden. */
static bool is_showing(const struct application *application, const struct node *node)
{
    return node_is(node, application->toolkit == TOOLKIT_GTK4 ? STATE_VISIBLE : STATE_SHOWING);
}

/* GTK 3 takes a viewport for hidden once it has been scrolled by its own height. */
static bool is_scrolled_viewport(struct application *application, struct node *node,
                                 const struct node *parent)
{
    return application->toolkit == TOOLKIT_GTK3 && parent && parent->role == ATSPI_SCROLL_PANE &&
           node_is(node, STATE_VISIBLE) && facts_need(application, node, FACT_ROLE) &&
           node->role == ATSPI_VIEWPORT;
}

/* LibreOffice's own widgets count from the window's corner, though GTK's menu bar has pushed them
 * down. GTK's widgets among them do not. At each such border, a child is as large as its parent. */
static void follow_shift(const struct walk *walk, const struct node *node, struct surroundings *at)
{
    bool may_be_border = node->role == ATSPI_ROOT_PANE ||
                         (node->role == ATSPI_PANEL && (at->shift_x || at->shift_y));
    if (walk->application->toolkit != TOOLKIT_GTK3 || !may_be_border || !at->parent)
        return;
    struct rect outer = at->parent->box, inner = node->box;
    if (outer.width == inner.width && outer.height == inner.height) {
        at->shift_x += outer.x - inner.x;
        at->shift_y += outer.y - inner.y;
    }
}

static void enter_window(const struct walk *walk, const struct window *window,
                         struct surroundings *at)
{
    const struct tile_set *bounds = &walk->screen->damage;
    at->window = window->id;
    at->clip = rect_intersect(window->place, (struct rect){0, 0, bounds->width, bounds->height});
}

/* GTK 4.8 puts a popover at the corner of its owner. Only its size tells which popup it is. */
static void follow_popover(const struct walk *walk, struct rect *place, struct surroundings *at)
{
    const struct window *popup =
        popup_of_size(walk->screen, walk->application->pid, *place, at->window);
    if (!popup)
        return;
    enter_window(walk, popup, at);
    at->shift_x += (int)lround((popup->place.x - place->x) / walk->placement->scale);
    at->shift_y += (int)lround((popup->place.y - place->y) / walk->placement->scale);
    *place = popup->place;
}

/* A menu is its owner's child, but lies in a window of its own. */
static void follow_popup(const struct walk *walk, const struct node *node, struct rect *place,
                         struct surroundings *at)
{
    const struct node *parent = at->parent;
    if (!parent || parent->role == ATSPI_MENU_BAR)
        return;
    bool may_be_in_popup =
        node->role == ATSPI_MENU || node->role == ATSPI_POPUP_MENU || parent->role == ATSPI_MENU ||
        (role_has(parent->role, TRAIT_OPENS) && !rect_contains(at->parent_place, *place));
    if (!walk->screen->has_places) {
        at->clip = may_be_in_popup ? *place : at->clip;
    } else if (walk->application->toolkit == TOOLKIT_GTK4) {
        follow_popover(walk, place, at);
    } else if (may_be_in_popup) {
        const struct window *popup = popup_holding(walk->screen, walk->application->pid, *place);
        if (popup)
            enter_window(walk, popup, at);
    }
}

static bool has_hidden_child(const struct application *application, const struct node *node)
{
    for (int i = 0; i < node->children.count; i++) {
        const struct node *child = node->children.items[i];
        if (child && child->known & FACT_STATES && node_is(child, STATE_VISIBLE) &&
            !is_showing(application, child))
            return true;
    }
    return false;
}

/* In a web page a child may reach out of its parent, unless that scrolls. */
static bool clips(const struct application *application, const struct node *node)
{
    if (application_is_browser(application))
        return node->role == ATSPI_DOCUMENT_WEB ||
               (!rect_is_empty(node->box) && has_hidden_child(application, node));
    return node->role != ATSPI_PAGE_TAB && !role_has(node->role, TRAIT_OPENS);
}

static bool need_children(struct application *application, struct node *node, bool is_sheet)
{
    if (is_sheet)
        return sheet_need_cells(application, node);
    if (role_has(node->role, TRAIT_LEAF))
        return false;
    if (!application_is_browser(application) &&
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
    at.is_cell =
        node->role == ATSPI_TABLE && at.parent && at.parent->role == ATSPI_DOCUMENT_SPREADSHEET;
    if (!need_children(application, node, at.is_cell))
        return;
    /* What has scrolled has taken its siblings along, though their pixels may be the same. */
    for (int i = 0; i < node->children.count; i++) {
        const struct node *child = node->children.items[i];
        at.has_moved |= child && child->moved_round == application->round;
    }
    at.parent = node;
    at.depth++;
    at.is_in_page |= node->role == ATSPI_DOCUMENT_WEB;
    for (int i = 0; i < node->children.count; i++) {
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
    struct shown_node shown = {node, at->parent_index, place, at->window, true, at->is_in_page};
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

static void visit(const struct walk *walk, struct node *node, struct surroundings at)
{
    struct application *application = walk->application;
    if (node->visited_walk == application->walk || at.depth > DEPTH_MAX)
        return;
    node->visited_walk = application->walk;
    doubt_if_away(application, node, &node->listed_round,
                  FACTS_OF_PLACE | (at.is_cell ? FACT_TEXT : 0));
    if (at.has_moved)
        node_doubt(node, FACTS_OF_PLACE | FACT_SAMPLES, application->round);
    if ((at.is_cell && !need_cell(application, node, at.parent)) ||
        !facts_need(application, node, FACT_STATES) ||
        !(is_showing(application, node) || is_scrolled_viewport(application, node, at.parent)) ||
        !facts_need(application, node, FACT_BOX | FACT_ROLE))
        return;

    /* One with no box, such as a notebook's page with no tab, may still hold others. */
    bool has_box = node->box.width >= 0;
    follow_shift(walk, node, &at);
    struct rect place =
        placement_map(walk->placement, rect_moved(node->box, at.shift_x, at.shift_y));
    if (has_box)
        follow_popup(walk, node, &place, &at);
    struct rect visible = rect_intersect(place, at.clip);
    if (has_box && clips(application, node)) {
        if (rect_is_empty(visible))
            return;
        at.clip = visible;
    }
    doubt_if_away(application, node, &node->shown_round, FACTS_THAT_CHANGE);
    if (!rect_is_empty(visible) && !add_shown(walk, node, visible, &at))
        return;
    if (at.is_cell)
        return;
    if (!rect_is_empty(visible))
        names_need(application, node);
    at.parent_place = place;
    visit_children(walk, node, at);
}

static void visit_window(const struct walk *walk)
{
    const struct placement *placement = walk->placement;
    struct surroundings at = {
        .parent_index = -1,
        .has_moved = placement->node->moved_round == walk->application->round,
    };
    if (placement->window)
        enter_window(walk, placement->window, &at);
    if (!walk->screen->has_places)
        at.clip = placement->node->box;
    visit(walk, placement->node, at);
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
    application->is_cut_short = false;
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
            visit_window(&(struct walk){application, screen, &placements[i]});
    }
    free(tops.items);
    free(placements);
}
