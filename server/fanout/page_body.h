/* Gives a compressed clip as a page that plays it, a piece at a time. */
#pragma once

#include "server/fanout/reply_body.h"

/* Borrows `packed`. NULL if memory runs out. */
struct reply_body *page_body_new(struct reply_body *packed);
