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
