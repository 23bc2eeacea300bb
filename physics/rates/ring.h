// Reads the labels of a Ring, as a bit for each of its sites.
#ifndef KMC_RATES_RING_H
#define KMC_RATES_RING_H

#include "physics/base/bits.h"
#include "physics/rates/match.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

typedef struct {
    uint32_t present;  // the sites that are in the box, and hold a species that counts
    uint32_t like_old; // of those, the ones with the anchor's label
    uint32_t like_new; // with the label that is on offer
} RingBits;

typedef struct {
    uint32_t of_site[MOST_RING_SITES];
} RingLabels;

PORTABLE const CountedSite *ring_sites(const View *view, const Ring *ring) {
    return view->tables->counted_sites + ring->count.sites.first;
}

// Of a site that is present.
PORTABLE uint32_t ring_label(const View *view, const Position *at, const Ring *ring, int place) {
    return view->payload[site_at(&view->tables->geometry, at, &ring_sites(view, ring)[place].site)];
}

// The bits of sites that are not present mean nothing.
PORTABLE uint32_t ring_like(const RingLabels *labels, uint32_t label) {
    uint32_t like = 0;
#ifdef __AVX2__
    UNROLLED
    for (uint32_t i = 0; i < MOST_RING_SITES; i += 8) {
        __m256i eight = _mm256_loadu_si256((const __m256i *)(labels->of_site + i));
        __m256i same = _mm256_cmpeq_epi32(eight, _mm256_set1_epi32((int32_t)label));
        like |= (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(same)) << i;
    }
#else
    UNROLLED_ON_DEVICE
    for (uint32_t i = 0; i < MOST_RING_SITES; i++)
        like |= (uint32_t)(labels->of_site[i] == label) << i;
#endif
    return like;
}

// Leaves `like_new` empty. Every loop has a fixed length, which keeps a GPU's labels in registers.
PORTABLE RingBits ring_read(const View *view, const Position *at, const Ring *ring,
                            RingLabels *labels) {
    const CountedSite *sites = ring_sites(view, ring);
    int count = ring->count.sites.count;
    RingBits bits = {~0u >> (MOST_RING_SITES - count), 0, 0};
    if (at->is_inner) {
        const uint32_t *payload = view->payload + at->cell_start;
        UNROLLED_FULLY
        for (int i = 0; i < MOST_RING_SITES; i++)
            labels->of_site[i] = i < count ? payload[sites[i].site.linear] : 0;
    } else {
        uint32_t read[MOST_RING_SITES] = {};
        NOT_UNROLLED
        for (int i = 0; i < count; i++) {
            SiteIndex site = site_at(&view->tables->geometry, at, &sites[i].site);
            read[i] = site == NO_SITE ? 0 : view->payload[site];
        }
        memcpy(labels->of_site, read, sizeof read);
    }
    int to_test = ring->count.is_bare ? 0 : count;
    UNROLLED_FOURFOLD
    for (int i = 0; i < to_test; i++)
        bits.present ^= (uint32_t)!view->tables
                            ->members[sites[i].first_member + species_at(view, at, &sites[i].site)]
                        << i;
    bits.like_old = bits.present & ring_like(labels, view->payload[at->cell_start + at->basis]);
    return bits;
}

// By the bonds that a move breaks and those that it makes, counted over the whole ring.
PORTABLE int ring_rate_index(const Ring *ring, const RingBits *bits) {
    uint32_t flip = ring->counts_like ? 0 : bits->present;
    return bit_count(bits->like_old ^ flip) * (ring->count.sites.count + 1) +
           bit_count(bits->like_new ^ flip);
}

// What count_by_payload would give.
PORTABLE int ring_count_bonds(const RingBits *bits, const Bonds *bonds) {
    uint32_t like = bonds->has_new_label ? bits->like_new : bits->like_old;
    return bit_count((bonds->count.test.kind == TEST_WITHIN ? like : bits->present & ~like) &
                     bonds->ring_sites);
}

#endif
