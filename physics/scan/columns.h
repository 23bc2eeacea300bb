// The passes that find how high a film stands in each column.
#ifndef KMC_SCAN_COLUMNS_H
#define KMC_SCAN_COLUMNS_H

#include "physics/scan/strips.h"

// The heights of the columns that the strip lies in. A column is the cells above one another.
PORTABLE uint32_t *columns_of(const Share *share, const Strip *strip) {
    const Gauge *gauge = share->gauge;
    return share->work + strip->x +
           (gauge->up == 2 ? (int64_t)strip->at.cell[1] * gauge->length : 0);
}

PORTABLE uint32_t level_of(const Gauge *gauge, const Strip *strip) {
    return gauge->up == 2 ? strip->at.cell[2] : strip->at.cell[1];
}

// One strip of each column does.
PORTABLE bool owns_columns(const Gauge *gauge, const Strip *strip) {
    return strip->at.basis == 0 && level_of(gauge, strip) == 0;
}

PORTABLE void start_columns(const Share *share) {
    for (int64_t index = share->first; index < share->end; index += share->team.width) {
        Strip strip = strip_at(share->gauge, index);
        share->bits[index] = pack_strip(share, &strip);
        for (int bit = 0; owns_columns(share->gauge, &strip) && bit < strip.count; bit++)
            columns_of(share, &strip)[bit] = 0;
    }
}

PORTABLE void raise_columns(const Share *share) {
    const Gauge *gauge = share->gauge;
    const Divisor *size = gauge->strips.size;
    int64_t to_above = (int64_t)gauge->strips.basis_count.value * size[0].value *
                       (gauge->up == 2 ? size[1].value : 1);
    for (int64_t index = share->first; index < share->end; index += share->team.width) {
        uint64_t tops = share->bits[index].first;
        if (!tops)
            continue;
        Strip strip = strip_at(gauge, index);
        uint32_t level = level_of(gauge, &strip) - (uint32_t)gauge->low[gauge->up];
        if (index + to_above < share->job->end_strip &&
            level + 1 < (uint32_t)gauge->width[gauge->up])
            tops &= ~share->bits[index + to_above].first;
        uint32_t height = level * gauge->layers_a_cell + gauge->basis[strip.at.basis].layer;
        for (; tops; tops &= tops - 1) {
            uint32_t *column = columns_of(share, &strip) + lowest_bit_64(tops);
            if (share->is_shared)
                raise_atomically(column, height);
            else
                *column = *column < height ? height : *column;
        }
    }
}

#endif
