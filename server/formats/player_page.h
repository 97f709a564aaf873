/* Wraps a compressed stream in a page that plays it by itself: the player, and then the stream in
 * base64. What has been written of it so far is a page too. */
#pragma once

#include "base/bytes.h"

/* What a server must allow it. The page holds itself to the same. */
#define PLAYER_PAGE_POLICY                                                                         \
    "default-src 'none'; script-src 'unsafe-inline' blob:; worker-src blob:; "                     \
    "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"

/* A zeroed struct stands at the start of a page. */
struct player_page {
    size_t element_groups; /* of base64, in the open element */
    uint8_t group[3];
    size_t group_bytes;
};

/* Each appends to `out`. Call them in this order, and the second as often as needed. */
int player_page_begin(struct bytes *out, struct error *err);
int player_page_add(struct player_page *page, const uint8_t *packed, size_t size, struct bytes *out,
                    struct error *err);
int player_page_end(struct player_page *page, struct bytes *out, struct error *err);

/* Base64 takes three bytes at a time, so one or two may wait for more. This gives the digits that
 * stand for them meanwhile, and their count. Whatever is appended next takes their place. */
size_t player_page_pending(const struct player_page *page, uint8_t digits[4]);
