// Lays a graph on the lattice by backtracking, along its bonds and its molecules.
#include <math.h>
#include <stdlib.h>

#include "physics/model/expansion.h"

enum { TRIES_PER_KEPT_SITE = 8 }; // bounds a search that finds little

typedef struct {
    Expansion *expansion;
    const Pattern *pattern;
    Selector *selectors; // [bond]
    SiteRef sites[MAX_PATTERN_SITES];
    int64_t tries_left;
} Search;

static uint64_t bit(int position) {
    return (uint64_t)1 << position;
}

static bool are_bonded(const Search *search, int bond) {
    const Selector *selector = &search->selectors[bond];
    SiteRef from = search->sites[search->pattern->graph.bonds[bond].ends[0]];
    SiteRef to = site_relative_to(search->sites[search->pattern->graph.bonds[bond].ends[1]], from);
    const NeighbourRow *row = &selector->list->rows[from.basis];
    const Neighbour *found =
        bsearch(&to, row->items, (size_t)row->count, sizeof *found, site_compare);
    return found && selector_takes(selector, found);
}

// In degrees: the size of the angle, and the turn as seen from +z.
static double measure(const Search *search, const GraphAngle *angle) {
    const Lattice *lattice = search->expansion->lattice;
    double a[3] = {1, 0, 0}, b[3];
    if (angle->from != X_AXIS)
        lattice_separation(lattice, search->sites[angle->corner], search->sites[angle->from], a);
    lattice_separation(lattice, search->sites[angle->corner], search->sites[angle->to], b);
    double normal[3] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                        a[0] * b[1] - a[1] * b[0]};
    double size = atan2(vector_length(normal), vector_dot(a, b)) * 180 / M_PI;
    return angle->is_signed && normal[2] < 0 ? -size : size;
}

// Of those among the placed positions. In the mirror image every signed angle turns the other way.
static bool angles_hold(const Search *search, uint64_t placed) {
    const Graph *graph = &search->pattern->graph;
    bool as_written = true, mirrored = graph->with_mirror_image;
    for (int i = 0; i < graph->angle_count && (as_written || mirrored); i++) {
        const GraphAngle *angle = &graph->angles[i];
        uint64_t needed =
            bit(angle->corner) | bit(angle->to) | (angle->from == X_AXIS ? 0 : bit(angle->from));
        if (needed & ~placed)
            continue;
        double found = measure(search, angle);
        double reflected = angle->is_signed && angle->from != X_AXIS ? -found : found;
        as_written &= fabs(remainder(found - angle->degrees, 360)) <= graph->angle_tolerance;
        mirrored &= fabs(remainder(reflected - angle->degrees, 360)) <= graph->angle_tolerance;
    }
    return as_written || mirrored;
}

// Whether the position can be on the site, given those that are placed. Adds it to them.
static bool place(Search *search, uint64_t *placed, int position, SiteRef site) {
    const Pattern *pattern = search->pattern;
    search->tries_left--;
    if (*placed & bit(position))
        return !site_compare(&site, &search->sites[position]);
    if (!site_has_type(search->expansion->lattice, site.basis, pattern->types[position]))
        return false;
    for (int other = 0; other < pattern->site_count; other++)
        if (*placed & bit(other) && !site_compare(&site, &search->sites[other]))
            return false;
    search->sites[position] = site;
    *placed |= bit(position);
    for (int bond = 0; bond < pattern->graph.bond_count; bond++) {
        const int *ends = pattern->graph.bonds[bond].ends;
        uint64_t both = bit(ends[0]) | bit(ends[1]);
        if (both & bit(position) && !(both & ~*placed) && !are_bonded(search, bond))
            return false;
    }
    return angles_hold(search, *placed);
}

static bool extend(Search *search, uint64_t placed);

// Tries each pose of a molecule whose position `known` is placed.
static bool extend_by_molecule(Search *search, uint64_t placed, const PatternMolecule *whole,
                               int known) {
    const Molecule *molecule = &search->expansion->expander->model->molecules[whole->species];
    SiteRef site = search->sites[whole->positions[known]];
    const PosePositionList *list = &molecule->on_basis[site.basis];
    for (int i = 0; i < list->count; i++) {
        uint64_t more = placed;
        bool fits = list->items[i].position == known;
        for (int j = 0; fits && j < molecule->site_count; j++)
            fits = place(search, &more, whole->positions[j], pose_site(&list->items[i], site, j));
        if (fits && !extend(search, more))
            return false;
    }
    return true;
}

static bool extend_by_bond(Search *search, uint64_t placed, int bond) {
    const int *ends = search->pattern->graph.bonds[bond].ends;
    int known = placed & bit(ends[0]) ? 0 : 1;
    SiteRef centre = search->sites[ends[known]];
    const NeighbourRow *row = &search->selectors[bond].list->rows[centre.basis];
    for (int i = 0; i < row->count; i++) {
        uint64_t more = placed;
        if (selector_takes(&search->selectors[bond], &row->items[i]) &&
            place(search, &more, ends[1 - known], site_shifted_by(row->items[i].site, centre)) &&
            !extend(search, more))
            return false;
    }
    return true;
}

static bool extend(Search *search, uint64_t placed) {
    const Pattern *pattern = search->pattern;
    if (search->tries_left < 0)
        return fail_at(
            search->expansion->error, &pattern->origin,
            "its graph can be started in too many ways; narrow it with `on`, `angles` or "
            "more bonds, or use `at`");
    for (int i = 0; i < pattern->molecule_count; i++) {
        const PatternMolecule *whole = &pattern->molecules[i];
        if (!(whole->covered & placed) || !(whole->covered & ~placed))
            continue;
        int known = 0;
        while (!(placed & bit(whole->positions[known])))
            known++;
        return extend_by_molecule(search, placed, whole, known);
    }
    for (int bond = 0; bond < pattern->graph.bond_count; bond++) {
        const int *ends = pattern->graph.bonds[bond].ends;
        if (!(placed & bit(ends[0])) != !(placed & bit(ends[1])))
            return extend_by_bond(search, placed, bond);
    }
    return expansion_add_ordering(search->expansion, search->sites);
}

int pattern_loose_position(const Pattern *pattern) {
    uint64_t reached = 1;
    for (uint64_t before = 0; before != reached;) {
        before = reached;
        for (int i = 0; i < pattern->molecule_count; i++)
            reached |= pattern->molecules[i].covered & reached ? pattern->molecules[i].covered : 0;
        for (int i = 0; i < pattern->graph.bond_count; i++) {
            const int *ends = pattern->graph.bonds[i].ends;
            uint64_t both = bit(ends[0]) | bit(ends[1]);
            reached |= both & reached ? both : 0;
        }
    }
    for (int position = 0; position < pattern->site_count; position++)
        if (!(reached & bit(position)))
            return position;
    return -1;
}

bool expand_graph(Expansion *expansion) {
    const Pattern *pattern = expansion->pattern;
    Search search = {.expansion = expansion,
                     .pattern = pattern,
                     .selectors = ARENA_NEW(expansion->arena, Selector, pattern->graph.bond_count),
                     .tries_left = TRIES_PER_KEPT_SITE * expansion_limit(expansion)};
    for (int bond = 0; bond < pattern->graph.bond_count; bond++) {
        const int *ends = pattern->graph.bonds[bond].ends;
        if (!selector_prepare(expansion, &pattern->separation,
                              (TypePair){pattern->types[ends[0]], pattern->types[ends[1]]},
                              &pattern->origin, &search.selectors[bond]))
            return false;
        search.selectors[bond].type = ANY_TYPE; // a bond is followed either way
    }
    for (int basis = 0; basis < expansion->lattice->site_count; basis++) {
        uint64_t placed = 0;
        if (place(&search, &placed, 0, (SiteRef){.basis = basis}) && !extend(&search, placed))
            return false;
    }
    return true;
}
