#include "codec/cpu/deflate_band.h"

#include <isa-l/crc.h>

#include "codec/cpu/deflate_block.h"

#define FILTER_TRIAL_COLUMN_STEP 11
#define FILTER_TRIAL_ROUNDS 4
#define CLEAR_GAIN 1            /* bits a pixel */
#define AVERAGE_COST_PERCENT 96 /* of Paeth's, which gives more runs for the same cost */

/* Three areas follow: the tokens or runs, two rows as they are, and the filtered rows. */
struct band_scratch {
    struct band_tokens found;
    uint64_t tokens[];
};

struct band {
    const struct band_job *job;
    const struct cpu_kernels *kernels;
    int row_bytes, pixel_bytes;
    uint8_t *above, *row;        /* samples as they are, with zeros to their left */
    uint8_t *bytes, *last_whole; /* the filtered rows, and the last of them that is no repeat */
    uint32_t adler;
    enum png_filter filter; /* of the rows that do not repeat */
    bool only_runs;
};

static size_t max_tokens(int width, enum png_samples samples)
{
    int per_row = width * (samples == PNG_SAMPLES_RGBA ? 2 : 1) + 3;
    return (size_t)per_row * PNG_BAND_ROWS + TOKEN_BATCH;
}

static size_t padded_row_bytes(int width, enum png_samples samples)
{
    return (size_t)png_row_bytes(width, samples) + 2 * ROW_SPARE_BYTES;
}

size_t deflate_band_scratch_bytes(int width, enum png_samples samples)
{
    return sizeof(struct band_scratch) + max_tokens(width, samples) * sizeof(uint64_t) +
           (PNG_BAND_ROWS + 2) * padded_row_bytes(width, samples);
}

/* `y` counts from the band's top. */
static void pack_row(const struct band *band, uint8_t *to, int y)
{
    const struct band_place *place = &band->job->place;
    if (place->top + y < 0)
        memset(to, 0, (size_t)band->row_bytes);
    else
        band->kernels->pack_samples(to, pixels_row(&place->picture, place->top + y),
                                    place->picture.width, place->picture.order, band->job->samples);
}

/* Of band->row under band->above. */
static void predict_row(const struct band *band, enum png_filter filter, uint8_t *to)
{
    (filter == PNG_FILTER_PAETH ? band->kernels->paeth_row : band->kernels->average_row)(
        to, band->row, band->above, band->row_bytes - 1, band->pixel_bytes);
}

/* The samples are taken in rounds, and a photograph is clear after the first. */
static bool filter_pays(const struct band_job *job)
{
    const struct band_place *place = &job->place;
    int gain = 0, samples = 0;
    for (int round = 0; round < FILTER_TRIAL_ROUNDS && gain <= CLEAR_GAIN * samples; round++) {
        for (int y = FILTER_TRIAL_FIRST; y < place->rows; y += FILTER_TRIAL_STEP) {
            for (int x = 1 + round * FILTER_TRIAL_COLUMN_STEP; x < place->picture.width;
                 x += FILTER_TRIAL_ROUNDS * FILTER_TRIAL_COLUMN_STEP, samples++)
                gain += paeth_gain(&place->picture, job->samples, x, place->top + y);
        }
    }
    return gain > 0;
}

/* A search for matches costs about the same for each busy pixel, and gains only on those that
 * repeat. */
static bool search_pays(const struct band *band)
{
    struct row_survey survey =
        band->kernels->survey_row(band->bytes, band->row_bytes - 1, band->pixel_bytes);
    return 10 * survey.busy <= band->job->place.picture.width || 10 * survey.repeats >= survey.busy;
}

/* Tries the filters on a row or two. */
static void choose_coding(struct band *band)
{
    if (!filter_pays(band->job))
        return;
    int paeth_cost = 0, average_cost = 0, size = band->row_bytes - 1;
    for (int y = FILTER_TRIAL_FIRST; y < band->job->place.rows; y += FILTER_TRIAL_STEP) {
        pack_row(band, band->above, y - 1);
        pack_row(band, band->row, y);
        predict_row(band, PNG_FILTER_AVERAGE, band->bytes);
        average_cost += band->kernels->residual_cost(band->bytes, size);
        predict_row(band, PNG_FILTER_PAETH, band->bytes);
        paeth_cost += band->kernels->residual_cost(band->bytes, size);
    }
    band->only_runs = !search_pays(band);
    bool averages =
        band->only_runs && average_cost < (int64_t)paeth_cost * AVERAGE_COST_PERCENT / 100;
    band->filter = averages ? PNG_FILTER_AVERAGE : PNG_FILTER_PAETH;
}

static bool repeats(const struct band_place *place, int y)
{
    const struct pixels *picture = &place->picture;
    y += place->top;
    return y > 0 && memcmp(pixels_row(picture, y), pixels_row(picture, y - 1),
                           (size_t)picture->width * 4) == 0;
}

static void filter_row(struct band *band, int y, uint8_t *to)
{
    size_t size = (size_t)band->row_bytes;
    if (repeats(&band->job->place, y)) {
        *to = PNG_FILTER_UP;
        memset(to + 1, 0, size - 1 + ROW_SPARE_BYTES);
        struct row_sums sums = {PNG_FILTER_UP, PNG_FILTER_UP * size};
        band->adler = adler_add_row(band->adler, sums, band->row_bytes);
        return;
    }
    *to = (uint8_t)band->filter;
    if (band->filter == PNG_FILTER_NONE) {
        pack_row(band, to + 1, y);
    } else {
        pack_row(band, band->row, y);
        predict_row(band, band->filter, to + 1);
        uint8_t *next = band->above;
        band->above = band->row;
        band->row = next;
    }
    memset(to + size, 0, ROW_SPARE_BYTES);
    band->adler = band->kernels->adler(band->adler, to, size);
}

/* Each row is searched as soon as it is filtered, while it is in the nearest cache. */
static struct band_row filter_next(struct band *band, int y)
{
    uint8_t *at = band->bytes + (size_t)y * (size_t)band->row_bytes;
    filter_row(band, y, at);
    bool reaches = band->last_whole && at - band->last_whole <= DEFLATE_WINDOW_BYTES;
    int up = reaches ? (int)(at - band->last_whole) : band->pixel_bytes;
    band->last_whole = *at == PNG_FILTER_UP ? band->last_whole : at;
    return (struct band_row){band->bytes, at, band->row_bytes, band->pixel_bytes, up};
}

static size_t code_with_tokens(struct band *band, struct band_scratch *scratch, uint8_t *out)
{
    scratch->found =
        (struct band_tokens){.tokens = scratch->tokens, .upcoming = band->job->upcoming};
    for (int y = 0; y < band->job->place.rows; y++) {
        struct band_row row = filter_next(band, y);
        band->kernels->find_tokens(&row, &scratch->found);
    }
    return block_of_tokens(band->kernels, &scratch->found, out);
}

static size_t code_with_runs(struct band *band, struct zero_run *runs, uint8_t *out)
{
    int rows = band->job->place.rows, count = 0;
    for (int y = 0; y < rows; y++) {
        struct band_row row = filter_next(band, y);
        count += band->kernels->find_runs(&row, runs + count);
    }
    return block_of_runs(band->kernels, band->bytes, (size_t)rows * (size_t)band->row_bytes, runs,
                         count, band->job->upcoming, out);
}

struct deflated_band deflate_band(const struct band_job *job, void *memory, uint8_t *out)
{
    struct band_scratch *scratch = memory;
    int width = job->place.picture.width;
    size_t padded = padded_row_bytes(width, job->samples);
    uint8_t *rows = (uint8_t *)&scratch->tokens[max_tokens(width, job->samples)];
    memset(rows, 0, ROW_SPARE_BYTES);
    memset(rows + padded, 0, ROW_SPARE_BYTES);
    struct band band = {.job = job,
                        .kernels = job->kernels,
                        .row_bytes = png_row_bytes(width, job->samples),
                        .pixel_bytes = png_pixel_bytes(job->samples),
                        .above = rows + ROW_SPARE_BYTES,
                        .row = rows + padded + ROW_SPARE_BYTES,
                        .bytes = rows + 2 * padded,
                        .adler = 1};
    choose_coding(&band);
    if (band.filter != PNG_FILTER_NONE)
        pack_row(&band, band.above, -1);
    size_t size = band.only_runs ? code_with_runs(&band, (struct zero_run *)scratch->tokens, out)
                                 : code_with_tokens(&band, scratch, out);
    return (struct deflated_band){out, size, crc32_gzip_refl(PNG_EMPTY_IDAT_CRC, out, size),
                                  band.adler, band.bytes[0] != PNG_FILTER_NONE};
}
