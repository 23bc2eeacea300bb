// Counter-based random numbers: Philox4x32-10 from cuRAND on the GPU, and the same bits on the
// CPU. A stream has no state but the index of its next block.
#ifndef KMC_RANDOM_RANDOM_H
#define KMC_RANDOM_RANDOM_H

#include "physics/base/maths.h"

#ifdef __CUDACC__
#include <curand_kernel.h>
#endif

typedef enum { RANDOM_INITIAL_STATE, RANDOM_EVENTS, RANDOM_TILES, RANDOM_SURVEY } RandomPurpose;

typedef struct {
    uint64_t first, second;
} RandomBlock;

// Philox's multipliers, and what each round adds to the halves of its key.
#define PHILOX_LOW 0xD2511F53u
#define PHILOX_HIGH 0xCD9E8D57u
#define PHILOX_LOW_STEP 0x9E3779B9u
#define PHILOX_HIGH_STEP 0xBB67AE85u
enum { PHILOX_ROUNDS = 10 };

// Block `index` (below 2^62) of the stream of `unit`, a replica, tile or site.
PORTABLE RandomBlock random_block(uint64_t key, uint64_t unit, uint64_t index) {
#ifdef __CUDACC__
    curandStatePhilox4_32_10_t state;
    curand_init(key, unit, 4 * index, &state);
    uint4 drawn = curand4(&state);
    const uint32_t words[4] = {drawn.x, drawn.y, drawn.z, drawn.w};
#else
    // Written out, as conda has no package of Random123. The tests compare the two.
    uint32_t words[4] = {(uint32_t)index, (uint32_t)(index >> 32), (uint32_t)unit,
                         (uint32_t)(unit >> 32)};
#pragma GCC unroll 10
    for (uint32_t round = 0; round < PHILOX_ROUNDS; round++) {
        uint64_t low = (uint64_t)PHILOX_LOW * words[0], high = (uint64_t)PHILOX_HIGH * words[2];
        words[0] = (uint32_t)(high >> 32) ^ words[1] ^ ((uint32_t)key + round * PHILOX_LOW_STEP);
        words[1] = (uint32_t)high;
        words[2] =
            (uint32_t)(low >> 32) ^ words[3] ^ ((uint32_t)(key >> 32) + round * PHILOX_HIGH_STEP);
        words[3] = (uint32_t)low;
    }
#endif
    RandomBlock block = {(uint64_t)words[0] << 32 | words[1], (uint64_t)words[2] << 32 | words[3]};
    return block;
}

// The key of the streams that one replica of one sweep point uses for one purpose.
PORTABLE uint64_t random_key(uint64_t seed, uint32_t point, uint32_t replica,
                             RandomPurpose purpose) {
    return random_block(seed, (uint64_t)point << 32 | replica, purpose).first;
}

// Uniform on the 2^52 midpoints in (0, 1), so never 0 and never 1.
PORTABLE double random_uniform(uint64_t bits) {
    return double_of_bits(bits >> 12 | 0x3ff0000000000000) - (1 - 0x1p-53);
}

// Exponential, with mean 1.
PORTABLE double random_wait(uint64_t bits) {
    return -portable_log(random_uniform(bits));
}

// Uniform in [0, bound), with a bias below bound / 2^64.
PORTABLE uint64_t random_below(uint64_t bits, uint64_t bound) {
    return (uint64_t)((Wide)bits * bound >> 64);
}

#endif
