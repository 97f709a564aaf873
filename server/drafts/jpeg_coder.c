#include <math.h>
#include <stdlib.h>

#include "codec/decode/lossy.h"
#include "codec/files/jpeg_file.h"
#include "server/drafts/lossy_coder.h"

#define COARSEST_MEAN_STEP 24 /* of a still picture, or its skies get bands and its colours go */
#define COARSEST_SCALE 1000
#define FIRST_QUANTIZER 21
#define FIRST_BYTES_PER_PIXEL 0.1 /* of video, with that */
/* The size goes with about this power of the quantizer. */
#define SIZE_POWER (-1.0)
/* A video that covers so much of its bounds is coded as it stands, ragged edges and all. That saves
 * a copy, and a rim of blocks around it. */
#define DENSE_SHARE 0.9

struct jpeg_coder {
    struct lossy_coder coder;
    double bytes_per_pixel; /* of the last picture's cover */
};

/* The percentage of libjpeg's tables that looks like a quantizer: quality 89 for the finest. */
static int scale_of(double quantizer)
{
    return (int)lround(fmin(0.65 * pow(quantizer, 1.65), COARSEST_SCALE));
}

struct jpeg_source {
    const struct lossy_input *input;
    double quantizer;
    struct rect area;
    struct pixels band; /* for one row of tiles; not needed if the area is coded as it stands */
};

static void fill_band(const struct jpeg_source *source, int row)
{
    const struct video_map *map = source->input->map;
    for (int column = source->area.x / TILE_SIDE;
         column * TILE_SIDE < source->area.x + source->area.width; column++) {
        struct pixels square =
            pixels_crop(&source->band, (struct rect){column * TILE_SIDE, 0, TILE_SIDE, TILE_SIDE});
        lossy_fill_tile(&square, source->input->screen, &map->tiles[row * map->columns + column]);
    }
}

static void compress(j_compress_ptr jpeg, const void *context)
{
    const struct jpeg_source *source = context;
    struct rect area = source->area;
    jpeg->image_width = (JDIMENSION)area.width;
    jpeg->image_height = (JDIMENSION)area.height;
    jpeg->input_components = 4;
    jpeg->in_color_space = JCS_EXT_BGRX;
    jpeg_set_defaults(jpeg);
    jpeg_set_linear_quality(jpeg, scale_of(source->quantizer), TRUE);
    for (int table = 0; table < 2 && !source->input->is_video; table++) {
        UINT16 *mean_step = jpeg->quant_tbl_ptrs[table]->quantval;
        *mean_step = (UINT16)min_int(*mean_step, COARSEST_MEAN_STEP);
    }
    jpeg->optimize_coding = !source->input->is_video; /* it takes half as long again */
    jpeg_start_compress(jpeg, TRUE);
    for (int y = area.y; y < area.y + area.height; y++) {
        if (source->band.data && (y == area.y || y % TILE_SIDE == 0))
            fill_band(source, y / TILE_SIDE);
        uint32_t *row = source->band.data ? pixels_row(&source->band, y % TILE_SIDE)
                                          : pixels_row(source->input->screen, y);
        jpeg_write_scanlines(jpeg, &(JSAMPROW){(JSAMPROW)(row + area.x)}, 1);
    }
    jpeg_finish_compress(jpeg);
}

static int code(struct lossy_coder *coder, const struct lossy_input *input, struct draft *draft,
                struct error *err)
{
    struct jpeg_coder *own = (struct jpeg_coder *)coder;
    struct jpeg_source source = {input};
    double pixels = 0;
    for (int i = 0; i < input->map->count; i++) {
        struct rect box = input->map->tiles[i].cover.box;
        source.area = rect_union(source.area, box);
        pixels += box.width * box.height;
    }
    double fitting =
        coder->quantizer *
        pow(frame_bytes(input->budget) / pixels / own->bytes_per_pixel, 1 / SIZE_POWER);
    source.quantizer = coder->quantizer = fmin(fmax(fitting, input->finest), input->coarsest);
    int status = 0;
    if (pixels < (input->is_video ? DENSE_SHARE : 1.0) * source.area.width * source.area.height) {
        source.area = rect_intersect(blocks_around(source.area), pixels_bounds(input->screen));
        status = pixels_allocate_unchecked(&source.band, input->map->columns * TILE_SIDE, TILE_SIDE,
                                           err);
    }
    draft->codec = DRAFT_JPEG;
    draft->area = source.area;
    if (status == 0)
        status = jpeg_file_compress(compress, &source, &draft->data, err);
    pixels_free(&source.band);
    own->bytes_per_pixel = (double)draft->data.size / pixels;
    return status < 0 ? status : 1;
}

static int decode(struct lossy_coder *coder, const struct draft *draft, struct pixels *out,
                  struct error *err)
{
    (void)coder;
    struct lossy_decoder decoder = {0};
    struct byte_reader data = {draft->data.data, draft->data.data + draft->data.size};
    int status =
        lossy_decode(&decoder, DRAFT_JPEG, data, draft->area.width, draft->area.height, err);
    *out = decoder.picture;
    return status;
}

static void free_coder(struct lossy_coder *coder)
{
    free(coder);
}

struct lossy_coder *jpeg_coder_new(void)
{
    struct jpeg_coder *own = malloc(sizeof *own);
    if (own)
        *own =
            (struct jpeg_coder){{code, decode, free_coder, FIRST_QUANTIZER}, FIRST_BYTES_PER_PIXEL};
    return (struct lossy_coder *)own;
}
