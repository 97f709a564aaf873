/* The values of `ignore`, which a query and the flags spell alike. */
#pragma once

#include "lib/baseline.h"

/* Adds X,Y,W,H or "transparent". It returns like the parsers of values.h. */
int ignored_add(const char *name, const char *text, struct ignored *ignored, struct error *err);

/* For a use that has no baseline: FAULT_INVALID if "transparent" was given. */
int ignored_check_rects_only(const struct ignored *ignored, struct error *err);
