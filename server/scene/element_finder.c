#include "server/scene/element_finder.h"

#include <stdlib.h>

#include "capture/atspi/accessibility.h"
#include "server/scene/surfaces.h"

void element_finder_close(struct element_finder *finder)
{
    accessibility_stop(finder->accessibility);
    element_tree_unref(&finder->tree);
    *finder = (struct element_finder){0};
}

static int begin(struct element_finder *finder, struct scene *scene)
{
    const struct display_address *display = source_display(scene->display.source);
    finder->began_us = clock_now_us();
    if (display->kind == DISPLAY_NONE)
        return error_set(&finder->error, FAULT_UNSUPPORTED, "a file or a pipe has no elements");
    if (settings_confined(scene->settings))
        return error_set(&finder->error, FAULT_FORBIDDEN,
                         "only a part of the screen is shared, so no element is");
    if (!source_status(scene->display.source)->online)
        return surfaces_offline(scene, &finder->error);
    int status = finder->accessibility
                     ? 0
                     : accessibility_start(&finder->accessibility, display,
                                           scene->scheduler->wake_fd, &finder->error);
    if (status < 0)
        return status;
    accessibility_sync(finder->accessibility);
    finder->stage = FINDER_SYNCING;
    return FAULT_PENDING;
}

/* A window that a view follows has damage of its own, even where others cover it. */
static void collect_damage(const struct scene *scene, uint64_t seen_seq,
                           struct screen_report *report)
{
    for (const struct shared_surface *shared = scene->root; shared; shared = shared->next) {
        const struct surface *surface = &shared->surface;
        if (surface->seq <= seen_seq)
            continue;
        struct rect corner = shared == scene->root ? (struct rect){0} : shared->place;
        int width = surface->picture.width, height = surface->picture.height;
        for (int i = 0; i < tiles_across(width) * tiles_across(height); i++) {
            if (surface->tile_seqs[i] > seen_seq)
                tile_set_mark(&report->damage,
                              rect_moved(tile_rect(i, width, height), corner.x, corner.y));
        }
        report->changed_us = later_us(report->changed_us, shared->changed_us);
    }
}

static int report_screen(struct element_finder *finder, struct scene *scene)
{
    const struct screen_layout *layout;
    int status = source_describe(scene->display.source, &layout, &finder->error);
    if (status < 0)
        return status;
    struct screen_report report = {
        .windows = calloc((size_t)layout->window_count + 1, sizeof(struct window)),
        .has_places = source_display(scene->display.source)->kind == DISPLAY_X11,
    };
    if (!report.windows ||
        tile_set_resize(&report.damage, layout->width, layout->height, &finder->error) < 0) {
        screen_report_release(&report);
        return error_no_memory(&finder->error);
    }
    for (int i = 0; i < layout->window_count; i++) {
        if (!layout->windows[i].is_hidden)
            report.windows[report.window_count++] = layout->windows[i];
    }
    collect_damage(scene, finder->seen_seq, &report);
    finder->seen_seq = clock_next_serial();
    accessibility_read(finder->accessibility, &report);
    finder->stage = FINDER_READING;
    return FAULT_PENDING;
}

/* Returns FAULT_PENDING until the reading has ended. */
static int advance(struct element_finder *finder, struct scene *scene, struct element_tree **tree)
{
    if (finder->stage == FINDER_IDLE)
        return begin(finder, scene);
    if (finder->stage != FINDER_GRABBING) {
        int status = accessibility_result(finder->accessibility, tree, &finder->error);
        if (status < 0 || finder->stage == FINDER_READING)
            return status;
        finder->stage = FINDER_GRABBING;
        finder->synced_us = clock_now_us();
    }
    if (!surfaces_freshen(scene->root, finder->synced_us))
        return FAULT_PENDING;
    finder->error = scene->root->error;
    return scene->root->status < 0 ? scene->root->status : report_screen(finder, scene);
}

int element_finder_tree(struct element_finder *finder, struct scene *scene, int64_t since_us,
                        struct element_tree **out, struct error *err)
{
    while (finder->fresh_us < since_us) {
        struct element_tree *tree = NULL;
        int status = advance(finder, scene, &tree);
        if (status == FAULT_PENDING)
            return 0;
        element_tree_unref(&finder->tree);
        finder->tree = tree;
        finder->status = status;
        finder->fault = finder->error;
        finder->fresh_us = finder->began_us;
        finder->stage = FINDER_IDLE;
        scheduler_wake_now(scene->scheduler); /* for callers whose turn came earlier */
    }
    if (finder->status < 0) {
        *err = finder->fault;
        return finder->status;
    }
    *out = element_tree_ref(finder->tree);
    return 1;
}
