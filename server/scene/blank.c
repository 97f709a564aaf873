#include "server/scene/blank.h"

#include "lib/analysis.h"
#include "server/scene/surfaces.h"

#define SAMPLED_ROW_STEP 16
#define REST_PER_WORK 1000
#define SHORTEST_REST_US (100 * US_PER_MS)
#define LONGEST_REST_US (2 * US_PER_S)

static void add_to_commonest(uint32_t counts[256], uint32_t amount)
{
    int commonest = 0;
    for (int level = 1; level < 256; level++) {
        if (counts[level] > counts[commonest])
            commonest = level;
    }
    counts[commonest] += amount;
}

/* Whether the picture would be blank if all but every `step`th row were of the commonest colour. */
static int rows_are_blank(struct engine *engine, const struct pixels *picture, int step,
                          struct error *err)
{
    struct pixels rows = *picture;
    rows.pitch_bytes *= step;
    rows.height = divide_up(picture->height, step);
    struct histogram histogram;
    int status = engine->ops->histogram(engine, &rows, (struct segment_limits){0}, &histogram, err);
    if (status < 0)
        return status;
    uint32_t unseen = (uint32_t)((picture->height - rows.height) * picture->width);
    uint32_t *const channels[] = {histogram.red, histogram.green, histogram.blue, histogram.luma,
                                  histogram.hsv};
    for (size_t i = 0; i < COUNT_OF(channels); i++)
        add_to_commonest(channels[i], unseen);
    histogram.segments[SEGMENT_DARK] += unseen;
    return histogram_is_blank(&histogram);
}

void blank_follow(struct blank_watch *watch, struct scene *scene)
{
    const struct surface *surface = &scene->root->surface;
    if (scene->root->status < 0 || surface->seq == watch->seq ||
        !scheduler_is_due(scene->scheduler, watch->due_us))
        return;
    int64_t began_us = clock_now_us();
    struct error err;
    /* A few rows are enough to prove that an ordinary screen is not blank. */
    int blank = rows_are_blank(scene->engine, &surface->picture, SAMPLED_ROW_STEP, &err);
    if (blank > 0)
        blank = rows_are_blank(scene->engine, &surface->picture, 1, &err);
    if (blank < 0 && scene_blames_engine(scene, &err))
        return;
    int64_t rest_us = (clock_now_us() - began_us) * REST_PER_WORK;
    rest_us = rest_us < SHORTEST_REST_US ? SHORTEST_REST_US : rest_us;
    rest_us = rest_us > LONGEST_REST_US ? LONGEST_REST_US : rest_us;
    *watch = (struct blank_watch){blank > 0, surface->seq, began_us + rest_us};
}
