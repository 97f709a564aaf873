#include "capture/panes.h"

#include <math.h>
#include <stdlib.h>

/* A pane along one axis. */
struct stretch {
    int start, end; /* logical */
    int pixels;
    int *pixel_start;
};

static int next_edge(const struct stretch *stretches, int count, int after)
{
    int next = INT32_MAX;
    for (const struct stretch *each = stretches; each < stretches + count; each++)
        next = min_int(next, each->start > after ? each->start
                             : each->end > after ? each->end
                                                 : next);
    return next;
}

/* Each edge goes as far as the finest pane that reaches it has come. Returns the last. */
static int lay_out_axis(const struct stretch *stretches, int count)
{
    const struct stretch *end = stretches + count;
    int at = 0;
    double scale = 0; /* for a gap, that of the pane before it */
    for (int edge = next_edge(stretches, count, INT32_MIN), last = edge; edge != INT32_MAX;
         last = edge, edge = next_edge(stretches, count, edge)) {
        int across_gap = at + (int)lround(scale * (edge - last));
        bool is_gap = true;
        for (const struct stretch *each = stretches; each < end; each++) {
            if (each->start >= edge || each->end < edge)
                continue;
            is_gap = false;
            scale = (double)each->pixels / (each->end - each->start);
            at = max_int(at, *each->pixel_start + (int)lround(scale * (edge - each->start)));
        }
        at = is_gap ? across_gap : at;
        for (const struct stretch *each = stretches; each < end; each++) {
            if (each->start == edge)
                *each->pixel_start = at;
        }
    }
    return at;
}

struct rect panes_lay_out(struct pane *panes, int count)
{
    struct stretch across[PANES_MAX], down[PANES_MAX];
    for (int i = 0; i < count; i++) {
        struct rect logical = panes[i].logical, *place = &panes[i].monitor.place;
        across[i] = (struct stretch){logical.x, logical.x + logical.width, place->width, &place->x};
        down[i] = (struct stretch){logical.y, logical.y + logical.height, place->height, &place->y};
    }
    return (struct rect){0, 0, lay_out_axis(across, count), lay_out_axis(down, count)};
}

int panes_locate(const struct pane *panes, int count, int x, int y, double *logical_x,
                 double *logical_y)
{
    /* Clients round this way or that, and both find this pixel. */
    const double inside = 0.125;
    int nearest = 0;
    for (int i = 0, least = INT32_MAX; i < count; i++) {
        struct rect place = panes[i].monitor.place;
        int own_x = clamp_int(x - place.x, 0, place.width - 1);
        int own_y = clamp_int(y - place.y, 0, place.height - 1);
        int distance = abs(x - place.x - own_x) + abs(y - place.y - own_y);
        if (distance >= least)
            continue;
        least = distance;
        nearest = i;
        *logical_x = (own_x + inside) * panes[i].logical.width / place.width;
        *logical_y = (own_y + inside) * panes[i].logical.height / place.height;
    }
    return nearest;
}
