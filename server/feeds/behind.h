/* Finds a way forward for the clients of a feed that are behind.
 *
 * Each gets the smaller of what it missed and a catch-up. A client keeps its packet for as long as
 * it reads it, so a crowd of slow ones would hold a picture each. While memory is short they share
 * one key picture instead, which is renewed when one of them has had it. */
#pragma once

#include "server/feeds/feed.h"

int serve_behind(struct feed *feed, struct error *err);

/* Now and then. If memory is short, it frees what only saves work. */
void trim_memory(struct feed *feed);
