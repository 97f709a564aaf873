/* Whether a browser's page has come from its process. A walk calls these for any node of any
 * program, and they set `lacks_page` if a page that is in sight has not. */
#pragma once

#include "capture/atspi/viewport.h"

/* Before a node is entered. It asks for what it needs, as facts_need does, and returns false for a
 * page that is not whole yet. */
bool web_page_need(struct application *application, struct node *page, const struct viewport *in);

/* After a node's children have been asked for. */
void web_page_check_frame(struct application *application, const struct node *frame,
                          struct rect visible);

/* After the walk. */
void web_page_check_shown(struct application *application);
