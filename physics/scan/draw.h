// A lattice at time zero, as a function of the site alone.
#ifndef KMC_SCAN_DRAW_H
#define KMC_SCAN_DRAW_H

#include "physics/scan/job.h"

// Sites that follow one another, after some of the steps.
typedef struct {
    uint8_t species[SHUFFLE_BATCH], is_taken[SHUFFLE_BATCH];
    int64_t places[SHUFFLE_BATCH]; // in the latest step's shuffle; INT64_MAX outside its region
} Drawn;

// -1 outside the step's region.
PORTABLE int64_t index_in_region(const ScanJob *job, int32_t step_index, const Position *at) {
    const FillStep *step = &job->draw.steps[step_index];
    int32_t rank = job->draw.basis_ranks[step_index * job->plan.grid.basis_count + at->basis];
    bool is_inside = rank >= 0;
    uint64_t cell = 0;
    UNROLLED
    for (int axis = 2; axis >= 0; axis--) {
        uint32_t along = at->cell[axis] - step->low[axis];
        is_inside &= along < step->width[axis];
        cell = cell * step->width[axis] + along;
    }
    return is_inside ? (int64_t)cell * step->basis_count + rank : -1;
}

// Moves to the next site, and leaves `cell_start` and `is_inner` behind.
PORTABLE void position_advance(const Geometry *geometry, Position *at) {
    if ((uint32_t)++at->basis < geometry->basis_count.value)
        return;
    at->basis = 0;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        if (++at->cell[axis] < geometry->size[axis].value)
            return;
        at->cell[axis] = 0;
    }
}

// Sites past the end of the box get places that mean nothing.
PORTABLE void find_places(const ScanJob *job, int32_t step_index, int64_t first, int64_t *places) {
    const FillStep *step = &job->draw.steps[step_index];
    const Geometry *geometry = &job->plan.tables.geometry;
    int64_t indices[SHUFFLE_BATCH], sites = job->plan.grid.site_count;
    bool has_any = step->covers_box;
    if (step->covers_box) {
        for (int i = 0; i < SHUFFLE_BATCH; i++)
            indices[i] = first + i < sites ? first + i : -1;
    } else {
        Position at = position_of(geometry, first);
        for (int i = 0; i < SHUFFLE_BATCH; i++, position_advance(geometry, &at)) {
            indices[i] = index_in_region(job, step_index, &at);
            has_any |= indices[i] >= 0;
        }
    }
    if (has_any && !step->is_background)
        shuffle_places(&step->shuffle, indices, places);
    else
        for (int i = 0; i < SHUFFLE_BATCH; i++)
            places[i] = indices[i] < 0 ? INT64_MAX : 0;
}

PORTABLE_LARGE void draw_batch(const ScanJob *job, int64_t first, Drawn *drawn) {
    for (int i = 0; i < SHUFFLE_BATCH; i++) {
        drawn->species[i] = drawn->is_taken[i] = 0;
        drawn->places[i] = INT64_MAX;
    }
    for (int32_t index = 0; index < job->draw.step_count; index++) {
        const FillStep *step = &job->draw.steps[index];
        if (!step->repeats_shuffle)
            find_places(job, index, first, drawn->places);
        int64_t threshold = step->threshold;
        uint8_t species = step->species, is_random = !step->is_background;
        for (int i = 0; i < SHUFFLE_BATCH; i++) {
            uint8_t takes = (drawn->places[i] < threshold) & ~(drawn->is_taken[i] & is_random);
            drawn->species[i] += (uint8_t)(takes * (species - drawn->species[i]));
            drawn->is_taken[i] += (uint8_t)(takes * (is_random - drawn->is_taken[i]));
        }
    }
}

PORTABLE void draw_sites(const ScanJob *job, const Work *work) {
    SiteRange range = range_of_item(job, work);
    Team team = work->team;
    for (int64_t first = range.first + (int64_t)team.lane * SHUFFLE_BATCH; first < range.end;
         first += (int64_t)team.width * SHUFFLE_BATCH) {
        Drawn drawn;
        draw_batch(job, first, &drawn);
        uint8_t *species = job->lattice.species + first;
        for (int64_t i = 0; i < SHUFFLE_BATCH && i < range.end - first; i++)
            species[i] = drawn.species[i];
    }
    int32_t words = job->plan.grid.payload_words;
    for (int64_t site = range.first + team.lane; words && site < range.end; site += team.width)
        payload_start_site(&job->draw.payload, site, job->lattice.payload + site * words, words);
}

// Counts the sites that are free for the last step, whose threshold is 0, by their places.
PORTABLE void bin_places(const ScanJob *job, const Work *work) {
    SiteRange range = range_of_item(job, work);
    Pending counts = counts_open(job, work);
    for (int64_t first = range.first + (int64_t)work->team.lane * SHUFFLE_BATCH; first < range.end;
         first += (int64_t)work->team.width * SHUFFLE_BATCH) {
        Drawn drawn;
        draw_batch(job, first, &drawn);
        for (int i = 0; i < SHUFFLE_BATCH && first + i < range.end; i++) {
            uint64_t bin =
                (uint64_t)(drawn.places[i] - job->draw.first_place) >> job->draw.bin_bits;
            if (bin < PLACE_BINS)
                pending_add(&counts, (int32_t)bin, !drawn.is_taken[i]);
        }
    }
    counts_close(job, work, &counts);
}

#endif
