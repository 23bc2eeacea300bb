#include "physics/measure/tracer_sums.h"

#include "physics/base/names.h"
#include "physics/model/species_set.h"

double tracer_shift(const Lattice *lattice, TimeSpan span, int first, int axis) {
    double total = 0;
    for (int vector = 0; vector < lattice->dimensions; vector++)
        total += span_events(span, first + vector) * lattice->cell[vector][axis];
    return total / TRACER_SCALE;
}

double tracer_squares(const Lattice *lattice, TimeSpan span, int first, unsigned axes) {
    static const int pairs[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
    double total = 0;
    for (int pair = 0; pair < LENGTH(pairs); pair++) {
        int one = pairs[pair][0], other = pairs[pair][1];
        double metric = 0;
        for (int axis = 0; axis < 3 && other < lattice->dimensions; axis++)
            metric += axes >> axis & 1 ? lattice->cell[one][axis] * lattice->cell[other][axis] : 0;
        SignedWide product = 0;
        for (int limb = LIMBS - 1; limb >= 0 && metric != 0; limb--) {
            int tally = first + 3 + pair * LIMBS + limb;
            product = product * (1 << LIMB_BITS) + span.to->tallies[tally] -
                      (span.from ? span.from->tallies[tally] : 0);
        }
        total += (one == other ? 1 : 2) * double_of_wide((Wide)product) * metric;
    }
    return total / TRACER_SCALE / TRACER_SCALE;
}

// Whether the placement removes a particle of the species, or makes one from another's.
static bool exchanges_particles(const Placement *placement, int species) {
    int carried = 0;
    for (int i = 0; i < placement->site_count; i++) {
        const PatternSite *site = &placement->sites[i];
        if (!pattern_site_changes(site))
            continue;
        carried -= species_set_has(&site->before, species);
        int after = site->after == UNCHANGED ? species_set_first(site->before) : site->after;
        if (after != species || site->payload_from == PAYLOAD_FRESH)
            continue;
        int source = site->payload_from == PAYLOAD_KEPT ? i : site->payload_from - 1;
        if (!species_set_has(&placement->sites[source].before, species))
            return true;
        carried++;
    }
    return carried != 0;
}

bool tracer_sums_are_motion(const Model *model, int species) {
    for (int i = 0; i < model->process_count; i++)
        if (exchanges_particles(model->processes[i].placements, species))
            return false;
    return true;
}
