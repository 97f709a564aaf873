#include "capture/atspi/viewport.h"

#include <math.h>
#include <string.h>

#include "capture/atspi/calls.h"

#define POPOVER_MARGINS_PIXELS 24
#define STACK_PAGES_MAX 64

static void enter_window(struct viewport *viewport, const struct screen_report *screen,
                         const struct window *window)
{
    struct rect bounds = {0, 0, screen->damage.width, screen->damage.height};
    viewport->window = window->id;
    viewport->clip = rect_intersect(window->place, bounds);
}

struct viewport viewport_of_window(const struct screen_report *screen,
                                   const struct placement *placement)
{
    struct viewport viewport = {*placement};
    if (placement->window)
        enter_window(&viewport, screen, placement->window);
    if (!screen->has_places)
        viewport.clip = placement->node->box;
    return viewport;
}

/* GTK 4.8 calls only its windows showing. GTK 3 takes a viewport for hidden once it has been
 * scrolled by its own height. */
static bool is_showing(struct application *application, struct node *node,
                       const struct node *parent)
{
    if (!node_is_offscreen(node))
        return node_is(node, STATE_SHOWING);
    if (application->toolkit == TOOLKIT_GTK3 && parent && parent->role == ATSPI_SCROLL_PANE)
        return facts_need(application, node, FACT_ROLE) && node->role == ATSPI_VIEWPORT;
    return application->toolkit == TOOLKIT_GTK4;
}

/* LibreOffice's own widgets may count from the window's corner, though GTK's menu bar has pushed
 * them down. GTK's widgets among them do not. At each border, a child is as large as its parent. */
static void follow_shift(struct viewport *viewport, const struct node *node)
{
    bool is_shifted = viewport->shift_x || viewport->shift_y;
    struct rect outer = viewport->parent->box, inner = node->box;
    if ((node->role == ATSPI_ROOT_PANE || (node->role == ATSPI_PANEL && is_shifted)) &&
        outer.width == inner.width && outer.height == inner.height) {
        viewport->shift_x += outer.x - inner.x;
        viewport->shift_y += outer.y - inner.y;
    }
}

static struct rect place_of(const struct viewport *viewport, const struct node *node)
{
    return placement_map(&viewport->placement,
                         rect_moved(node->box, viewport->shift_x, viewport->shift_y));
}

/* At a scale, Chromium gives the boxes of a page in the screen's pixels, and its own in others. */
static void follow_page(struct viewport *viewport, const struct node *node)
{
    struct rect inner = {node->box.x + ROUNDING_PIXELS, node->box.y + ROUNDING_PIXELS,
                         node->box.width - 2 * ROUNDING_PIXELS,
                         node->box.height - 2 * ROUNDING_PIXELS};
    if (node->role == ATSPI_DOCUMENT_WEB && rect_contains(viewport->parent_place, inner))
        viewport->placement = (struct placement){.scale = 1};
}

/* GTK 4.8 puts a popover at the corner of its owner. Only its size tells which popup it is. */
static void follow_popover(struct viewport *viewport, struct application *application,
                           const struct screen_report *screen, struct node *node)
{
    struct rect place = place_of(viewport, node);
    double scale = viewport->placement.scale;
    const struct window *popup = popup_of_size(screen, application->pid, place, viewport->window,
                                               (int)(POPOVER_MARGINS_PIXELS * scale));
    if (!popup)
        return;
    int spare_width = popup->place.width - place.width;
    int spare_height = popup->place.height - place.height;
    if ((spare_width || spare_height) && node->role != ATSPI_MENU &&
        !(facts_need(application, node, FACT_NAME) && node->name && strstr(node->name, "Popover")))
        return;
    enter_window(viewport, screen, popup);
    viewport->shift_x += (int)lround((popup->place.x + spare_width / 2.0 - place.x) / scale);
    viewport->shift_y += (int)lround((popup->place.y + spare_height / 2.0 - place.y) / scale);
}

/* A menu is its owner's child, but lies in a window of its own. */
static void follow_popup(struct viewport *viewport, const struct application *application,
                         const struct screen_report *screen, const struct node *node)
{
    struct rect place = place_of(viewport, node);
    uint32_t outer = viewport->parent->role;
    bool may_be_in_popup =
        node->role == ATSPI_MENU || node->role == ATSPI_POPUP_MENU || outer == ATSPI_MENU ||
        (role_has(outer, TRAIT_OPENS) && !rect_contains(viewport->parent_place, place));
    if (!may_be_in_popup || outer == ATSPI_MENU_BAR)
        return;
    const struct window *popup = popup_holding(screen, application->pid, place);
    if (popup)
        enter_window(viewport, screen, popup);
    else if (!screen->has_places)
        viewport->clip = place;
}

static bool lies_on(const struct node *one, const struct node *other)
{
    struct rect both = rect_intersect(one->box, other->box);
    return one != other && !rect_is_empty(both) &&
           2.0 * both.width * both.height > (double)one->box.width * one->box.height;
}

/* GTK 4.8 lists each page of a stack where it was last drawn. Only the top one takes a click. */
static bool is_hidden_page(struct application *application, struct node *node,
                           const struct node *parent)
{
    bool is_hidden = false;
    for (int i = 0; i < parent->children.count && parent->children.count <= STACK_PAGES_MAX; i++) {
        struct node *other = parent->children.items[i];
        if (!other || !lies_on(node, other) || !facts_need(application, node, FACT_IS_HIT) ||
            node->is_hit)
            continue;
        if (node_fresh_facts(node, application->round) & FACT_IS_HIT)
            node_doubt(other, FACT_IS_HIT, application->round);
        if (facts_need(application, other, FACT_IS_HIT) && other->is_hit) {
            is_hidden = true;
        } else if (!(other->asked & FACT_IS_HIT)) {
            node_doubt(node, FACT_IS_HIT, application->round);
            facts_need(application, node, FACT_IS_HIT);
        }
    }
    return is_hidden;
}

static bool has_scrolled_child(const struct node *node)
{
    for (int i = 0; i < node->children.count; i++) {
        const struct node *child = node->children.items[i];
        if (child && node_is_offscreen(child))
            return true;
    }
    return false;
}

/* In a web page a child may reach out of its parent, unless that scrolls. */
static bool clips(const struct application *application, const struct node *node)
{
    if (application_is_browser(application))
        return node->role == ATSPI_DOCUMENT_WEB ||
               (!rect_is_empty(node->box) && has_scrolled_child(node));
    return node->role != ATSPI_PAGE_TAB && !role_has(node->role, TRAIT_OPENS);
}

/* Returns false if it turns out to be hidden. */
static bool correct(struct viewport *viewport, struct application *application,
                    const struct screen_report *screen, struct node *node)
{
    uint32_t window = viewport->window;
    if (application->toolkit == TOOLKIT_GTK3)
        follow_shift(viewport, node);
    if (application->toolkit == TOOLKIT_CHROMIUM)
        follow_page(viewport, node);
    if (application->toolkit == TOOLKIT_GTK4 && screen->has_places)
        follow_popover(viewport, application, screen, node);
    else
        follow_popup(viewport, application, screen, node);
    return application->toolkit != TOOLKIT_GTK4 || node_is(node, STATE_SHOWING) ||
           viewport->window != window || !is_hidden_page(application, node, viewport->parent);
}

bool viewport_enter(struct viewport *viewport, struct application *application,
                    const struct screen_report *screen, struct node *node, struct rect *visible)
{
    if (!facts_need(application, node, FACT_STATES) ||
        !is_showing(application, node, viewport->parent) ||
        !facts_need(application, node, FACT_BOX | FACT_ROLE))
        return false;
    /* One with no box, such as a notebook's page with no tab, may still hold others. */
    bool has_box = node->box.width >= 0;
    if (has_box && viewport->parent && !correct(viewport, application, screen, node))
        return false;
    viewport->parent_place = place_of(viewport, node);
    *visible = rect_intersect(viewport->parent_place, viewport->clip);
    /* A browser knows better if it shows one that is fixed outside a parent that scrolls. */
    if (has_box && rect_is_empty(*visible) && !rect_is_empty(viewport->page)) {
        viewport->clip = viewport->page;
        *visible = rect_intersect(viewport->parent_place, viewport->clip);
    }
    if (node->role == ATSPI_DOCUMENT_WEB && application_is_browser(application))
        viewport->page = *visible;
    if (!has_box || !clips(application, node))
        return true;
    viewport->clip = *visible;
    return !rect_is_empty(*visible);
}

/* Firefox calls an element showing only if a click could hit a box of its own. A container may have
 * none, as with `display: contents` or floats. Its box is then that of its children, or none. */
bool viewport_may_show_children(const struct viewport *viewport, struct application *application,
                                struct node *node)
{
    if (application->toolkit != TOOLKIT_GECKO || rect_is_empty(viewport->page) ||
        !node_is_offscreen(node) || !facts_need(application, node, FACT_BOX))
        return false;
    struct rect on_page = rect_intersect(place_of(viewport, node), viewport->page);
    return (rect_is_empty(node->box) || !rect_is_empty(on_page)) &&
           facts_need(application, node, FACT_ROLE) && node->role != ATSPI_INTERNAL_FRAME;
}
