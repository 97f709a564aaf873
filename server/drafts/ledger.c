#include "server/drafts/ledger.h"

#include <string.h>

#include "lib/engine_choice.h"

#define MARGIN_PIXELS 16
/* A larger message is judged by this much of its middle. */
#define SAMPLE_BYTES ((size_t)128 << 10)

int padded_allocate(struct padded *padded, int width, int height, struct error *err)
{
    int status =
        pixels_allocate_unchecked(&padded->whole, MARGIN_PIXELS + tiles_across(width) * TILE_SIDE,
                                  1 + tiles_across(height) * TILE_SIDE, err);
    if (status == 0)
        padded->picture =
            pixels_crop(&padded->whole, (struct rect){MARGIN_PIXELS, 1, width, height});
    return status;
}

static int submit(struct ledger *ledger, bool key, struct error *err)
{
    const struct engine_ops *ops = ledger->engine->ops;
    struct coder_input input = {ledger->held, key, &ledger->staged};
    int status = ops->coder_submit(ledger->coder, &input, err);
    return status < 0 ? status : ops->coder_collect(ledger->coder, &ledger->coded, err);
}

int ledger_open(struct ledger *ledger, const struct pixels *screen, const struct tile_set *unknown,
                struct error *err)
{
    int width = screen->width, height = screen->height, status;
    *ledger = (struct ledger){.begins_with_key = !unknown};
    if ((status = engine_open_cpu(&ledger->engine, CPU_BEST, 1, err)) < 0 ||
        (status = ledger->engine->ops->coder_new(ledger->engine, &ledger->coder, width, height, 1,
                                                 err)) < 0 ||
        (status = gzipper_new(&ledger->gzipper, err)) < 0 ||
        (status = pixels_allocate(&ledger->held, width, height, err)) < 0 ||
        (status = pixels_allocate(&ledger->undo, width, height, err)) < 0 ||
        (status = tile_set_resize(&ledger->staged, width, height, err)) < 0 ||
        (status = tile_set_resize(&ledger->unknown, width, height, err)) < 0)
        return status;
    for (int i = 0; i < ledger->unknown.count; i++) {
        ledger->unknown.marks[i] = !unknown || unknown->marks[i];
        if (!ledger->unknown.marks[i])
            pixels_copy(&ledger->held, screen, tile_rect(i, width, height));
    }
    return submit(ledger, true, err);
}

void ledger_release(struct ledger *ledger)
{
    if (ledger->coder)
        ledger->engine->ops->coder_free(ledger->coder);
    engine_close(ledger->engine);
    if (ledger->gzipper)
        gzipper_free(ledger->gzipper);
    bytes_free(&ledger->scratch);
    pixels_free(&ledger->held);
    pixels_free(&ledger->undo);
    tile_set_free(&ledger->staged);
    tile_set_free(&ledger->unknown);
    *ledger = (struct ledger){0};
}

/* What a row of the tile has to the left of the patch, and to its right. */
static void sides_of(struct rect place, const struct patch *patch, int y, struct rect sides[2])
{
    struct rect inside = patch_row(patch, y);
    if (rect_is_empty(inside))
        inside = (struct rect){place.x, y};
    int start = inside.x, end = start + inside.width;
    sides[0] = (struct rect){place.x, y, start - place.x, 1};
    sides[1] = (struct rect){end, y, place.x + place.width - end, 1};
}

bool ledger_differs(const struct ledger *ledger, const struct pixels *screen,
                    const struct map_tile *tile, const struct patch *patch)
{
    if (rect_equal(patch->box, tile->place) && rect_is_empty(patch->notch))
        return false;
    for (int y = tile->place.y; y < tile->place.y + tile->place.height; y++) {
        struct rect sides[2];
        sides_of(tile->place, patch, y, sides);
        for (const struct rect *side = sides; side < sides + 2; side++) {
            if (memcmp(pixels_row(&ledger->held, y) + side->x, pixels_row(screen, y) + side->x,
                       (size_t)side->width * 4) != 0)
                return true;
        }
    }
    return false;
}

void ledger_stage(struct ledger *ledger, const struct pixels *screen, int index,
                  const struct patch *patch)
{
    struct rect place = tile_rect(index, screen->width, screen->height), sides[2];
    if (!ledger->staged.marks[index])
        pixels_copy(&ledger->undo, &ledger->held, place);
    ledger->staged.marks[index] = 1;
    for (int y = place.y; y < place.y + place.height; y++) {
        sides_of(place, patch, y, sides);
        pixels_copy(&ledger->held, screen, sides[0]);
        pixels_copy(&ledger->held, screen, sides[1]);
    }
}

int ledger_code(struct ledger *ledger, size_t *wire_bytes, struct error *err)
{
    const struct coded_tiles *coded = &ledger->coded;
    int status = submit(ledger, false, err);
    *wire_bytes = 0;
    if (status < 0 || coded->tile_count == 0)
        return status;
    size_t size = coded->tile_count * TILE_RECORD_BYTES + coded->runs_bytes + coded->literals_bytes;
    size_t sampled = size < SAMPLE_BYTES ? size : SAMPLE_BYTES;
    ledger->scratch.size = 0;
    status = gzip_message(ledger->gzipper,
                          (struct message){coded->data + (size - sampled) / 2, sampled, 0},
                          &ledger->scratch, err);
    *wire_bytes = ledger->scratch.size * size / sampled;
    return status;
}

static void swap_staged(struct ledger *ledger)
{
    for (int i = 0; i < ledger->staged.count; i++) {
        struct rect place = tile_rect(i, ledger->held.width, ledger->held.height);
        for (int y = place.y; ledger->staged.marks[i] && y < place.y + place.height; y++) {
            uint32_t kept[TILE_SIDE], *held = pixels_row(&ledger->held, y) + place.x,
                                      *undo = pixels_row(&ledger->undo, y) + place.x;
            size_t size = (size_t)place.width * sizeof *kept;
            memcpy(kept, held, size);
            memcpy(held, undo, size);
            memcpy(undo, kept, size);
        }
    }
}

int ledger_undo(struct ledger *ledger, struct error *err)
{
    swap_staged(ledger);
    int status = submit(ledger, false, err);
    tile_set_fill(&ledger->staged, false);
    return status;
}

int ledger_retract(struct ledger *ledger, struct error *err)
{
    swap_staged(ledger);
    int status = submit(ledger, false, err);
    swap_staged(ledger);
    return status;
}

/* The client's pixels there are not those of `held`, so nothing may be predicted from them. */
static int code_unknown(struct ledger *ledger, struct error *err)
{
    const struct engine_ops *ops = ledger->engine->ops;
    for (int i = 0; i < ledger->unknown.count; i++)
        ledger->unknown.marks[i] |= ledger->staged.marks[i];
    int status = ops->coder_submit_kept(ledger->coder, &ledger->unknown, err);
    tile_set_fill(&ledger->unknown, false);
    return status < 0 ? status : ops->coder_collect(ledger->coder, &ledger->coded, err);
}

int ledger_commit(struct ledger *ledger, int64_t time_us, struct message *out, struct error *err)
{
    int status = tile_set_any(&ledger->unknown) ? code_unknown(ledger, err) : 0;
    if (status < 0)
        return status;
    *out = ledger->begins_with_key
               ? message_key(&ledger->coded, time_us, ledger->held.width, ledger->held.height)
               : message_update(&ledger->coded, time_us);
    ledger->begins_with_key = false;
    tile_set_fill(&ledger->staged, false);
    return 0;
}
