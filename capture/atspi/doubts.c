#include "capture/atspi/doubts.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"

/* A focus ring or a caret may reach this far out of its element. */
#define OUTLINE_PIXELS 4
#define RECENT_US (30 * US_PER_S)
#define SPOT_CHECKS 12

static const struct {
    const char *signal, *event;
    unsigned facts;
} events[] = {
    {"StateChanged", "object:state-changed", FACTS_OF_PLACE},
    {"ChildrenChanged", "object:children-changed", FACTS_OF_CHILDREN | FACTS_OF_TEXT},
    {"PropertyChange", "object:property-change", FACTS_OF_NAME | FACTS_OF_TEXT | FACT_ROLE},
    {"TextChanged", "object:text-changed", FACTS_OF_TEXT},
    {"VisibleDataChanged", "object:visible-data-changed", FACTS_OF_CHILDREN | FACTS_OF_TEXT},
    {"ModelChanged", "object:model-changed", FACTS_OF_CHILDREN},
    {"RowInserted", "object:row-inserted", FACTS_OF_CHILDREN},
    {"RowDeleted", "object:row-deleted", FACTS_OF_CHILDREN},
    {"RowReordered", "object:row-reordered", FACTS_OF_CHILDREN},
};

static int on_event(sd_bus_message *signal, void *context, sd_bus_error *unused)
{
    (void)unused;
    struct application *application = context;
    struct node *node = nodes_find(&application->nodes, sd_bus_message_get_path(signal));
    for (size_t i = 0; node && i < COUNT_OF(events); i++) {
        if (strcmp(sd_bus_message_get_member(signal), events[i].signal) == 0) {
            node->dirty |= events[i].facts;
            application->has_dirty_nodes = true;
        }
    }
    return 0;
}

static int ignore(sd_bus_message *reply, void *context, sd_bus_error *unused)
{
    (void)reply, (void)context, (void)unused;
    return 1;
}

void doubts_follow_events(struct application *application)
{
    char match[384];
    snprintf(match, sizeof match, "type='signal',sender='%s',interface='" ATSPI "Event.Object'",
             application->bus_name);
    sd_bus_add_match_async(application->bus, &application->event_slot, match, on_event, ignore,
                           application);
}

void doubts_register_events(sd_bus *bus)
{
    for (size_t i = 0; i < COUNT_OF(events); i++)
        sd_bus_call_method_async(bus, NULL, ATSPI "Registry", "/org/a11y/atspi/registry",
                                 ATSPI "Registry", "RegisterEvent", ignore, NULL, "sass",
                                 events[i].event, 0, "");
}

static uint64_t digest_windows(const struct screen_report *screen, pid_t pid)
{
    uint64_t sum = 0;
    for (int i = 0; i < screen->window_count; i++) {
        const struct window *window = &screen->windows[i];
        const int64_t numbers[] = {window->id, window->place.x, window->place.y,
                                   window->place.width, window->place.height};
        uint64_t digest = 0;
        for (size_t n = 0; n < COUNT_OF(numbers); n++)
            digest = (digest + (uint64_t)numbers[n]) * UINT64_C(0x9e3779b97f4a7c15);
        sum += window->pid == pid ? digest : 0;
    }
    return sum;
}

static void add_tiles(struct tile_set *to, const struct tile_set *from)
{
    for (int i = 0; i < to->count && to->count == from->count; i++)
        to->marks[i] |= from->marks[i];
}

void doubts_take_screen(struct application *application, const struct screen_report *screen)
{
    const struct tile_set *news = &screen->damage;
    struct tile_set *damage = &application->damage;
    uint64_t digest = digest_windows(screen, application->pid);
    /* A late page comes with no event, and has been drawn already. */
    bool is_all_new = application->has_missed_damage || application->lacks_page;
    application->has_missed_damage = false;
    application->has_new_windows = digest != application->windows_digest;
    application->windows_digest = digest;
    if (damage->width != news->width || damage->height != news->height) {
        is_all_new = true;
        tile_set_resize(&application->recent_damage, news->width, news->height, &(struct error){0});
        tile_set_resize(damage, news->width, news->height, &(struct error){0});
    }
    if (is_all_new || (!screen->has_places && tile_set_any(news)))
        tile_set_fill(damage, true);
    add_tiles(damage, news);
    if (clock_now_us() > application->damaged_us + RECENT_US)
        tile_set_fill(&application->recent_damage, false);
}

/* With no places, all of the damage is set or none. */
static bool is_damaged(const struct tile_set *damage, struct rect place)
{
    place = rect_intersect(place, (struct rect){0, 0, damage->width, damage->height});
    return rect_is_empty(place) ? tile_set_any(damage) : tile_set_any_in(damage, place);
}

bool doubts_is_damaged(const struct application *application, struct rect place)
{
    return is_damaged(&application->damage, place);
}

static bool is_all_damaged(const struct tile_set *damage)
{
    return tile_set_marked(damage, damage->count) == damage->count;
}

static void take_dirt(struct node *node)
{
    node->stale |= node->dirty;
    node->dirty = 0;
}

static void doubt_windows(struct node *root, uint64_t round)
{
    node_doubt(root, FACT_CHILDREN, round);
    for (int i = 0; i < root->children.count; i++) {
        if (root->children.items[i])
            node_doubt(root->children.items[i], FACTS_OF_PLACE | FACT_NAME, round);
    }
}

void doubt_thoroughly(const struct application *application, struct node *node)
{
    /* A container that has no name gets one only with an event. */
    unsigned spared = node->children.count && !node->name ? FACTS_OF_NAME : 0;
    node_doubt(node, FACTS_THAT_CHANGE & ~spared, application->round);
    for (int i = 0; i < node->children.count; i++) {
        struct node *child = node->children.items[i];
        if (child && (child->shown_round != application->finished_round ||
                      !node_is(child, STATE_SHOWING) || rect_is_empty(child->box)))
            node_doubt(child, FACTS_OF_PLACE, application->round);
    }
}

static bool awaits_page(const struct shown_node *shown)
{
    return shown->is_leaf &&
           (shown->node->role == ATSPI_INTERNAL_FRAME || shown->node->role == ATSPI_DOCUMENT_WEB);
}

static bool is_recently_damaged(const struct application *application,
                                const struct shown_node *shown)
{
    return shown->is_in_page && shown->is_leaf &&
           is_damaged(&application->recent_damage, shown->place);
}

/* On a busy machine a page tells of its moves later still. A few boxes show whether it has. */
static void spot_check(const struct application *application)
{
    int count, candidates = 0;
    const struct shown_node *list = shown_nodes(application, &count);
    for (int i = 0; i < count; i++)
        candidates += is_recently_damaged(application, &list[i]);
    uint64_t stride = (uint64_t)candidates / SPOT_CHECKS + 1, turn = application->round;
    for (int i = 0; i < count && candidates; i++) {
        if (is_recently_damaged(application, &list[i]) && turn++ % stride == 0)
            node_doubt(list[i].node, FACT_BOX, application->round);
    }
}

static bool lacks_window(const struct application *application, const struct screen_report *screen)
{
    int count;
    const struct shown_node *list = shown_nodes(application, &count);
    for (int w = 0; w < screen->window_count; w++) {
        int i = 0;
        while (i < count && list[i].window != screen->windows[w].id)
            i++;
        if (i == count && screen->windows[w].pid == application->pid)
            return true;
    }
    return count == 0;
}

void doubts_begin_round(struct application *application, const struct screen_report *screen)
{
    uint64_t round = ++application->round;
    if (application->has_dirty_nodes)
        nodes_each(&application->nodes, take_dirt);
    application->has_dirty_nodes = false;
    /* A window may be drawn before its object is ready, and GTK 4 does not tell when it is. */
    if (application->has_new_windows || is_all_damaged(&application->damage) ||
        lacks_window(application, screen))
        doubt_windows(application->root, round);
    spot_check(application);
    int count;
    const struct shown_node *list = shown_nodes(application, &count);
    for (const struct shown_node *shown = list; shown < list + count; shown++) {
        if (awaits_page(shown)) /* its boxes come after its pixels, and with no event */
            doubt_thoroughly(application, shown->node);
        if (node_is(shown->node, STATE_FOCUSED)) /* Firefox does not tell who has lost the focus */
            node_doubt(shown->node, FACT_STATES, round);
        /* Firefox gives 0 until a page's values have come, and no event follows. */
        if (application->toolkit == TOOLKIT_GECKO && shown->node->has_value)
            node_doubt(shown->node, FACT_VALUE, round);
        if (!is_damaged(&application->damage, shown->place))
            continue;
        unsigned facts =
            FACT_BOX | FACT_SAMPLES | FACT_IS_HIT | (shown->node->text ? FACTS_OF_TEXT : 0);
        if (shown->is_leaf)
            facts |= FACT_STATES | FACT_NAME | FACTS_OF_TEXT;
        node_doubt(shown->node, facts, round);
    }
}

static bool accounts_for_damage(const struct shown_node *shown, uint64_t round)
{
    const struct node *node = shown->node;
    bool has_caret = node_is(node, STATE_FOCUSED) && node_is(node, STATE_EDITABLE);
    return shown->is_leaf && node->moved_round != round &&
           (node->changed_round == round || has_caret);
}

/* A page's button may unfold something right beside it, and no event tells of that. */
static bool may_have_been_pressed(const struct application *application,
                                  const struct shown_node *shown)
{
    return shown->is_in_page && shown->is_leaf && node_is(shown->node, STATE_FOCUSED) &&
           !node_is(shown->node, STATE_EDITABLE) && is_damaged(&application->damage, shown->place);
}

static void unmark(struct tile_set *damage, struct rect place)
{
    place = (struct rect){place.x - OUTLINE_PIXELS, place.y - OUTLINE_PIXELS,
                          place.width + 2 * OUTLINE_PIXELS, place.height + 2 * OUTLINE_PIXELS};
    for (int i = 0; i < damage->count; i++)
        damage->marks[i] &=
            rect_is_empty(rect_intersect(place, tile_rect(i, damage->width, damage->height)));
}

bool doubts_widen(struct application *application, const struct screen_report *screen)
{
    struct tile_set *damage = &application->damage;
    int count;
    const struct shown_node *list = shown_nodes(application, &count);
    /* GTK 4 does not tell when a widget comes into sight, so there may always be a second cause. */
    bool can_account = !is_all_damaged(damage) && application->toolkit != TOOLKIT_GTK4 &&
                       !application->has_new_windows;
    for (int i = 0; i < count && can_account; i++)
        can_account = !may_have_been_pressed(application, &list[i]);
    bool is_in_page = false, has_page_moved = false;
    for (int i = 0; i < count && can_account; i++) {
        if (accounts_for_damage(&list[i], application->round))
            unmark(damage, list[i].place);
    }
    for (int i = 0; i < count; i++) {
        bool is_of_page = list[i].is_in_page || list[i].node->role == ATSPI_DOCUMENT_WEB;
        is_in_page |= is_of_page && is_damaged(damage, list[i].place);
        has_page_moved |= is_of_page && list[i].node->moved_round == application->round;
    }
    if (is_in_page) {
        application->damaged_us = screen->changed_us;
        add_tiles(&application->recent_damage, damage);
    }
    if (has_page_moved)
        add_tiles(damage, &application->recent_damage);
    for (int i = 0; i < count; i++) {
        if (is_damaged(damage, list[i].place))
            doubt_thoroughly(application, list[i].node);
    }
    return is_in_page;
}
