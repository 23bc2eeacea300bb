// A keyed pseudo-random permutation of [0, size), which gives any one index its place with no
// table: a Feistel network on a slightly larger range, repeated until the result is in range.
#ifndef KMC_SCAN_SHUFFLE_H
#define KMC_SCAN_SHUFFLE_H

#include "physics/random/random.h"

enum { MOST_DOUBLE_ROUNDS = 16 };

// An index is high * 2^low_bits + low, with high below high_count.
typedef struct {
    int64_t size;
    uint32_t low_bits, high_count;
    int32_t double_rounds;
    uint32_t keys[MOST_DOUBLE_ROUNDS][2];
} Shuffle;

// The CPU takes several indices at once, in vectors.
enum { SHUFFLE_BATCH = IS_DEVICE_CODE ? 1 : 64 };

// From the stream of `unit`.
PORTABLE Shuffle shuffle_of(int64_t size, uint64_t key, uint64_t unit) {
    // Short halves mix slowly, so they have a least length, and more rounds.
    Shuffle shuffle = {size, 4, 0, size < 1 << 16 ? MOST_DOUBLE_ROUNDS : 4, {{0, 0}}};
    while (size >> 2 * shuffle.low_bits > 1)
        shuffle.low_bits++;
    shuffle.high_count = size < 256 ? 16 : (uint32_t)((size - 1) >> shuffle.low_bits) + 1;
    for (int round = 0; round < shuffle.double_rounds; round++) {
        RandomBlock block = random_block(key, unit, (uint64_t)round);
        shuffle.keys[round][0] = (uint32_t)block.first;
        shuffle.keys[round][1] = (uint32_t)block.second;
    }
    return shuffle;
}

// Only the high bits are well mixed. The multipliers are those of MurmurHash3.
PORTABLE uint32_t shuffle_mix(uint32_t half, uint32_t key) {
    uint32_t bits = (half + key) * 0x85ebca6b;
    return (bits ^ bits >> 15) * 0xc2b2ae35;
}

// `count` is a constant, and at most SHUFFLE_BATCH.
PORTABLE void shuffle_once(const Shuffle *shuffle, int64_t *indices, int count) {
    uint32_t lows[SHUFFLE_BATCH], highs[SHUFFLE_BATCH];
    uint32_t low_bits = shuffle->low_bits, high_count = shuffle->high_count;
    for (int i = 0; i < count; i++) {
        lows[i] = (uint32_t)indices[i] & ((1u << low_bits) - 1);
        highs[i] = (uint32_t)((uint64_t)indices[i] >> low_bits);
    }
    for (int round = 0; round < shuffle->double_rounds; round++) {
        uint32_t first_key = shuffle->keys[round][0], second_key = shuffle->keys[round][1];
        for (int i = 0; i < count; i++) {
            lows[i] ^= shuffle_mix(highs[i], first_key) >> (32 - low_bits);
            uint32_t high =
                highs[i] +
                (uint32_t)((uint64_t)shuffle_mix(lows[i], second_key) * high_count >> 32);
            highs[i] = high - high_count < high ? high - high_count : high;
        }
    }
    for (int i = 0; i < count; i++)
        indices[i] = (int64_t)highs[i] << low_bits | lows[i];
}

// A negative index has no place, and gets INT64_MAX.
PORTABLE void shuffle_places(const Shuffle *shuffle, const int64_t indices[SHUFFLE_BATCH],
                             int64_t places[SHUFFLE_BATCH]) {
    int64_t size = shuffle->size;
    for (int i = 0; i < SHUFFLE_BATCH; i++)
        places[i] = indices[i];
    shuffle_once(shuffle, places, SHUFFLE_BATCH);
    for (int i = 0; i < SHUFFLE_BATCH; i++) {
        while (indices[i] >= 0 && places[i] >= size)
            shuffle_once(shuffle, &places[i], 1);
        places[i] = indices[i] < 0 ? INT64_MAX : places[i];
    }
}

#endif
