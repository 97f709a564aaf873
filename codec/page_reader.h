/* Takes the recording out of an HTML page that holds one, in any pieces. Any other file passes
 * through. "Pages" in docs/format.md has the layout. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define PAGE_ELEMENT_START "<script type=\"application/x-tilecast\">"
#define PAGE_ELEMENT_END "</script>"

/* A zeroed struct stands at the start of a file. */
struct page_reader {
    enum {
        PAGE_AT_START,
        PAGE_NONE, /* the file is no page */
        PAGE_BEFORE_ELEMENTS,
        PAGE_IN_BASE64,
        PAGE_AFTER_BASE64,
        PAGE_AFTER_ELEMENT,
        PAGE_IN_OTHER_FILE,
    } place;
    size_t matched_bytes; /* of the tag that is looked for */
    unsigned bits, bit_count;
};

/* Replaces the next bytes of the file with those of the recording, and returns how many those are.
 */
size_t page_reader_convert(struct page_reader *reader, uint8_t *data, size_t size);

/* These two are for the end of the file. FAULT_CORRUPT for a page with no recording, or with
 * another kind of file after it. */
int page_reader_check(const struct page_reader *reader, struct error *err);
bool page_reader_is_cut(const struct page_reader *reader);
