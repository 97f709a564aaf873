#include "server/drafts/reference.h"

#include <string.h>

#include "lib/engine_choice.h"

#define BACKGROUND_SAMPLES 25
/* Of a larger message, this much of the middle is compressed as a sample. */
#define SAMPLE_BYTES ((size_t)128 << 10)

static int submit(struct reference *reference, bool key, struct error *err)
{
    const struct engine_ops *ops = reference->engine->ops;
    struct coder_input input = {reference->held, key, &reference->staged};
    int status = ops->coder_submit(reference->coder, &input, err);
    return status < 0 ? status : ops->coder_collect(reference->coder, &reference->coded, err);
}

int reference_open(struct reference *reference, const struct pixels *screen,
                   const struct tile_set *unknown, struct error *err)
{
    int width = screen->width, height = screen->height, status;
    *reference = (struct reference){.begins_with_key = !unknown};
    if ((status = engine_open_cpu(&reference->engine, CPU_BEST, 1, err)) < 0 ||
        (status = reference->engine->ops->coder_new(reference->engine, &reference->coder, width,
                                                    height, 1, err)) < 0 ||
        (status = gzipper_new(&reference->gzipper, err)) < 0 ||
        (status = pixels_allocate(&reference->held, width, height, err)) < 0 ||
        (status = pixels_allocate(&reference->undo, width, height, err)) < 0 ||
        (status = tile_set_resize(&reference->staged, width, height, err)) < 0 ||
        (status = tile_set_resize(&reference->unknown, width, height, err)) < 0)
        return status;
    for (int i = 0; i < reference->unknown.count; i++) {
        reference->unknown.marks[i] = !unknown || unknown->marks[i];
        if (!reference->unknown.marks[i])
            pixels_copy(&reference->held, screen, tile_rect(i, width, height));
    }
    return submit(reference, true, err);
}

void reference_release(struct reference *reference)
{
    if (reference->coder)
        reference->engine->ops->coder_free(reference->coder);
    engine_close(reference->engine);
    if (reference->gzipper)
        gzipper_free(reference->gzipper);
    bytes_free(&reference->scratch);
    pixels_free(&reference->held);
    pixels_free(&reference->undo);
    tile_set_free(&reference->staged);
    tile_set_free(&reference->unknown);
    *reference = (struct reference){0};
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

bool reference_differs(const struct reference *reference, const struct pixels *screen,
                       const struct map_tile *tile, const struct patch *patch)
{
    if (rect_equal(patch->box, tile->place) && rect_is_empty(patch->notch))
        return false;
    for (int y = tile->place.y; y < tile->place.y + tile->place.height; y++) {
        struct rect sides[2];
        sides_of(tile->place, patch, y, sides);
        for (const struct rect *side = sides; side < sides + 2; side++) {
            if (memcmp(pixels_row(&reference->held, y) + side->x, pixels_row(screen, y) + side->x,
                       (size_t)side->width * 4) != 0)
                return true;
        }
    }
    return false;
}

void reference_stage(struct reference *reference, const struct pixels *screen, int index,
                     const struct patch *patch)
{
    struct rect place = tile_rect(index, screen->width, screen->height), sides[2];
    if (!reference->staged.marks[index])
        pixels_copy(&reference->undo, &reference->held, place);
    reference->staged.marks[index] = 1;
    for (int y = place.y; y < place.y + place.height; y++) {
        sides_of(place, patch, y, sides);
        pixels_copy(&reference->held, screen, sides[0]);
        pixels_copy(&reference->held, screen, sides[1]);
    }
}

/* The commonest colour of a sample, or its mean if none is common. */
static uint32_t background_of(const struct pixels *screen, struct rect box)
{
    uint32_t samples[BACKGROUND_SAMPLES], sums[3] = {0};
    const int count = BACKGROUND_SAMPLES;
    for (int i = 0; i < count; i++) {
        int y = box.y + i * box.height / count;
        samples[i] = pixels_row(screen, y)[box.x + i * 7 % count * box.width / count];
        int equals = 0;
        for (int j = 0; j < i; j++)
            equals += samples[j] == samples[i];
        if (equals >= count / 3)
            return samples[i];
        for (int channel = 0; channel < 3; channel++)
            sums[channel] += samples[i] >> 8 * channel & 0xff;
    }
    return sums[2] / count << 16 | sums[1] / count << 8 | sums[0] / count;
}

void reference_blank(struct reference *reference, const struct pixels *screen, struct rect box)
{
    uint32_t colour = rect_is_empty(box) ? 0 : background_of(screen, box);
    for (int y = box.y; y < box.y + box.height; y++) {
        for (int x = box.x; x < box.x + box.width; x++)
            pixels_row(&reference->held, y)[x] = colour;
    }
}

int reference_code(struct reference *reference, size_t *wire_bytes, struct error *err)
{
    const struct coded_tiles *coded = &reference->coded;
    int status = submit(reference, false, err);
    *wire_bytes = 0;
    if (status < 0 || coded->tile_count == 0)
        return status;
    size_t size = coded->tile_count * TILE_RECORD_BYTES + coded->runs_bytes + coded->literals_bytes;
    size_t sampled = size < SAMPLE_BYTES ? size : SAMPLE_BYTES;
    reference->scratch.size = 0;
    status = gzip_message(reference->gzipper,
                          (struct message){coded->data + (size - sampled) / 2, sampled, 0},
                          &reference->scratch, err);
    *wire_bytes = reference->scratch.size * size / sampled;
    return status;
}

static void swap_staged(struct reference *reference)
{
    for (int i = 0; i < reference->staged.count; i++) {
        struct rect place = tile_rect(i, reference->held.width, reference->held.height);
        for (int y = place.y; reference->staged.marks[i] && y < place.y + place.height; y++) {
            uint32_t kept[TILE_SIDE], *held = pixels_row(&reference->held, y) + place.x,
                                      *undo = pixels_row(&reference->undo, y) + place.x;
            size_t size = (size_t)place.width * sizeof *kept;
            memcpy(kept, held, size);
            memcpy(held, undo, size);
            memcpy(undo, kept, size);
        }
    }
}

int reference_undo(struct reference *reference, struct error *err)
{
    swap_staged(reference);
    int status = submit(reference, false, err);
    tile_set_fill(&reference->staged, false);
    return status;
}

int reference_retract(struct reference *reference, struct error *err)
{
    swap_staged(reference);
    int status = submit(reference, false, err);
    swap_staged(reference);
    return status;
}

/* The client's pixels there are not those of `held`, so nothing may be predicted from them. */
static int code_unknown(struct reference *reference, struct error *err)
{
    const struct engine_ops *ops = reference->engine->ops;
    for (int i = 0; i < reference->unknown.count; i++)
        reference->unknown.marks[i] |= reference->staged.marks[i];
    int status = ops->coder_submit_kept(reference->coder, &reference->unknown, err);
    tile_set_fill(&reference->unknown, false);
    return status < 0 ? status : ops->coder_collect(reference->coder, &reference->coded, err);
}

int reference_commit(struct reference *reference, int64_t time_us, struct message *out,
                     struct error *err)
{
    int status = tile_set_any(&reference->unknown) ? code_unknown(reference, err) : 0;
    if (status < 0)
        return status;
    *out = reference->begins_with_key ? message_key(&reference->coded, time_us,
                                                    reference->held.width, reference->held.height)
                                      : message_update(&reference->coded, time_us);
    reference->begins_with_key = false;
    tile_set_fill(&reference->staged, false);
    return 0;
}
