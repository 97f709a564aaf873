#pragma once

#include "capture/atspi/application.h"

/* Makes a tree of what has been read of a list of programs, with notes on what is missing. If that
 * equals *tree, which may be NULL, it keeps that one; else it replaces it. */
int tree_rebuild(struct element_tree **tree, const struct application *applications,
                 const struct screen_report *screen, bool has_registry, struct error *err);
