/* Small helpers for the text that people type. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define SPELLED(number) #number
/* A numeric constant as a string literal. */
#define TEXT_OF(constant) SPELLED(constant)

/* Part of a string, with no terminator of its own. */
struct span {
    const char *start;
    size_t length;
};

struct span span_of(const char *text);

/* All of `text` but the white space around it. */
struct span span_trimmed(const char *text);

/* Ignores case. */
bool span_is(struct span span, const char *word);

/* If the span starts with `prefix`, in any case, steps past it and returns true. */
bool span_skip(struct span *span, const char *prefix);

#define TYPO_MAX_LENGTH 32

/* How many letters are missing, extra, wrong or swapped with the next, ignoring case. `typed` has
 * at most TYPO_MAX_LENGTH. */
int span_count_typos(struct span typed, struct span meant);

/* Adds to the end of a string, as far as it fits. */
void text_append(char *text, size_t capacity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

struct phrase {
    char text[256];
};

/* "a, b or c", of a list that ends with NULL. */
struct phrase text_of_choices(const char *const *choices);
