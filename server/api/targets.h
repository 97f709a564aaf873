/* The members of a target. Their table drives its reading, its schemas and the manual. */
#pragma once

#include "input/batch.h"
#include "server/api/field.h"

/* The query parameters of these names mean the same. */
#define NAME_MEANING "The element's whole name, in any case, with or without a last `...` or `:`."
#define ROLE_MEANING "The element's AT-SPI role, such as `push button`, `menu item` or `text`."
#define TEXT_MEANING "Whole words of the element's contents or value, in any case."
#define REF_MEANING "The element's `ref`."
#define INDEX_MEANING "Which of several best matches: 0 is the first, and -1 the last."
#define INDEX_MAX 1000000
#define MIN_SCORE_MEANING                                                                          \
    "How alike the pictures must be. 1 is equal pixels, and 0.9 allows for other font rendering."

extern const struct field target_fields[];

/* For the row of a field whose value is a target. */
#define STORED_TARGET(member)                                                                      \
    STORED_AS(TARGET, member), .members = target_fields, .example = "{\"name\": \"OK\"}"

/* Free its image on failure too. */
int target_from_json(struct target *out, const json_t *object, struct error *err);
