/* The JSON results that the routes and the commands share. The caller owns each one; NULL means
 * that memory ran out. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/error.h"
#include "lib/baseline.h"

/* For json_dumps: one line, and fractions without the noise of their last binary digits. */
#define REPORT_DUMP_FLAGS (JSON_COMPACT | JSON_REAL_PRECISION(12))

/* pixels, red, green, blue, luma, hsv {counts, normalized, quantized}, segments, blank */
json_t *report_histogram(const struct histogram *histogram);

/* changed_pixels, fraction (of `picture`), max_delta, box (null if no pixel changed), match */
json_t *report_diff(const struct diff_result *diff, const struct diff_options *options,
                    const struct pixels *picture);

/* x, y, width, height */
json_t *report_rect(struct rect rect);

/* Prints a result on a line of its own, at once. Takes `json`, which is NULL if memory ran out. */
int report_print(FILE *out, json_t *json, struct error *err);
