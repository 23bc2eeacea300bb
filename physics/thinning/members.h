// Sets of the members of a batch, which a CPU thread takes through each stage together.
#ifndef KMC_THINNING_MEMBERS_H
#define KMC_THINNING_MEMBERS_H

#include "physics/base/bits.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { BATCH = 64 };

// A bit for each.
typedef uint64_t Members;

PORTABLE int take_member(Members *members) {
    int first = lowest_bit_64(*members);
    *members &= *members - 1;
    return first;
}

PORTABLE Members first_members(int count) {
    return count ? ~(Members)0 >> (BATCH - count) : 0;
}

// Those of the first `count` whose value is below their limit. It reads whole vectors.
PORTABLE Members members_below(const double values[BATCH], const double limits[BATCH], int count) {
    Members below = 0;
#ifdef __AVX2__
    for (int i = 0; i < count; i += 4)
        below |= (Members)_mm256_movemask_pd(_mm256_cmp_pd(_mm256_loadu_pd(values + i),
                                                           _mm256_loadu_pd(limits + i), _CMP_LT_OQ))
                 << i;
#else
    for (int i = 0; i < count; i++)
        below |= (Members)(values[i] < limits[i]) << i;
#endif
    return below & first_members(count);
}

#endif
