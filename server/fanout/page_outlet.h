/* Gives a compressed clip as a page that plays it, a piece at a time. */
#pragma once

#include "server/fanout/outlet.h"

/* Borrows `packed`. NULL if memory runs out. */
struct outlet *page_outlet_new(struct outlet *packed);
