#include "codec/cpu/motion_search.h"

#include <string.h>

struct scan {
    struct motion_search *search;
    struct motion_plan plan;
    const struct pixels *now, *old;
    int region_votes[REGION_COUNT];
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
static void scan_span(struct scan *scan, enum scan_pass pass, int y, int next_y,
                      struct tile_span span)
{
    bool old = pass == SCAN_OLD;
    const struct pixels *picture = old ? scan->old : scan->now;
    const uint32_t *row = pixels_row(picture, y);
    const uint32_t *next_row = pixels_row(picture, min_int(next_y, picture->height - 1));
    uint64_t *table = scan->search->anchors;
    for (int left = span.first * TILE_SIDE; left < span.end * TILE_SIDE; left += TILE_SIDE) {
        int *region_votes = &scan->region_votes[motion_region(left, y)];
        if (pass == SCAN_NEW_AGAIN && *region_votes >= ENOUGH_VOTES)
            continue;
        prefetch_tile_row(next_row + left);
        uint32_t hashes[TILE_SIDE];
        uint64_t anchors = scan->search->kernels->find_anchors(row + left, hashes);
        anchors &= bits_below(scan->now->width - ANCHOR_SPAN + 1 - left);
        for (; anchors; anchors &= anchors - 1) {
            int x = left + bits_lowest(anchors);
            uint32_t hash = hashes[x - left];
            struct anchor_slots slots = anchor_slots_of(hash, x, y, scan->plan.table_bits);
            if (old) {
                table[slots.anywhere] += anchor_entry(hash, x, y);
                table[slots.nearby] += anchor_entry(hash, x, y);
                continue;
            }
            uint32_t packed_vector = anchor_match(table, slots, hash, x, y, scan->now, scan->old);
            if (packed_vector) {
                add_vote(scan->search->votes, packed_vector);
                *region_votes += pass == SCAN_NEW;
            }
        }
    }
}

static void scan_picture(struct scan *scan, enum scan_pass pass, const struct tile_set *changed)
{
    int row_shift = scan->plan.row_shift, turns = motion_rows_per_group(pass, row_shift);
    int groups_per_tile = TILE_SIDE >> row_shift;
    for (int group = 0; group << row_shift < changed->height; group++) {
        if (group % groups_per_tile == 0 &&
            !tile_set_any_in_row(changed, group / groups_per_tile)) {
            group += groups_per_tile - 1;
            continue;
        }
        for (int turn = 0; turn < turns; turn++) {
            int y = motion_sample_row(pass, row_shift, group, turn);
            int next_y =
                motion_sample_row(pass, row_shift, group + (turn + 1) / turns, (turn + 1) % turns);
            struct tile_span span = {0};
            while (y < changed->height &&
                   tile_set_next_span(changed, y / TILE_SIDE, changed->columns, &span))
                scan_span(scan, pass, y, next_y, span);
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
    struct scan scan = {search, motion_begin(&search->memory, changed_tiles), now, old, {0}};
    if (!scan.plan.search)
        return (struct motion_vectors){0};
    memset(search->anchors, 0, sizeof *search->anchors << scan.plan.table_bits);
    memset(search->votes, 0, sizeof search->votes);
    for (enum scan_pass pass = SCAN_OLD; pass <= SCAN_NEW_AGAIN; pass++)
        scan_picture(&scan, pass, changed);
    return motion_end(&search->memory, count_votes(search->votes), changed_tiles);
}
