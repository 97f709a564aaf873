#include "codec/cpu/motion_search.h"

#include <string.h>

struct scan {
    struct motion_search *search;
    struct motion_plan plan;
    const struct pixels *now, *old;
};

static void add_vote(uint64_t *votes, uint32_t packed_vector)
{
    for (int probe = 0; probe < VOTE_MAX_PROBES; probe++) {
        uint64_t *slot = &votes[vote_slot(packed_vector, probe)];
        if (*slot == 0 || (uint32_t)*slot == packed_vector) {
            *slot = (*slot | packed_vector) + ONE_VOTE;
            return;
        }
    }
}

/* Anchors of the old picture enter the table, and those of the new one vote. */
static void scan_span(const struct scan *scan, bool old, int y, struct tile_span span)
{
    const struct pixels *picture = old ? scan->old : scan->now;
    for (int left = span.first * TILE_SIDE; left < span.end * TILE_SIDE; left += TILE_SIDE) {
        uint32_t hashes[TILE_SIDE];
        uint64_t anchors =
            scan->search->kernels->find_anchors(pixels_row(picture, y) + left, hashes);
        anchors &= bits_below(picture->width - ANCHOR_SPAN + 1 - left);
        for (; anchors; anchors &= anchors - 1) {
            int x = left + bits_lowest(anchors);
            uint32_t hash = hashes[x - left];
            uint64_t *slot = &scan->search->anchors[anchor_slot(hash, scan->plan.table_bits)];
            if (old) {
                *slot += anchor_entry(hash, x, y);
                continue;
            }
            uint32_t packed_vector = anchor_match(*slot, hash, x, y, scan->now, scan->old);
            if (packed_vector)
                add_vote(scan->search->votes, packed_vector);
        }
    }
}

static void scan_picture(const struct scan *scan, bool old, const struct tile_set *changed)
{
    int groups = TILE_SIDE >> scan->plan.row_shift;
    for (int row = 0; row < changed->rows; row++) {
        for (struct tile_span span = {0};
             tile_set_next_span(changed, row, changed->columns, &span);) {
            for (int group = row * groups; group < (row + 1) * groups; group++) {
                int y = motion_sample_row(group, scan->plan.row_shift, old);
                if (y < changed->height)
                    scan_span(scan, old, y, span);
            }
        }
    }
}

static struct motion_vectors count_votes(const uint64_t *votes)
{
    uint64_t best[MOTION_MAX_FOUND + 1] = {0};
    for (int slot = 0; slot < VOTE_SLOTS; slot++) {
        if (votes[slot] < VOTES_NEEDED * ONE_VOTE)
            continue;
        int place = MOTION_MAX_FOUND;
        for (; place > 0 && best[place - 1] < votes[slot]; place--)
            best[place] = best[place - 1];
        best[place] = votes[slot];
    }
    struct motion_vectors found = {0};
    for (; found.count < MOTION_MAX_FOUND && best[found.count]; found.count++)
        found.list[found.count] = vote_vector(best[found.count]);
    return found;
}

struct motion_vectors motion_search_run(struct motion_search *search, const struct pixels *now,
                                        const struct pixels *old, const struct tile_set *changed)
{
    int changed_tiles = tile_set_marked(changed, changed->count);
    struct scan scan = {search, motion_begin(&search->memory, changed_tiles), now, old};
    if (!scan.plan.search)
        return (struct motion_vectors){0};
    memset(search->anchors, 0, sizeof *search->anchors << scan.plan.table_bits);
    memset(search->votes, 0, sizeof search->votes);
    scan_picture(&scan, true, changed);
    scan_picture(&scan, false, changed);
    return motion_end(&search->memory, count_votes(search->votes), changed_tiles);
}
