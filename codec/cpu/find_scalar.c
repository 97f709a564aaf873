#include "codec/cpu/kernels.h"

static int find_spots_scalar(const uint32_t *row, int count, const struct placed_spot *spots,
                             int spot_count)
{
    int x = 0;
    while (x < count && !spots_fit(row + x, spots, spot_count))
        x++;
    return x;
}

static void planes_row_scalar(uint8_t *to, ptrdiff_t plane_bytes, const uint32_t *from, int count)
{
    for (int x = 0; x < count; x++)
        store_plane_levels(to + x, plane_bytes, from[x]);
}

static void means_row_scalar(uint8_t *to, const uint8_t *upper, const uint8_t *lower, int side,
                             int count)
{
    for (int x = 0; x < count; x++)
        to[x] = (uint8_t)block_mean(upper[x], upper[x + side], lower[x], lower[x + side]);
}

static int sum_of_probes(const struct shape_row *row, const uint8_t *place)
{
    int sum = 0;
    for (int i = 0; i < row->probe_count && sum <= row->max_sum; i++) {
        const struct placed_probe *probe = &row->probes[i];
        bool is_pair = i < row->pair_count;
        int value = is_pair ? half_difference(place[probe->first], place[probe->second])
                            : place[probe->first];
        sum += probe_term(excess_of(value, (uint8_t)probe->lows, (uint8_t)probe->highs),
                          is_pair ? row->pair_gain : row->colour_gain);
        sum = min_int(sum, PROBE_SUM_MAX);
    }
    return sum;
}

static int find_shape_scalar(const struct shape_row *row, int x, int end, uint16_t *sums)
{
    for (; x < end; x += PLANE_CHUNK) {
        bool any = false;
        for (int lane = 0; lane < PLANE_CHUNK; lane++) {
            sums[lane] = (uint16_t)sum_of_probes(row, row->means + x + lane);
            any |= sums[lane] <= row->max_sum;
        }
        if (any)
            break;
    }
    return x;
}

static int strengths_scalar(uint8_t *to, const struct planes *seen, const struct planes *needle,
                            int first_x, int y)
{
    int strongest = 0;
    for (int x = first_x; x < first_x + PLANE_CHUNK; x++) {
        uint32_t around[9] = {0};
        for (int i = 0; i < 9; i++)
            for (int plane = 0; plane < COLOUR_PLANES; plane++)
                around[i] |= (uint32_t)*planes_at(seen, plane, x + i % 3 - 1, y + i / 3 - 1)
                             << 8 * plane;
        to[x - first_x] = (uint8_t)strength_of(around, needle, x, y);
        strongest = max_int(strongest, to[x - first_x]);
    }
    return strongest;
}

void find_kernels_scalar(struct cpu_kernels *kernels)
{
    kernels->find_spots = find_spots_scalar;
    kernels->planes_row = planes_row_scalar;
    kernels->means_row = means_row_scalar;
    kernels->find_shape = find_shape_scalar;
    kernels->strengths = strengths_scalar;
}
