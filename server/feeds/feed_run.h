/* The life of one feed, whatever its kind. */
#pragma once

#include "server/feeds/feed.h"

/* A turn's work: its picture, its clients that are behind, its heartbeat and its figures. */
void feed_run(struct feed *feed);

/* Takes in a new client. The subscription has its caller, form and wishes. */
int feed_admit(struct feed *feed, struct subscription subscription, struct reply_body **out,
               struct error *err);

/* A heartbeat that says how it is now. NULL if memory runs out. */
struct packet *feed_heartbeat(struct feed *feed);

/* Tells the clients, if that is news or a heartbeat is due. */
void feed_announce(struct feed *feed, int status, const struct error *reason);

/* Ends its clients' streams, and lets go of all but its channel. A second call is harmless. */
void feed_end(struct feed *feed);

/* Tells its clients and its replay that the wall clock has been set. */
void feed_change_clock(struct feed *feed, int64_t old_offset_us);
