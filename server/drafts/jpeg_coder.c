#include <math.h>
#include <stdlib.h>

#include "codec/files/picture_files.h"
#include "server/drafts/lossy_coder.h"

#define FIRST_BITS_PER_PIXEL 0.75 /* of video at quality 50, where the scale is 100 */
#define FINEST_SCALE 22           /* quality 89, the last with small chroma */
#define COARSEST_SCALE 1000
/* The size goes with about this power of libjpeg's scale for its tables. */
#define SIZE_POWER (-0.6)

struct jpeg_coder {
    struct lossy_coder coder;
    double scale, bits_per_pixel; /* of the last picture */
};

static int quality_of(double scale)
{
    return (int)lround(scale > 100 ? 5000 / scale : 100 - scale / 2);
}

static int code(struct lossy_coder *coder, const struct lossy_input *input, struct draft *draft,
                struct error *err)
{
    struct jpeg_coder *own = (struct jpeg_coder *)coder;
    draft->codec = DRAFT_JPEG;
    draft->area = (struct rect){0};
    for (int i = 0; i < input->map->count; i++)
        draft->area = rect_union(draft->area, input->map->tiles[i].cover.box);
    double pixels = (double)draft->area.width * draft->area.height;
    double allowed = 8 * input->bytes_per_s * (double)input->interval_us / US_PER_S / pixels;
    own->scale =
        fmin(fmax(own->scale * pow(allowed / own->bits_per_pixel, 1 / SIZE_POWER), FINEST_SCALE),
             COARSEST_SCALE);
    struct pixels part = pixels_crop(input->screen, draft->area);
    int status = jpeg_file_write(&part, false, quality_of(own->scale), &draft->data, err);
    own->bits_per_pixel = 8 * (double)draft->data.size / pixels;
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
        *own = (struct jpeg_coder){{code, free_coder}, 100, FIRST_BITS_PER_PIXEL};
    return (struct lossy_coder *)own;
}
