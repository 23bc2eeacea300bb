// The random numbers of the direct method.
#ifndef KMC_DIRECT_DRAWS_H
#define KMC_DIRECT_DRAWS_H

#include "physics/base/maths.h"
#include "physics/random/blocks.h"

// Those of one event.
typedef struct __attribute__((aligned(16))) {
    double pick; // uniform
    double wait; // exponential, with mean 1
} Draw;

PORTABLE Draw draw_of_bits(uint64_t first, uint64_t second) {
    Draw draw = {random_uniform(first), random_wait(second)};
    return draw;
}

PORTABLE Draw draw_at(uint64_t key, uint64_t index) {
    RandomBlock block = random_block(key, 0, index);
    return draw_of_bits(block.first, block.second);
}

// For a CPU. `count` is a multiple of BLOCKS_TOGETHER.
PORTABLE_CALL void draw_in_vectors(uint64_t key, uint64_t index, int count, Draw *draws) {
    for (const Draw *end = draws + count; draws < end; draws += BLOCKS_TOGETHER) {
        uint64_t units[BLOCKS_TOGETHER] = {}, indices[BLOCKS_TOGETHER];
        for (int i = 0; i < BLOCKS_TOGETHER; i++)
            indices[i] = index++;
        RandomBlocks blocks;
        random_blocks(key, units, indices, &blocks);
        IN_VECTORS
        for (int i = 0; i < BLOCKS_TOGETHER; i++)
            draws[i] = draw_of_bits(blocks.first[i], blocks.second[i]);
    }
}

#endif
