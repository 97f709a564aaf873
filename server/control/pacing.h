/* Decides when a person's events are performed. A link delays each by another amount, and programs
 * read the timing of a mouse: so buttons keep their own, while keys go as soon as their turn comes.
 * A delay drains whenever the buttons rest. */
#pragma once

#include "base/clock.h"

enum pacing_role {
    PACING_OTHER,
    PACING_MOVE,
    PACING_PRESS, /* of a button */
    PACING_RELEASE,
};

struct paced_event {
    enum pacing_role role;
    bool is_dragging;   /* a button was down before it */
    int64_t client_us;  /* when it happened, by the client's clock */
    int64_t arrived_us; /* the rest are by ours */
    int64_t earliest_us;
    int64_t played_us;
};

/* Zero it, and call pacing_synchronize. */
struct pacing {
    int64_t client_us;  /* of the last event to arrive */
    int64_t arrived_us; /* likewise */
    int64_t offset_us;  /* from the client's clock to ours, by the quickest arrival */
    int64_t jitter_us;  /* the greatest lateness of the last seconds */
    struct paced_event last, last_button, last_press; /* that were played */
    int64_t done_us, press_done_us;
};

/* Takes the present for the time from which the next event counts. */
void pacing_synchronize(struct pacing *pacing, int64_t now_us);

/* Sets the times of an event that happened `gap_us` after the one before. Returns by how much the
 * link has delayed it more than the quickest. */
int64_t pacing_arrive(struct pacing *pacing, struct paced_event *event, int64_t gap_us,
                      int64_t now_us);

/* When to play the event that is next in order. */
int64_t pacing_due_us(const struct pacing *pacing, const struct paced_event *event);

/* Notes that it is being played. Returns false for the second press of a double click that is too
 * late to count as one. */
bool pacing_play(struct pacing *pacing, const struct paced_event *event);

/* Notes that the display has taken all that was played. */
void pacing_finish(struct pacing *pacing, int64_t now_us);
