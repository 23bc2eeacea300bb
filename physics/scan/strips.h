// What the passes that measure structure share: strips, their bits, and their neighbours.
#ifndef KMC_SCAN_STRIPS_H
#define KMC_SCAN_STRIPS_H

#include "physics/base/bits.h"
#include "physics/scan/structure_job.h"

// One thread's share of an item.
typedef struct {
    const StructureJob *job;
    const Gauge *gauge;
    LatticeStore lattice;
    int64_t first, end; // strips, of which it takes every team.width'th
    bool is_shared;     // other threads work on this lattice
    StripBits *bits;
    uint32_t *work;
    uint32_t *counts; // the item's, for each word
    uint64_t *words;
    Team team;
} Share;

// The sites of one basis site along x.
typedef struct {
    int64_t first_strip, first_site; // later ones are `step` apart
    int32_t step;
} Line;

typedef struct {
    Position at; // its cell along x counts strips
    Line line;
    int32_t x, count; // of its first site, and how many it has
    int64_t first_site;
} Strip;

// Those of a word whose numbers are below `end`.
PORTABLE uint64_t bits_below(int32_t end) {
    return end <= 0 ? 0 : end >= STRIP_SITES ? ~(uint64_t)0 : ((uint64_t)1 << end) - 1;
}

PORTABLE Line line_at(const Gauge *gauge, uint32_t y, uint32_t z, int32_t basis) {
    const Geometry *strips = &gauge->strips;
    int32_t step = (int32_t)strips->basis_count.value;
    int64_t before = ((int64_t)z * strips->size[1].value + y) * step;
    Line line = {before * strips->size[0].value + basis, before * gauge->length + basis, step};
    return line;
}

PORTABLE Strip strip_at(const Gauge *gauge, int64_t index) {
    Strip strip;
    strip.at = position_of(&gauge->strips, index);
    strip.line = line_at(gauge, strip.at.cell[1], strip.at.cell[2], strip.at.basis);
    strip.x = (int32_t)strip.at.cell[0] << gauge->shift;
    int32_t left = gauge->length - strip.x;
    strip.count = left >> gauge->shift ? 1 << gauge->shift : left;
    strip.first_site = strip.line.first_site + (int64_t)strip.x * strip.line.step;
    return strip;
}

PORTABLE int64_t site_in(const Strip *strip, int bit) {
    return strip->first_site + (int64_t)bit * strip->line.step;
}

PORTABLE int32_t payload_at(const Share *share, int64_t site) {
    return ((const int32_t *)share->lattice.payload)[site];
}

// The roles of up to eight sites, a byte for each role.
PORTABLE uint32_t pack_byte(const Share *share, const Strip *strip, int from, int count,
                            bool has_keys) {
    const uint16_t *roles = share->gauge->roles_of_code;
    const char *codes = share->lattice.species;
    uint32_t packed = 0;
    UNROLLED
    for (int i = 0; i < 8; i++) {
        int64_t site = site_in(strip, from + i);
        if (i < count)
            packed |=
                (uint32_t)roles[has_keys ? ((const uint16_t *)codes)[site] : (uint8_t)codes[site]]
                << i;
    }
    return packed;
}

// Sites outside the gauge's cells have no role.
PORTABLE StripBits pack_strip(const Share *share, const Strip *strip) {
    const Gauge *gauge = share->gauge;
    StripBits bits = {0, 0};
    uint32_t roles = gauge->basis[strip->at.basis].roles;
    for (int axis = 1; axis < 3; axis++)
        if (strip->at.cell[axis] - (uint32_t)gauge->low[axis] >= (uint32_t)gauge->width[axis])
            roles = 0;
    for (int from = 0; roles && from < strip->count; from += 8) {
        bool has_keys = share->lattice.key_radix;
        // Each of the first two compiles to a loop with no test.
        uint32_t packed = from + 8 > strip->count
                              ? pack_byte(share, strip, from, strip->count - from, has_keys)
                          : has_keys ? pack_byte(share, strip, from, 8, true)
                                     : pack_byte(share, strip, from, 8, false);
        bits.first |= (uint64_t)(packed & 0xff) << from;
        bits.second |= (uint64_t)(packed >> 8) << from;
    }
    int32_t low = gauge->low[0] - strip->x;
    uint64_t inside = bits_below(low + gauge->width[0]) & ~bits_below(low);
    bits.first &= roles & IS_FIRST ? inside : 0;
    bits.second &= roles & IS_SECOND ? inside : 0;
    return bits;
}

// False past an open edge along y or z.
PORTABLE bool find_line(const Gauge *gauge, const Strip *strip, const Offset *offset, Line *line) {
    const Geometry *strips = &gauge->strips;
    uint32_t y = shifted_cell(strips, &strip->at, offset, 1);
    uint32_t z = shifted_cell(strips, &strip->at, offset, 2);
    *line = line_at(gauge, y, z, offset->basis);
    return y < strips->size[1].value && z < strips->size[2].value;
}

// Adds the bits of a strip's length of sites from `x` on, of which those outside the box have none.
PORTABLE void read_line(const Share *share, Line line, int32_t x, StripBits *bits) {
    int32_t strip = x >> share->gauge->shift, shift = x & ((1 << share->gauge->shift) - 1);
    uint32_t strips = share->gauge->strips.size[0].value;
    const StripBits *stored = share->bits + line.first_strip;
    if ((uint32_t)strip < strips) {
        bits->first |= stored[(int64_t)strip * line.step].first >> shift;
        bits->second |= stored[(int64_t)strip * line.step].second >> shift;
    }
    if (shift && (uint32_t)++strip < strips) {
        bits->first |= stored[(int64_t)strip * line.step].first << (STRIP_SITES - shift);
        bits->second |= stored[(int64_t)strip * line.step].second << (STRIP_SITES - shift);
    }
}

// For each site of the strip, the bits of the site in `line` that is `offset` from it.
PORTABLE StripBits bits_beside(const Share *share, const Strip *strip, Line line,
                               const Offset *offset) {
    StripBits bits = {0, 0};
    int32_t x = strip->x + offset->cell[0], wrap = (int32_t)share->gauge->strips.wrap[0];
    read_line(share, line, x, &bits);
    if (wrap && x - wrap > -strip->count)
        read_line(share, line, x - wrap, &bits);
    return bits;
}

PORTABLE void add_to(uint32_t *word, uint32_t added, bool is_shared) {
    if (is_shared)
        add_atomically(word, added);
    else
        *word += added;
}

// Every lane of the team calls this.
PORTABLE void add_to_word(const Share *share, int word, uint64_t added) {
    uint64_t sum = (uint64_t)team_sum(added);
    if (share->team.lane % 32 == 0 && sum)
        long_add_atomically(share->words + word, sum);
}

#endif
