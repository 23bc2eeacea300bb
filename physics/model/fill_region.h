// The sites that one entry of `initial` covers, and what the ways of filling them share.
#ifndef KMC_MODEL_FILL_REGION_H
#define KMC_MODEL_FILL_REGION_H

#include "physics/model/model.h"
#include "physics/random/random.h"

// Marks a site that no random fill has taken. Backgrounds are written over it at the end.
enum { BACKGROUND = MAX_SPECIES };

// The cells that a fill covers, as runs along x that lie together in memory.
typedef struct {
    const Box *box;
    const bool *on_basis;
    const uint64_t *mask; // as in FillMask, or NULL
    int64_t low[3], width[3];
    int64_t run_count, run_length; // the length counts every site of the run's cells
} Region;

// Without `where`.
Region region_of_cells(const Fill *fill, const Box *box);
Region region_of(const Model *model, const Fill *fill, const Point *point);
int64_t region_run_start(const Region *region, int64_t run);
bool region_holds(const Region *region, int64_t site);

static inline bool region_mask_holds(const Region *region, int64_t site) {
    return !region->mask || region->mask[site / 64] >> site % 64 & 1;
}

// Runs the next statement with `site` as the index of each site of the region.
#define FOR_EACH_SITE(region, site)                                                                \
    for (int64_t run = 0, step = (region)->box->basis_count; run < (region)->run_count; run++)     \
        for (int64_t basis = 0, start = region_run_start(region, run),                             \
                     end = start + (region)->run_length;                                           \
             basis < step; basis++)                                                                \
            for (int64_t site = (region)->on_basis[basis] ? start + basis : end; (site) < end;     \
                 (site) += step)                                                                   \
                if (region_mask_holds(region, site))

typedef struct {
    uint64_t key, unit, drawn;
    RandomBlock block;
} Stream;

// Exactly uniform in [0, bound).
uint64_t stream_draw_below(Stream *stream, uint64_t bound);

// One random fill of one replica.
typedef struct {
    const Model *model;
    const Point *point;
    const Fill *fill;
    Region region;
    Stream stream;
    int64_t wanted; // sites
    uint8_t *species;
} Filling;

// fill_packing.c
// For a fill that has placements. Fails if they jam.
bool fill_by_packing(Filling *filling, Error *error);

#endif
