// Finds and counts the bits that are set in a word. A GPU takes longer for one of 64 bits.
#ifndef KMC_BASE_BITS_H
#define KMC_BASE_BITS_H

#include "physics/base/portable.h"

// For these three, `bits` is not 0.
PORTABLE int lowest_bit(uint32_t bits) {
#ifdef __CUDACC__
    return __ffs(bits) - 1;
#else
    return __builtin_ctz(bits);
#endif
}

PORTABLE int lowest_bit_64(uint64_t bits) {
#ifdef __CUDACC__
    return __ffsll((long long)bits) - 1;
#else
    return __builtin_ctzll(bits);
#endif
}

PORTABLE int highest_bit_64(uint64_t bits) {
#ifdef __CUDACC__
    return 63 - __clzll((long long)bits);
#else
    return 63 - __builtin_clzll(bits);
#endif
}

PORTABLE int bit_count(uint32_t bits) {
#ifdef __CUDACC__
    return __popc(bits);
#else
    return __builtin_popcount(bits);
#endif
}

PORTABLE uint32_t bit_count_64(uint64_t bits) {
#ifdef __CUDACC__
    return (uint32_t)__popcll(bits);
#else
    return (uint32_t)__builtin_popcountll(bits);
#endif
}

#endif
