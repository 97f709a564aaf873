/* Deflates the bands of a PNG, one to a job: filter, find matches, then write Huffman codes. */
#include <isa-l/crc.h>
#include <string.h>

#include "codec/cpu/cpu_engine.h"
#include "codec/cpu/huffman.h"
#include "codec/cpu/tokens.h"

#define FILTER_TRIAL_COLUMN_STEP 11
#define PLAIN_TRIAL_STEP 8     /* rows */
#define PLAIN_MATCHING_SHARE 8 /* at most one word in so many of a photograph */

struct deflate_job {
    const struct cpu_kernels *kernels;
    const struct pixels *pixels; /* the first picture */
    enum png_samples samples;
    int row_bytes;
    uint16_t wanted[PNG_MAX_BANDS]; /* the bands' numbers */
    int count;
    uint8_t *slots;    /* png_band_max_bytes for each, if threads share them */
    uint8_t *in_order; /* otherwise, where the next one goes */
    uint8_t *places[PNG_MAX_BANDS];
    struct deflated_band *bands;
};

/* Three areas follow: the tokens, two rows as they are, and the filtered rows. */
struct deflate_scratch {
    struct band_tokens found;
    uint64_t tokens[];
};

static size_t max_tokens(const struct deflate_job *job)
{
    int per_row = job->pixels->width * (job->samples == PNG_SAMPLES_RGBA ? 2 : 1) + 3;
    return (size_t)per_row * PNG_BAND_ROWS + TOKEN_BATCH;
}

static size_t padded_row_bytes(const struct deflate_job *job)
{
    return (size_t)job->row_bytes + 2 * ROW_SPARE_BYTES;
}

static enum png_filter choose_filter(const struct deflate_job *job, const struct band_place *place)
{
    int64_t gain = 0;
    for (int y = FILTER_TRIAL_FIRST; y < place->rows; y += FILTER_TRIAL_STEP) {
        for (int x = 1; x < job->pixels->width; x += FILTER_TRIAL_COLUMN_STEP)
            gain += paeth_gain(&place->picture, job->samples, x, place->top + y);
    }
    return gain > 0 ? PNG_FILTER_PAETH : PNG_FILTER_NONE;
}

static void pack_row(const struct deflate_job *job, uint8_t *to, const struct pixels *picture,
                     int y)
{
    job->kernels->pack_samples(to, pixels_row(picture, y), picture->width, picture->order,
                               job->samples);
}

static bool repeats(const struct pixels *pixels, int y)
{
    return y > 0 &&
           memcmp(pixels_row(pixels, y), pixels_row(pixels, y - 1), (size_t)pixels->width * 4) == 0;
}

static void filter_rows(const struct deflate_job *job, const struct band_rows *band,
                        const struct band_place *place, uint8_t *two_rows)
{
    const struct pixels *picture = &place->picture;
    int top = place->top;
    uint8_t *above = two_rows + ROW_SPARE_BYTES, *row = above + padded_row_bytes(job);
    if (band->filter == PNG_FILTER_PAETH) {
        memset(two_rows, 0, 2 * padded_row_bytes(job));
        if (top > 0)
            pack_row(job, above, picture, top - 1);
    }
    for (int y = 0; y < band->rows; y++) {
        uint8_t *to = band->bytes + (size_t)y * (size_t)job->row_bytes + 1;
        to[-1] = (uint8_t)(repeats(picture, top + y) ? PNG_FILTER_UP : band->filter);
        if (to[-1] == PNG_FILTER_UP) {
            memset(to, 0, (size_t)job->row_bytes - 1);
        } else if (to[-1] == PNG_FILTER_NONE) {
            pack_row(job, to, picture, top + y);
        } else {
            pack_row(job, row, picture, top + y);
            job->kernels->paeth_row(to, row, above, job->row_bytes - 1, band->pixel_bytes);
            uint8_t *next = above;
            above = row;
            row = next;
        }
    }
}

/* A photograph has next to no matches, so it is written byte by byte, with codes from some of its
 * rows. Returns whether this band is one, and then its counts. */
static bool count_plain(const struct band_rows *band, uint32_t *counts)
{
    if (band->filter != PNG_FILTER_PAETH || band->rows < PLAIN_TRIAL_STEP)
        return false;
    int words = 0, matching = 0;
    for (int y = PLAIN_TRIAL_STEP / 2; y < band->rows; y += PLAIN_TRIAL_STEP) {
        const uint8_t *row = band->bytes + (size_t)y * (size_t)band->row_bytes;
        for (const uint8_t *at = row; at + 16 <= row + band->row_bytes; at += 16, words++)
            matching += (memcmp(at, at - band->pixel_bytes, 16) == 0) |
                        (memcmp(at, at - band->row_bytes, 16) == 0);
    }
    if (matching * PLAIN_MATCHING_SHARE >= words)
        return false;
    uint32_t tables[4][256] = {0};
    for (int y = PLAIN_TRIAL_STEP / 2; y < band->rows; y += PLAIN_TRIAL_STEP) {
        const uint8_t *row = band->bytes + (size_t)y * (size_t)band->row_bytes;
        for (const uint8_t *at = row; at + 4 <= row + band->row_bytes; at += 4) {
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++)
                tables[i][at[i]]++;
        }
    }
    for (int byte = 0; byte < 256; byte++)
        counts[byte] =
            1 + 4 * (tables[0][byte] + tables[1][byte] + tables[2][byte] + tables[3][byte]);
    return true;
}

/* Neighbouring tokens are often alike, so they take turns at the tables, and no count waits for the
 * one before. */
static void count_parts(const struct band_tokens *found, uint32_t *part_counts)
{
    uint32_t tables[TOKEN_BATCH][TOKEN_PARTS] = {0};
    for (size_t first = 0; first < found->count; first += TOKEN_BATCH) {
#pragma GCC unroll 4
        for (size_t i = 0; i < TOKEN_BATCH; i++) {
            uint64_t token = found->tokens[first + i];
            tables[i][(uint16_t)token]++;
            tables[i][(uint16_t)(token >> 16)]++;
            tables[i][(uint16_t)(token >> 32)]++;
        }
    }
    for (size_t i = 0; i < TOKEN_BATCH; i++) {
        for (int part = 0; part < TOKEN_PARTS; part++)
            part_counts[part] += tables[i][part];
    }
}

static void count_symbols(const struct band_tokens *found, uint32_t *counts)
{
    uint32_t part_counts[TOKEN_PARTS] = {0};
    count_parts(found, part_counts);
    memcpy(counts, part_counts, 256 * sizeof *counts);
    for (int length = DEFLATE_MIN_MATCH; length <= DEFLATE_MAX_MATCH; length++)
        counts[length_symbol(length).symbol] += part_counts[PART_LENGTH + length];
    memcpy(&counts[LITLEN_SYMBOLS], &part_counts[PART_DISTANCE], DISTANCE_SYMBOLS * sizeof *counts);
}

static void fill_part_codes(const uint8_t *lengths, const uint16_t *codes, struct part_codes *parts)
{
    for (int part = 0; part < TOKEN_PARTS; part++) {
        struct deflate_symbol coded = {part, 0, 0};
        if (part >= PART_EXTRA_BITS)
            coded = (struct deflate_symbol){-1, part - PART_EXTRA_BITS, 0};
        else if (part >= PART_DISTANCE)
            coded.symbol = LITLEN_SYMBOLS + part - PART_DISTANCE;
        else if (part >= 256)
            coded = length_symbol(part - PART_LENGTH);
        int length = coded.symbol < 0 ? 0 : lengths[coded.symbol];
        uint32_t bits = length ? codes[coded.symbol] | (uint32_t)coded.extra << length : 0;
        parts->of[part] = bits << 8 | (uint32_t)(length + coded.extra_bits);
    }
}

static size_t write_block(const struct cpu_kernels *kernels, const struct band_rows *band,
                          struct band_tokens *found, uint8_t *out)
{
    uint32_t counts[BLOCK_SYMBOLS] = {0};
    uint8_t lengths[BLOCK_SYMBOLS] = {0};
    uint16_t codes[BLOCK_SYMBOLS];
    struct part_codes parts;
    bool is_plain = count_plain(band, counts);
    if (!is_plain) {
        kernels->find_tokens(band, found);
        for (size_t i = 0; i < TOKEN_BATCH; i++)
            found->tokens[found->count + i] = EMPTY_TOKEN;
        count_symbols(found, counts);
    }
    block_counts_complete(counts);
    huffman_build(counts, LITLEN_SYMBOLS, is_plain ? PLAIN_MAX_BITS : HUFFMAN_MAX_BITS, lengths,
                  codes);
    huffman_build(counts + LITLEN_SYMBOLS, DISTANCE_SYMBOLS, HUFFMAN_MAX_BITS,
                  lengths + LITLEN_SYMBOLS, codes + LITLEN_SYMBOLS);
    fill_part_codes(lengths, codes, &parts);

    struct bit_writer writer = {.at = out};
    block_header_write(&writer, lengths);
    if (is_plain)
        kernels->write_plain(&writer, band->bytes, (size_t)band->rows * (size_t)band->row_bytes,
                             &parts);
    else
        kernels->write_tokens(&writer, found, &parts);
    block_end_write(&writer, codes[END_OF_BLOCK], lengths[END_OF_BLOCK]);
    return (size_t)(writer.at - out);
}

static struct upcoming upcoming_band(const struct deflate_job *job, int index)
{
    if (index >= job->count)
        return (struct upcoming){0};
    struct band_place place = png_band_place(job->pixels, job->wanted[index]);
    const uint32_t *bottom = pixels_row(&place.picture, place.top + place.rows - 1);
    return (struct upcoming){(const uint8_t *)pixels_row(&place.picture, place.top),
                             (const uint8_t *)(bottom + place.picture.width)};
}

/* From the end of a band to the start of the next. */
static size_t gap_after(const struct deflate_job *job, int band)
{
    bool ends_picture = (band + 1) % png_band_count(job->pixels->height) == 0;
    return PNG_CHUNK_FRAME_BYTES + (ends_picture ? PNG_FILE_FRAME_BYTES : 0);
}

static void deflate_band(void *context, int index, void *memory)
{
    struct deflate_job *job = context;
    struct deflate_scratch *scratch = memory;
    uint8_t *two_rows = (uint8_t *)&scratch->tokens[max_tokens(job)];
    int band = job->wanted[index];
    struct band_place place = png_band_place(job->pixels, band);
    struct band_rows rows = {
        .bytes = two_rows + 2 * padded_row_bytes(job),
        .rows = place.rows,
        .row_bytes = job->row_bytes,
        .pixel_bytes = png_pixel_bytes(job->samples),
    };
    rows.filter = choose_filter(job, &place);
    filter_rows(job, &rows, &place, two_rows);
    size_t size = (size_t)rows.rows * (size_t)rows.row_bytes;
    memset(rows.bytes + size, 0, ROW_SPARE_BYTES);

    memset(&scratch->found, 0, sizeof scratch->found);
    scratch->found.tokens = scratch->tokens;
    scratch->found.upcoming = upcoming_band(job, index + 1);
    size_t slot_bytes = png_band_max_bytes(job->pixels->width, job->samples);
    uint8_t *out = job->slots ? job->slots + (size_t)index * slot_bytes : job->in_order;
    size_t coded_size = write_block(job->kernels, &rows, &scratch->found, out);
    if (!job->slots)
        job->in_order += coded_size + gap_after(job, band);
    job->bands[band] = (struct deflated_band){
        out, coded_size, crc32_gzip_refl(PNG_EMPTY_IDAT_CRC, out, coded_size),
        job->kernels->adler(rows.bytes, size), rows.bytes[0] != PNG_FILTER_NONE};
}

static void place_band(void *context, int index, void *scratch)
{
    (void)scratch;
    const struct deflate_job *job = context;
    struct deflated_band *band = &job->bands[job->wanted[index]];
    band->data = memcpy(job->places[index], band->data, band->size);
}

static int place_bands(struct cpu_engine *cpu, struct deflate_job *job, struct error *err)
{
    uint8_t *place = job->in_order;
    for (int i = 0; i < job->count; i++) {
        job->places[i] = place;
        place += job->bands[job->wanted[i]].size + gap_after(job, job->wanted[i]);
    }
    struct parallel_jobs jobs = {place_band, job, job->count, 0,
                                 workers_threads_for(cpu->workers, place - job->in_order)};
    return workers_run(cpu->workers, &jobs, err);
}

int cpu_deflate_bands(struct engine *engine, const struct deflate_request *request,
                      struct deflated_band *bands, struct error *err)
{
    struct cpu_engine *cpu = cpu_engine_of(engine);
    const struct pixels *pixels = &request->pixels;
    enum png_samples samples = request->samples;
    struct deflate_job job = {.kernels = &cpu->kernels,
                              .pixels = pixels,
                              .samples = samples,
                              .row_bytes = png_row_bytes(pixels->width, samples),
                              .bands = bands};
    job.count = png_list_bands(request, job.wanted);
    struct parallel_jobs jobs = {.run = deflate_band, .context = &job, .count = job.count};
    jobs.scratch_bytes = sizeof(struct deflate_scratch) + max_tokens(&job) * sizeof(uint64_t) +
                         (PNG_BAND_ROWS + 2) * padded_row_bytes(&job);
    /* A pixel costs about twice as much here as in the stream. */
    jobs.threads =
        workers_threads_for(cpu->workers, (int64_t)2 * job.count * PNG_BAND_ROWS * pixels->width);
    size_t all_slots = (size_t)job.count * png_band_max_bytes(pixels->width, samples);
    size_t file_bytes = all_slots + (size_t)(request->count + 1) * PNG_FILE_FRAME_BYTES;
    int status = bytes_reserve(&cpu->bands, file_bytes + (jobs.threads > 1 ? all_slots : 0), err);
    if (status < 0)
        return status;
    job.in_order = cpu->bands.data + PNG_FILE_FRAME_BYTES;
    job.slots = jobs.threads > 1 ? cpu->bands.data + file_bytes : NULL;
    status = workers_run(cpu->workers, &jobs, err);
    return status == 0 && job.slots ? place_bands(cpu, &job, err) : status;
}
