/* Writes chosen elements as text, within a number of bytes. For outline.c. */
#pragma once

#include "server/mcp/outline.h"

struct outline_entry {
    const struct element *element;
    struct rect place;
    char mark; /* '+', '-', '~' or 0 */
    int depth;
    int importance; /* the least important are left out first */
    /* Of a table whose empty cells are left out; else NULL. */
    const struct element *first_cell, *last_cell;
};

/* Whether they are equal, but for white space at the ends. */
bool outline_reads_alike(const char *one, const char *other);

/* The states that the text shows. */
uint64_t outline_told_states(const struct element *element);

/* Appends the entries, `remark` (which may be empty) and the tree's notes. */
int outline_write_lines(const struct outline_entry *entries, int count, const char *remark,
                        const struct element_tree *tree, size_t max_bytes, struct bytes *out,
                        struct error *err);
