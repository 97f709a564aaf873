/* Compares the words that a person types with those on the screen. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* From the best to the worst. */
enum likeness {
    LIKE_SPELT_ALIKE,
    /* but for case, spacing, the forms of accents, quotes and dashes, and a last ... or : */
    LIKE_READ_ALIKE,
    LIKE_WORDS, /* what was typed is some of its words */
    LIKE_PART,  /* or any part of it */
    LIKE_NOT,
};

/* Both are UTF-8. */
enum likeness text_likeness(const char *typed, const char *shown);

/* Letter for letter, whether accents are composed or not. */
bool text_is_part_of(const char *typed, const char *shown);

/* For finding what a misspelt text was meant to be: the smaller, the nearer. */
int text_distance(const char *typed, const char *shown);

/* Whether a role, as people type it, is that one of AT-SPI's. */
bool role_matches(const char *typed, const char *role);

/* Adds outside text to a message, in quotes, on one line, and cut short between two characters. */
void text_append_quoted(char *text, size_t capacity, const char *quoted);
