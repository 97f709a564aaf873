/* Decides what to ask a program again: after its events, and after changes of its pixels. */
#pragma once

#include "capture/atspi/application.h"

/* Asks the bus for the program's events, which then mark their nodes. */
void doubts_follow_events(struct application *application);
/* Has programs send those events. It is once for each bus. */
void doubts_register_events(sd_bus *bus);

/* Adds the screen's damage to the program's, and notices whether its windows have changed. */
void doubts_take_screen(struct application *application, const struct screen_report *screen);

/* Begins a round. It doubts what events have told of, and what lies under the damage. */
void doubts_begin_round(struct application *application, const struct screen_report *screen);

/* Doubts all about the node, and whether its hidden children still are. */
void doubt_thoroughly(const struct application *application, struct node *node);

/* Whether the place is under damage that is still to be checked. */
bool doubts_is_damaged(const struct application *application, struct rect place);

/* Call it once those are answered. It takes the damage off where a change has been found, and
 * doubts all that could have caused the rest. Returns whether some of that is in a web page. */
bool doubts_widen(struct application *application, const struct screen_report *screen);
