/* Reads the input as a batch of actions. No display is involved. */
#include <assert.h>
#include <string.h>

#include "server/api/actions.h"
#include "server/api/names.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_placed(const struct action *action)
{
    for (size_t i = action->target_count; i < action->point_count; i++) {
        struct point point = action->points[i];
        assert(point.x >= 600 && point.x < 800 && point.y >= 0 && point.y < 280);
    }
    for (size_t i = 0; i < action->target_count; i++) {
        const struct target *target = &action->targets[i];
        assert(text_likeness(target->name, target->name) == LIKE_SPELT_ALIKE);
        assert(text_distance(target->name, target->title) >= 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct batch_view view = {{600, -20, 400, 300}, 133, 100, {0, 0, 800, 600}};
    struct batch batch;
    struct error err;
    bool is_good = batch_from_text(&batch, (const char *)data, size, &err) == 0;
    for (; is_good && batch.first < batch.count && batch_place(&batch, &view, &err) == 0;
         batch_select_part(&batch, batch.end)) {
        for (size_t i = batch.first; i < batch.end; i++)
            check_placed(&batch.actions[i]);
        char summary[40];
        batch_summarize(&batch, summary, sizeof summary);
        assert(strlen(summary) < sizeof summary);
    }
    batch_free(&batch);
    return 0;
}
