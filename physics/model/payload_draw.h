// The payload with which a site starts, unless an expression or a file gives it.
#ifndef KMC_MODEL_PAYLOAD_DRAW_H
#define KMC_MODEL_PAYLOAD_DRAW_H

#include "physics/random/random.h"

typedef struct {
    uint64_t key, least;
    uint64_t choices; // 0 gives each site its index, which is also a tracer's first word
} PayloadDraw;

PORTABLE void payload_start_site(const PayloadDraw *draw, int64_t site, uint32_t *payload,
                                 int words) {
    const uint64_t stream = UINT64_MAX; // those of the fills count from 0
    uint64_t bits = draw->choices > 1 ? random_block(draw->key, stream, (uint64_t)site).first : 0;
    payload[0] = (uint32_t)(draw->choices ? draw->least + random_below(bits, draw->choices)
                                          : (uint64_t)site);
    for (int word = 1; word < words; word++)
        payload[word] = 0;
}

#endif
