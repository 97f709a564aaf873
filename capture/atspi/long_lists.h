/* Finds the visible children of a table or a list that has too many to ask for all. */
#pragma once

#include "capture/atspi/application.h"

#define LONG_LIST_MIN_CHILDREN 400

/* These ask for what they need, as facts_need does, and return whether `children` is ready. The
 * first is for a spreadsheet, which claims billions of cells. */
bool sheet_need_cells(struct application *application, struct node *table);
bool long_list_need_children(struct application *application, struct node *list);
