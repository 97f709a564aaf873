/* The motion search that every engine runs, with the same outcome.
 *
 * An anchor is an edge whose next 32 pixels hash to a rare value, so a feature is an anchor
 * wherever it has moved to. Anchors on some rows of the old picture go into a table. Those on some
 * rows of the new picture look themselves up, and each confirmed match votes for its vector. Every
 * tile then tries the winners on its real pixels, so a wrong guess can only cost bytes.
 *
 * Both tables are filled by additions alone, so the order of the threads does not matter, unless
 * thousands of different vectors overflow the votes. */
#pragma once

#include "base/bits.h"
#include "codec/engine.h"
#include "codec/format.h"

#define MOTION_MAX_FOUND 6
#define MOTION_MAX_RECENT 2 /* of the last picture's, in case the sample misses them this time */
#define MOTION_MAX_VECTORS (MOTION_MAX_FOUND + MOTION_MAX_RECENT)

#define ANCHOR_SPAN 32
#define ANCHOR_RARITY_BITS 4
#define ANCHOR_TAPS(TAP)                                                                           \
    TAP(0, 0x9e3779b1U)                                                                            \
    TAP(1, 0x85ebca77U)                                                                            \
    TAP(2, 0xc2b2ae3dU)                                                                            \
    TAP(4, 0x27d4eb2fU)                                                                            \
    TAP(7, 0x165667b1U)                                                                            \
    TAP(10, 0xd3a2646dU)                                                                           \
    TAP(14, 0xfd7046c5U) TAP(19, 0xb55a4f09U) TAP(25, 0x7feb352dU) TAP(31, 0x846ca68bU)

#define REGION_SIDE 256
#define REGIONS_ACROSS 32 /* in larger pictures they wrap around */
#define REGION_COUNT (REGIONS_ACROSS * REGIONS_ACROSS)

#define VOTE_SLOT_BITS 12
#define VOTE_SLOTS (1 << VOTE_SLOT_BITS)
#define VOTE_MAX_PROBES 32
#define VOTES_NEEDED 2
#define ENOUGH_VOTES 4 /* in one region */

#define CHEAP_SEARCH_TILES 32
#define MISSES_BEFORE_REST 3
#define LONGEST_REST 8

struct motion_vectors {
    int count;
    struct motion_vector list[MOTION_MAX_VECTORS];
};

/* What one stream's search carries from picture to picture. It starts zeroed. */
struct motion_memory {
    struct motion_vectors found;
    int misses, rests_left, tiles_at_miss;
};

struct motion_plan {
    bool search;
    int row_shift;  /* one row in every 1 << row_shift is sampled */
    int table_bits; /* the anchor table has 1 << table_bits slots */
};

PORTABLE struct motion_plan motion_plan_for(int changed_tiles)
{
    struct motion_plan plan = {changed_tiles > 0, 0, 0};
    plan.row_shift = (changed_tiles > 8) + (changed_tiles > 32) + (changed_tiles > 128);
    /* As many as the entries if every pixel were an edge. */
    int slots = changed_tiles * (2 * TILE_SIDE * TILE_SIDE >> ANCHOR_RARITY_BITS >> plan.row_shift);
    plan.table_bits = bits_highest((uint32_t)max_int(slots, 1024) - 1) + 1;
    return plan;
}

PORTABLE size_t motion_table_slots(int picture_tiles)
{
    return (size_t)1 << max_int(motion_plan_for(picture_tiles).table_bits,
                                motion_plan_for(128).table_bits);
}

/* Video keeps changing the same area and never matches, so there the search rests. It wakes as soon
 * as the area is different. */
PORTABLE struct motion_plan motion_begin(struct motion_memory *memory, int changed_tiles)
{
    struct motion_plan plan = motion_plan_for(changed_tiles);
    int growth = changed_tiles - memory->tiles_at_miss;
    if (memory->rests_left > 0 && max_int(growth, -growth) <= memory->tiles_at_miss / 8) {
        memory->rests_left--;
        plan.search = false;
    }
    return plan;
}

/* Takes what the search found, best first, and gives the vectors for the tiles to try. */
PORTABLE struct motion_vectors motion_end(struct motion_memory *memory, struct motion_vectors found,
                                          int changed_tiles)
{
    struct motion_vectors vectors = found;
    for (int i = 0; i < min_int(memory->found.count, MOTION_MAX_RECENT); i++) {
        struct motion_vector recent = memory->found.list[i];
        bool listed = false;
        for (int j = 0; j < found.count; j++)
            listed |= found.list[j].dx == recent.dx && found.list[j].dy == recent.dy;
        if (!listed)
            vectors.list[vectors.count++] = recent;
    }
    bool missed = found.count == 0 && changed_tiles > CHEAP_SEARCH_TILES;
    memory->found = found;
    memory->misses = missed ? min_int(memory->misses + 1, MISSES_BEFORE_REST + LONGEST_REST) : 0;
    memory->rests_left = max_int(memory->misses - MISSES_BEFORE_REST, 0);
    memory->tiles_at_miss = changed_tiles;
    return vectors;
}

enum scan_pass {
    SCAN_OLD,
    SCAN_NEW,
    SCAN_NEW_AGAIN, /* on all other rows, in the regions where SCAN_NEW cast too few votes */
};

/* A pass samples this many rows of each group. */
PORTABLE int motion_rows_per_group(enum scan_pass pass, int row_shift)
{
    return pass == SCAN_NEW_AGAIN ? (1 << row_shift) - 1 : 1;
}

/* The rows are scattered, as a fixed step would beat against lines of text. */
PORTABLE int motion_sample_row(enum scan_pass pass, int row_shift, int group, int turn)
{
    uint32_t mixed = (uint32_t)(2 * group + (pass == SCAN_OLD)) * 0x9e3779b1U;
    int row = (int)((mixed ^ mixed >> 15) * 0x85ebca77U >> 24);
    row += pass == SCAN_NEW_AGAIN ? turn + 1 : 0;
    return group << row_shift | (row & ((1 << row_shift) - 1));
}

PORTABLE uint32_t anchor_hash(const uint32_t *pixels)
{
    uint32_t hash = 0;
#define ADD_TAP(offset, factor) hash += pixels[offset] * (factor);
    ANCHOR_TAPS(ADD_TAP)
#undef ADD_TAP
    return hash;
}

PORTABLE bool anchor_hash_is_rare(uint32_t hash)
{
    return hash >> (32 - ANCHOR_RARITY_BITS) == 0;
}

PORTABLE uint32_t motion_region(int x, int y)
{
    return (uint32_t)y / REGION_SIDE % REGIONS_ACROSS * REGIONS_ACROSS +
           (uint32_t)x / REGION_SIDE % REGIONS_ACROSS;
}

/* An anchor has two slots: one for the whole picture, and one for its region, where a feature that
 * is repeated elsewhere may still be unique. */
struct anchor_slots {
    uint32_t anywhere, nearby;
};

PORTABLE struct anchor_slots anchor_slots_of(uint32_t hash, int x, int y, int table_bits)
{
    struct anchor_slots slots = {hash * 0x2c1b3c6dU >> (32 - table_bits),
                                 (hash + motion_region(x, y)) * 0x9e3779b1U >> (32 - table_bits)};
    return slots;
}

/* To add to the slot: a count of one, the place, and some of the hash. A slot that holds more than
 * one anchor is ambiguous, and reads as nothing. */
PORTABLE uint64_t anchor_entry(uint32_t hash, int x, int y)
{
    return 1 | (uint64_t)x << 20 | (uint64_t)y << 35 | (uint64_t)(hash >> 14) << 50;
}

#define ANCHOR_PLACE ((uint64_t)0x3fffffff << 20)

/* Looks up the anchor at x, y of the new picture. Returns its vector, packed, or 0 for none. */
PORTABLE uint32_t anchor_match(const uint64_t *table, struct anchor_slots slots, uint32_t hash,
                               int x, int y, const struct pixels *now, const struct pixels *old)
{
    uint64_t entry = table[slots.anywhere];
    if ((entry & ~ANCHOR_PLACE) != anchor_entry(hash, 0, 0))
        entry = table[slots.nearby];
    int old_x = (int)(entry >> 20 & 0x7fff), old_y = (int)(entry >> 35 & 0x7fff);
    if (entry != anchor_entry(hash, old_x, old_y) || (old_x == x && old_y == y) ||
        old_x + ANCHOR_SPAN > old->width || old_y >= old->height)
        return 0;
    /* One row says little in text, where words repeat. */
    uint32_t differences = 0;
    for (int down = -12; down <= 12; down += 8) {
        if (min_int(y, old_y) + down < 0 || max_int(y, old_y) + down >= now->height)
            continue;
        const uint32_t *here = pixels_row(now, y + down) + x;
        const uint32_t *there = pixels_row(old, old_y + down) + old_x;
        for (int i = 0; i < 8; i++)
            differences |= here[i] ^ there[i];
    }
    return differences ? 0 : (uint32_t)(uint16_t)(old_y - y) << 16 | (uint16_t)(old_x - x);
}

/* A vote slot is the count above the packed vector, so that the largest slot is the winner. */
#define ONE_VOTE ((uint64_t)1 << 32)

PORTABLE uint32_t vote_slot(uint32_t packed_vector, int probe)
{
    return ((packed_vector * 0x9e3779b1U >> (32 - VOTE_SLOT_BITS)) + (uint32_t)probe) % VOTE_SLOTS;
}

PORTABLE struct motion_vector vote_vector(uint64_t slot)
{
    struct motion_vector vector = {(int16_t)(uint16_t)slot, (int16_t)(uint16_t)(slot >> 16)};
    return vector;
}
