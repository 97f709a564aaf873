/* Reads the input as a batch of actions. No display is involved. */
#include <assert.h>
#include <string.h>

#include "server/api/actions.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct batch_view view = {{600, -20, 400, 300}, 133, 100, {0, 0, 800, 600}};
    struct batch batch;
    struct error err;
    if (batch_from_text(&batch, (const char *)data, size, &err) == 0 &&
        batch_place(&batch, &view, &err) == 0) {
        for (const struct action *action = batch.actions; action < batch.actions + batch.count;
             action++) {
            for (size_t i = 0; i < action->point_count; i++) {
                struct point point = action->points[i];
                assert(point.x >= 600 && point.x < 800 && point.y >= 0 && point.y < 280);
            }
        }
        char summary[40];
        batch_summarize(&batch, summary, sizeof summary);
        assert(strlen(summary) < sizeof summary);
    }
    batch_free(&batch);
    return 0;
}
