#include "server/control/pacing.h"

#define DOUBLE_CLICK_US (400 * US_PER_MS) /* the default of GTK and Qt */
#define CLICKS_APART_US (520 * US_PER_MS) /* past that of any toolkit */
#define SAFE_DOUBLE_CLICK_US (240 * US_PER_MS)
#define LONG_PRESS_US (600 * US_PER_MS) /* no longer pause after a button means anything more */
#define SETTLE_US (200 * US_PER_MS)     /* for a menu to open, or a drop to be accepted */

/* A double click survives this much jitter, so on a steady link no press is held back. */
#define HARMLESS_JITTER_US (80 * US_PER_MS)
#define JITTER_MAX_US (500 * US_PER_MS)
#define JITTER_DECAY 25   /* it falls by this part of the time that passes */
#define CLOCK_DRIFT 10000 /* the part by which the client's clock may run slow */

void pacing_synchronize(struct pacing *pacing, int64_t now_us)
{
    *pacing = (struct pacing){.client_us = pacing->client_us,
                              .arrived_us = now_us,
                              .offset_us = now_us - pacing->client_us,
                              .jitter_us = pacing->jitter_us};
}

int64_t pacing_arrive(struct pacing *pacing, struct paced_event *event, int64_t gap_us,
                      int64_t now_us)
{
    int64_t elapsed_us = now_us - pacing->arrived_us;
    event->client_us = pacing->client_us = earlier_us(pacing->client_us + gap_us, INT64_MAX / 4);
    event->earliest_us = event->arrived_us = pacing->arrived_us = now_us;
    int64_t delay_us = now_us - event->client_us;
    pacing->offset_us = earlier_us(pacing->offset_us + elapsed_us / CLOCK_DRIFT, delay_us);
    int64_t late_us = delay_us - pacing->offset_us;
    pacing->jitter_us =
        later_us(pacing->jitter_us - elapsed_us / JITTER_DECAY, earlier_us(late_us, JITTER_MAX_US));
    /* A second press may be as late as the latest have been, so the first waits for that. */
    if (event->role == PACING_PRESS)
        event->earliest_us += later_us(pacing->jitter_us - HARMLESS_JITTER_US - late_us, 0);
    return late_us;
}

static int64_t gap_since(const struct paced_event *before, const struct paced_event *event,
                         int64_t longest_us)
{
    return earlier_us(event->client_us - before->client_us, longest_us);
}

static bool is_button(const struct paced_event *event)
{
    return event->role == PACING_PRESS || event->role == PACING_RELEASE;
}

static bool is_second_press(const struct pacing *pacing, const struct paced_event *event)
{
    return event->role == PACING_PRESS && pacing->last_press.played_us &&
           event->client_us - pacing->last_press.client_us < DOUBLE_CLICK_US;
}

int64_t pacing_due_us(const struct pacing *pacing, const struct paced_event *event)
{
    const struct paced_event *button = &pacing->last_button, *press = &pacing->last_press;
    /* What has piled up during a drag is played at twice its speed. */
    int64_t pause_us = gap_since(&pacing->last, event, SETTLE_US);
    if (!is_button(event))
        pause_us = event->role == PACING_MOVE && event->is_dragging ? pause_us / 2 : 0;
    int64_t due_us = later_us(pacing->last.played_us + pause_us,
                              button->played_us + gap_since(button, event, LONG_PRESS_US));
    due_us = later_us(due_us, event->earliest_us);
    if (event->role != PACING_PRESS)
        return due_us;

    int64_t gap_us = gap_since(press, event, CLICKS_APART_US);
    if (is_second_press(pacing, event))
        return later_us(
            earlier_us(due_us, press->played_us + later_us(gap_us, SAFE_DOUBLE_CLICK_US)),
            event->arrived_us);
    /* A busy display may have taken the last press long after it was played. */
    return later_us(due_us,
                    pacing->press_done_us + (gap_us < CLICKS_APART_US ? DOUBLE_CLICK_US : gap_us));
}

bool pacing_play(struct pacing *pacing, const struct paced_event *event)
{
    /* It counts as played when it was due, or the lateness of each wake-up would add up. */
    struct paced_event played = *event;
    played.played_us = pacing_due_us(pacing, event);
    if (is_button(event))
        played.played_us = later_us(played.played_us, pacing->done_us);
    bool is_split = is_second_press(pacing, event) &&
                    event->client_us - pacing->last_press.client_us <= SAFE_DOUBLE_CLICK_US &&
                    played.played_us - pacing->last_press.played_us >= DOUBLE_CLICK_US;
    pacing->last = played;
    if (is_button(event))
        pacing->last_button = played;
    if (event->role == PACING_PRESS)
        pacing->last_press = played;
    return !is_split;
}

void pacing_finish(struct pacing *pacing, int64_t now_us)
{
    if (pacing->last.role == PACING_PRESS && pacing->press_done_us < pacing->last.played_us)
        pacing->press_done_us = now_us;
    pacing->done_us = now_us;
}
