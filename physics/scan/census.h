// Counts the levels of a whole lattice: species, clusters and payloads.
#ifndef KMC_SCAN_CENSUS_H
#define KMC_SCAN_CENSUS_H

#include "physics/rates/apply.h"
#include "physics/scan/job.h"

// Adds the site as many times as the unit of `counts` says.
PORTABLE void count_site(const ScanJob *job, const View *view, const Position *at,
                         const Pending *counts) {
    const Tables *tables = view->tables;
    SiteIndex site = at->cell_start + at->basis;
    int species = view->species[site];
    pending_add(counts, job->census.type_tallies[at->basis] + species, 1);
    tally_clusters(view, at, match_start(view, tables->census_roots, at), counts);
    if (tables->payload == PAYLOAD_HEIGHTS)
        tally_height(tables, counts, view->payload[site], 1);
    else if (job->census.tracer_tallies[species] >= 0)
        tally_tracer(view, counts, job->census.tracer_tallies[species], site, 1);
}

// Of the inner sites of one basis site, from `first` up to `end`; both count from `species`.
PORTABLE void count_keys(const ScanJob *job, int32_t basis, const uint8_t *species, int32_t first,
                         int32_t end, KeyCount *keys) {
    const Span span = job->census.reads_of_basis[basis];
    const int32_t *reads = job->census.reads + span.first;
    int32_t radix = job->plan.tables.species_count, step = job->plan.grid.basis_count;
    keys += (size_t)basis * job->census.keys_a_basis;
    for (int32_t site = first; site < end; site += step) {
        const uint8_t *cell = species + site - basis;
        int32_t key = species[site];
        for (int32_t i = 0; i < span.count; i++)
            key = key * radix + cell[reads[i]];
        keys[key].count++;
        keys[key].site = site;
    }
}

// For a team of one.
PORTABLE void count_by_keys(const ScanJob *job, const View *view, SiteRange range, Pending counts) {
    const Geometry *geometry = &job->plan.tables.geometry;
    int32_t basis_count = job->plan.grid.basis_count;
    int32_t key_count = job->census.keys_a_basis * basis_count;
    KeyCount *keys = (KeyCount *)(counts.slots + job->plan.tally_count);
    memset(keys, 0, (size_t)key_count * sizeof *keys);
    for (int64_t site = range.first, end; site < range.end; site = end) {
        Position at = position_of(geometry, site);
        if (!at.is_inner) {
            count_site(job, view, &at, &counts);
            end = site + 1;
            continue;
        }
        end = at.cell_start +
              (int64_t)(geometry->margin[0] + geometry->inner[0] - at.cell[0]) * basis_count;
        end = end < range.end ? end : range.end;
        for (int32_t i = 0; i < basis_count; i++)
            count_keys(job, (at.basis + i) % basis_count, view->species + range.first,
                       (int32_t)(site - range.first) + i, (int32_t)(end - range.first), keys);
    }
    for (int32_t key = 0; key < key_count; key++) {
        if (!keys[key].count)
            continue;
        Position at = position_of(geometry, range.first + keys[key].site);
        counts.unit = (Wide)keys[key].count;
        count_site(job, view, &at, &counts);
    }
}

PORTABLE void count_sites(const ScanJob *job, const Work *work) {
    SiteRange range = range_of_item(job, work);
    View view = view_of(&job->plan.tables, 0, job->lattice.species, job->lattice.payload);
    Pending counts = counts_open(job, work);
    if (!IS_DEVICE_CODE && job->census.keys_a_basis)
        count_by_keys(job, &view, range, counts);
    else
        for (int64_t site = range.first + work->team.lane; site < range.end;
             site += work->team.width) {
            Position at = position_of(&job->plan.tables.geometry, site);
            count_site(job, &view, &at, &counts);
        }
    counts_close(job, work, &counts);
}

#endif
