#include "server/drafts/lossy_layer.h"

#include <math.h>
#include <stdlib.h>

#define ROUGH_QUANTIZER 50 /* most photographs are close enough with it */

/* Under a bitrate, a frame that takes the time of so many is coded again, to take less. */
#define BURST_FRAMES 3
#define SHORTENED_FRAMES 2

#define ERROR_CELL_SIDE 32
#define ERROR_POWER 0.6     /* the error goes with about this power of the quantizer */
#define IGNORED_SHARE 0.015 /* of the picture's tiles: so few are as soon sent exact */
#define LEAST_REFINEMENT 0.75
#define JPEG_PASSES 3

void lossy_layer_release(struct lossy_layer *layer)
{
    if (layer->coder)
        layer->coder->free(layer->coder);
    bytes_free(&layer->last.data);
    *layer = (struct lossy_layer){.options = layer->options};
}

static double clamp(double value, double lowest, double highest)
{
    return fmin(fmax(value, lowest), highest);
}

/* A tile's lossy bytes times the quantizer, as guessed from its exact size. */
static double complexity_of(const struct map_tile *tile)
{
    double pixels = (double)tile->cover.box.width * tile->cover.box.height;
    double exact_bytes = fmin(tile_sharpening_bytes(tile), 3 * pixels);
    return exact_bytes * (0.5 + exact_bytes / pixels);
}

static void fix_quantizer(struct lossy_input *input, double quantizer)
{
    input->finest = input->coarsest = clamp(quantizer, FINEST_QUANTIZER, COARSEST_QUANTIZER);
}

static int code(struct lossy_layer *layer, const struct lossy_input *input, struct video_map *map,
                struct error *err)
{
    if (!layer->coder)
        layer->coder = layer->options.codec == DRAFT_VP8 ? vp8_coder_new(layer->options.whole)
                                                         : jpeg_coder_new();
    if (!layer->coder)
        return error_no_memory(err);
    layer->last.data.size = 0;
    int all = layer->coder->code(layer->coder, input, &layer->last, err);
    for (struct map_tile *tile = map->tiles; tile < map->tiles + map->count && all >= 0; tile++) {
        if (all || tile->repaint) {
            tile->quantizer = clamp(layer->coder->quantizer, input->finest, input->coarsest);
            tile->error = ERROR_UNKNOWN;
        }
    }
    return all < 0 ? all : 0;
}

/* The mean over the channels, of every other row. What is not covered has no error. */
static double error_of_cell(const struct pixels *screen, const struct pixels *shown,
                            struct rect area, struct rect covered)
{
    int sum = 0;
    for (int y = covered.y; y < covered.y + covered.height; y += 2) {
        const uint8_t *exact = (const uint8_t *)(pixels_row(screen, y) + covered.x),
                      *lossy =
                          (const uint8_t *)(pixels_row(shown, y - area.y) + covered.x - area.x);
        for (int i = 0; i < 4 * covered.width; i++)
            sum += abs(exact[i] - lossy[i]);
    }
    return sum / (3.0 * ERROR_CELL_SIDE * ERROR_CELL_SIDE / 2);
}

static bool is_unjudged(const struct map_tile *tile)
{
    return tile_is_covered(tile) && tile->error == ERROR_UNKNOWN;
}

static int judge(struct lossy_layer *layer, const struct pixels *screen, struct video_map *map,
                 struct error *err)
{
    struct pixels shown = {0};
    int status = video_map_any(map, is_unjudged)
                     ? layer->coder->decode(layer->coder, &layer->last, &shown, err)
                     : 0;
    for (struct map_tile *tile = map->tiles; tile < map->tiles + map->count && status == 0;
         tile++) {
        if (!is_unjudged(tile))
            continue;
        for (int i = 0; i < 4; i++) {
            struct rect cell = {tile->place.x + i % 2 * ERROR_CELL_SIDE,
                                tile->place.y + i / 2 * ERROR_CELL_SIDE, ERROR_CELL_SIDE,
                                ERROR_CELL_SIDE};
            tile->error = fmax(tile->error, error_of_cell(screen, &shown, layer->last.area,
                                                          rect_intersect(cell, tile->cover.box)));
        }
    }
    pixels_free(&shown);
    return status;
}

/* That would bring a tile close enough. 0 if it is, or if none would, as with coloured noise. */
static double quantizer_needed(const struct map_tile *tile)
{
    if (!tile_is_too_rough(tile))
        return 0;
    double quantizer =
        tile->quantizer * fmin(pow(CLOSE_ERROR / tile->error, 1 / ERROR_POWER), LEAST_REFINEMENT);
    return quantizer < FINEST_QUANTIZER ? 0 : quantizer;
}

/* One for the tiles that need a finer one, or 0 if those are few. It leans to the neediest. */
static double finer_quantizer(const struct video_map *map)
{
    double count = 0, sum = 0;
    for (int i = 0; i < map->count; i++) {
        double quantizer = quantizer_needed(&map->tiles[i]);
        count += quantizer > 0;
        sum += quantizer > 0 ? 1 / (quantizer * quantizer) : 0;
    }
    return count > IGNORED_SHARE * map->count ? sqrt(count / sum) : 0;
}

/* A JPEG cannot build on the last, so it is made close enough before it is sent. */
static int improve_jpeg(struct lossy_layer *layer, struct lossy_input *input, struct video_map *map,
                        double most_bytes, struct error *err)
{
    for (int pass = 1; pass < JPEG_PASSES; pass++) {
        int status = judge(layer, input->screen, map, err);
        double finer = finer_quantizer(map);
        double quantizer = layer->coder->quantizer;
        double affordable = quantizer * (double)layer->last.data.size / most_bytes;
        if (status < 0 || !finer || affordable > LEAST_REFINEMENT * quantizer)
            return status;
        fix_quantizer(input, layer->coarsest_jpeg = fmax(finer, affordable));
        if ((status = code(layer, input, map, err)) < 0)
            return status;
    }
    return 0;
}

/* As at a cut. A VP8 frame cannot be taken back, but a key frame can stand in for it. */
static int shorten_frame(struct lossy_layer *layer, struct lossy_input *input,
                         struct video_map *map, double bytes_per_s, struct error *err)
{
    double frames =
        (double)layer->last.data.size / bytes_per_s * US_PER_S / (double)input->budget.interval_us;
    double quantizer = layer->coder->quantizer;
    if (frames < BURST_FRAMES || quantizer > COARSEST_QUANTIZER / 2.0 || layer->options.whole ||
        (layer->options.codec == DRAFT_VP8 && video_map_any(map, tile_is_rough)))
        return 0;
    fix_quantizer(input, quantizer * frames / SHORTENED_FRAMES);
    input->is_key = true;
    return code(layer, input, map, err);
}

static void lend(const struct lossy_layer *layer, struct draft *draft)
{
    draft->codec = layer->last.codec;
    draft->area = layer->last.area;
    draft->data = layer->last.data;
}

static bool stays_covered(const struct map_tile *tile)
{
    return tile_is_covered(tile) && !tile->repaint;
}

static bool stays_rough(const struct map_tile *tile)
{
    return tile_is_rough(tile) && !tile->repaint;
}

/* A still picture must be close enough, unless that takes too long. Only frames that follow each
 * other, as in a scroll, can be fitted to the budget by the size of those before. */
static void limit_still(const struct lossy_layer *layer, struct lossy_input *input, bool follows,
                        double most_bytes)
{
    const struct video_map *map = input->map;
    double complexity = 0;
    for (const struct map_tile *tile = map->tiles; tile < map->tiles + map->count; tile++) {
        if (tile_is_covered(tile) && (tile->repaint || layer->options.codec == DRAFT_JPEG))
            complexity += complexity_of(tile);
    }
    input->coarsest = layer->coarsest_jpeg ? layer->coarsest_jpeg : ROUGH_QUANTIZER;
    if (!follows || complexity / input->coarsest > most_bytes)
        fix_quantizer(input, fmax(fmin(complexity / frame_bytes(input->budget), input->coarsest),
                                  complexity / most_bytes));
}

int lossy_layer_repaint(struct lossy_layer *layer, const struct pixels *screen,
                        struct video_map *map, struct rate_control *control, struct draft *draft,
                        struct error *err)
{
    if (!video_map_any(map, tile_needs_repainting))
        return 0;
    const struct draft_step *step = &control->step;
    bool follows = layer->coder && rate_frame_follows(control);
    struct lossy_input input = {.screen = screen,
                                .map = map,
                                .now_us = step->now_us,
                                .finest = FINEST_QUANTIZER,
                                .coarsest = COARSEST_QUANTIZER,
                                .budget = rate_for_frame(control, follows),
                                .is_video = video_is_playing(map, step->now_us)};
    input.is_key = !input.is_video && !follows && !video_map_any(map, stays_covered);
    if (input.is_key)
        layer->coarsest_jpeg = 0;
    if (!input.is_video)
        limit_still(layer, &input, follows, rate_for_rough(control));
    else if (layer->options.codec == DRAFT_JPEG && video_map_any(map, stays_rough))
        input.coarsest = ROUGH_QUANTIZER; /* it codes the photographs again, too */
    int status = code(layer, &input, map, err);
    if (status == 0 && input.is_video && step->is_capped)
        status = shorten_frame(layer, &input, map, step->bytes_per_s, err);
    else if (status == 0 && !input.is_video && !follows && layer->options.codec == DRAFT_JPEG)
        status = improve_jpeg(layer, &input, map, rate_for_rough(control), err);
    layer->changed_us = step->now_us;
    rate_spend_lossy(control, layer->last.data.size);
    lend(layer, draft);
    return status;
}

static bool is_worth_another_jpeg(const struct lossy_layer *layer, const struct video_map *map,
                                  double quantizer)
{
    double exact_bytes = 0;
    for (const struct map_tile *tile = map->tiles; tile < map->tiles + map->count; tile++)
        exact_bytes += quantizer_needed(tile) > 0 ? tile_sharpening_bytes(tile) : 0;
    return (double)layer->last.data.size * layer->coder->quantizer / quantizer < exact_bytes;
}

int lossy_layer_refine(struct lossy_layer *layer, const struct pixels *screen,
                       struct video_map *map, struct rate_control *control, struct draft *draft,
                       struct error *err)
{
    int status = judge(layer, screen, map, err);
    double quantizer = finer_quantizer(map);
    if (status < 0 || !quantizer)
        return status;
    if (layer->options.codec == DRAFT_JPEG) {
        if (!is_worth_another_jpeg(layer, map, quantizer))
            return 0;
        layer->coarsest_jpeg = quantizer;
    }
    double bytes = 0;
    for (struct map_tile *tile = map->tiles; tile < map->tiles + map->count; tile++) {
        tile->repaint = quantizer_needed(tile) > 0 && quantizer < 0.9 * tile->quantizer &&
                        bytes < rate_for_whole(control, map);
        bytes += tile->repaint ? complexity_of(tile) / quantizer : 0;
    }
    struct lossy_input input = {screen, map, control->step.now_us,
                                .budget = rate_for_still(control)};
    fix_quantizer(&input, quantizer);
    status = code(layer, &input, map, err);
    lend(layer, draft);
    return status;
}

double lossy_layer_overhead_bytes(const struct lossy_layer *layer, const struct video_map *map)
{
    double bytes = 0;
    for (const struct map_tile *tile = map->tiles; tile < map->tiles + map->count; tile++) {
        if (layer->options.codec == DRAFT_JPEG && tile_is_covered(tile) && !tile->fresh)
            bytes += complexity_of(tile) / tile->quantizer;
    }
    return fmin(bytes, (double)layer->last.data.size);
}
