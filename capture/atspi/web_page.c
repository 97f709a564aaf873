#include "capture/atspi/web_page.h"

#include "capture/atspi/calls.h"

/* A smaller frame may be all border, and then its page never has a box. */
#define FRAME_MIN_PIXELS 16

static void note_missing_page(struct application *application, struct rect frame)
{
    application->lacks_page |= min_int(frame.width, frame.height) > FRAME_MIN_PIXELS;
}

static bool is_gecko_frame(const struct application *application, const struct node *node)
{
    return application->toolkit == TOOLKIT_GECKO && node && node->role == ATSPI_INTERNAL_FRAME;
}

/* Such a page may never get a box. */
static bool is_blank(struct application *application, struct node *page)
{
    return facts_need(application, page, FACT_TEXT | FACT_CHILDREN) && !page->text &&
           !page->children.count;
}

/* Firefox fetches a kind of fact from a page's process when it is first asked for that kind. Until
 * then it gives empty answers, and no event follows. A question for attributes takes every kind but
 * boxes, and the kinds come in order. So a page is whole once its box has come. Another client may
 * have asked for boxes earlier, so the page's font is awaited too, which comes with the text. */
bool web_page_need(struct application *application, struct node *page, const struct viewport *in)
{
    if (!is_gecko_frame(application, in->parent))
        return true;
    facts_need(application, page, FACT_PLACEHOLDER);
    if (page->lacks_font)
        node_doubt(page, FACT_LACKS_FONT, application->round);
    if (facts_need(application, page, FACT_BOX | FACT_LACKS_FONT) && !page->lacks_font &&
        (!rect_is_empty(page->box) || is_blank(application, page)))
        return true;
    note_missing_page(application, rect_intersect(in->parent_place, in->clip));
    return false;
}

void web_page_check_frame(struct application *application, const struct node *frame,
                          struct rect visible)
{
    if (is_gecko_frame(application, frame) && !frame->children.count)
        note_missing_page(application, visible);
}

static bool shows_no_document(const struct application *application)
{
    int count;
    const struct shown_node *list = shown_nodes(application, &count);
    for (int i = 0; i < count; i++) {
        if (list[i].node->role == ATSPI_DOCUMENT_WEB)
            return false;
    }
    return count > 0;
}

void web_page_check_shown(struct application *application)
{
    if (application->toolkit == TOOLKIT_CHROMIUM)
        application->lacks_page = shows_no_document(application);
}
