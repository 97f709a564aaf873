/* Calls to a program. None waits: an answer is stored in its node when it comes. */
#pragma once

#include "capture/atspi/application.h"

/* Asks for those of the facts that are unknown or stale. Returns whether all have a value, which
 * may be an old one. */
bool facts_need(struct application *application, struct node *node, unsigned facts);
/* The same, but returns whether they are up to date. */
bool facts_need_fresh(struct application *application, struct node *node, unsigned facts);

/* For a fact that the caller works out. Returns whether it is unknown or stale, and counts it as
 * known from then on. */
bool fact_claim(struct application *application, struct node *node, enum fact fact);

/* These store the child in `slot`, which must stay where it is until then. */
void call_child_at_index(struct application *application, struct node *parent, int index,
                         struct node **slot);
void call_child_at_point(struct application *application, struct node *parent, int x, int y,
                         struct node **slot);
/* It gets FACT_CELL. */
void call_cell(struct application *application, const struct node *table, struct node *cell);
/* The combo box gets FACT_CHOICE. */
void call_choice(struct application *application, const struct node *menu, struct node *box);

void call_for_pid(struct application *application);
/* Learns its toolkit, and connects to its own socket if it has one. */
void call_to_greet(struct application *application);
/* By way of the bus, so that the answer comes after all earlier events. It also makes Chromium
 * build its tree, which that does only for a client that asks for more than the basics. */
void call_to_sync(struct application *application);

/* Their answers will be dropped, and their facts are stale again. */
void calls_cancel(struct application *application);
