// Merges patterns into decision trees. The order of the items is the order in which rates are
// summed, so it must depend on nothing but the patterns.
#include <stdlib.h>

#include "physics/compile/builder.h"
#include "physics/model/molecule.h"

// Near sites come first, as most patterns share them. Counts come last.
static int compare_questions(const void *first, const void *second) {
    const Question *a = first, *b = second;
    if (a->count != b->count)
        return a->count - b->count;
    int farther = 0;
    for (int axis = 0; axis < 3; axis++)
        farther += abs(a->site.cell[axis]) - abs(b->site.cell[axis]);
    return farther ? farther : site_compare(&a->site, &b->site);
}

// By the next site to read; patterns with nothing left to read come first.
static int compare_next_reads(const Pattern *a, const Pattern *b) {
    if (!a->question_count || !b->question_count)
        return !b->question_count - !a->question_count;
    return compare_questions(a->questions, b->questions);
}

static int compare_patterns(const void *first, const void *second) {
    const Pattern *a = first, *b = second;
    int order = compare_next_reads(a, b);
    return order ? order : a->item - b->item;
}

// For a count, 1 stands for passing it.
static bool accepts(const Pattern *pattern, int species) {
    const Question *next = pattern->questions;
    return next->count < 0 ? species_set_has(next->species, species) : species == 1;
}

static bool accept_alike(PatternList group, int a, int b) {
    for (int i = 0; i < group.count; i++)
        if (accepts(&group.patterns[i], a) != accepts(&group.patterns[i], b))
            return false;
    return true;
}

double edge_reads(const Builder *builder, MatchEdge edge) {
    double reads = edge.node < 0 ? 0 : builder->node_reads[edge.node];
    for (int i = 0; i < edge.items.count; i++)
        reads += builder->item_reads[edge.items.first + i];
    return reads;
}

static MatchEdge build_edge(Builder *builder, PatternList list, int32_t next);

// For patterns that all read the same site next. Recursion is as deep as a pattern is large.
// NOLINTNEXTLINE(misc-no-recursion)
static int32_t build_node(Builder *builder, PatternList group, int32_t next) {
    Compiled *compiled = builder->compiled;
    int species_count = builder->model->species_count;
    int32_t node = compiled->sizes.nodes, first_edge = compiled->sizes.edges;
    Offset site = make_offset(builder, group.patterns->questions->site);
    builder->node_reads =
        arena_grow(&builder->scratch, builder->node_reads, (size_t)node, sizeof(double));
    TABLE_APPEND(builder, nodes, (MatchNode){site, group.patterns->questions->count});
    for (int species = 0; species <= species_count; species++)
        TABLE_APPEND(builder, edges, (MatchEdge){.node = next});

    Arena arena = {};
    PatternList rest = {ARENA_NEW(&arena, Pattern, group.count), 0};
    int outcomes = group.patterns->questions->count < 0 ? species_count : 2;
    for (int species = 0; species < outcomes; species++) {
        rest.count = 0;
        for (int i = 0; i < group.count; i++) {
            Pattern pattern = group.patterns[i];
            if (!accepts(&pattern, species))
                continue;
            pattern.questions++;
            pattern.question_count--;
            rest.patterns[rest.count++] = pattern;
        }
        if (!rest.count)
            continue;
        int twin = 0;
        while (!accept_alike(group, twin, species))
            twin++;
        MatchEdge edge = twin < species ? compiled->tables.edges[first_edge + twin]
                                        : build_edge(builder, rest, next);
        compiled->tables.edges[first_edge + species] = edge;
    }
    arena_free(&arena);
    for (int species = 0; species <= species_count; species++)
        builder->node_reads[node] =
            fmax(builder->node_reads[node],
                 1 + edge_reads(builder, compiled->tables.edges[first_edge + species]));
    return node;
}

// NOLINTNEXTLINE(misc-no-recursion)
static MatchEdge build_edge(Builder *builder, PatternList list, int32_t next) {
    MatchEdge edge = {.items.first = builder->compiled->sizes.items, .node = next};
    if (!list.count || builder->is_too_large)
        return edge;
    Pattern *patterns = list.patterns;
    qsort(patterns, (size_t)list.count, sizeof *patterns, compare_patterns);
    for (; edge.items.count < list.count && !patterns[edge.items.count].question_count;
         edge.items.count++) {
        int32_t item = builder->compiled->sizes.items;
        ARENA_APPEND(&builder->scratch, builder->item_reads, item,
                     patterns[edge.items.count].item_reads);
        TABLE_APPEND(builder, items, patterns[edge.items.count].item);
    }

    // From the last group to the first, as each leads on to the one after it.
    for (int end = list.count, start = end; end > edge.items.count; end = start) {
        while (start > 0 && compare_next_reads(&patterns[start - 1], &patterns[end - 1]) == 0)
            start--;
        edge.node = build_node(builder, (PatternList){patterns + start, end - start}, edge.node);
    }
    return edge;
}

void pattern_ask(Builder *builder, Arena *arena, Pattern *pattern, Read condition) {
    bool always_holds = species_set_size(*condition.species) >= builder->model->species_count;
    for (int axis = 0; axis < 3; axis++)
        always_holds &= builder->compiled->box.periodic[axis] || !condition.site.cell[axis];
    if (!always_holds)
        ARENA_APPEND(arena, pattern->questions, pattern->question_count,
                     (Question){condition.site, condition.species, -1});
}

MatchEdge build_matcher(Builder *builder, PatternList list) {
    for (int i = 0; i < list.count; i++)
        if (list.patterns[i].question_count)
            qsort(list.patterns[i].questions, (size_t)list.patterns[i].question_count,
                  sizeof(Question), compare_questions);
    return build_edge(builder, list, -1);
}

static size_t root_count(const Model *model) {
    return (size_t)model->lattice.site_count * (size_t)model->species_count;
}

PatternList *root_lists_create(Builder *builder) {
    return ARENA_NEW(&builder->scratch, PatternList, root_count(builder->model));
}

// Whether a site that holds one part of a molecule shows that `site` meets its condition.
static bool implies(const Model *model, const PatternSite *known, const PatternSite *site) {
    int code = species_set_first(known->before);
    const PosePosition *part = model->molecules && species_set_size(known->before) == 1
                                   ? molecule_part_of_code(model, known->site.basis, code)
                                   : NULL;
    for (int i = 0; part && i < species_site_count(model, code); i++) {
        SiteRef covered = pose_site(part, known->site, i);
        if (!site_compare(&covered, &site->site))
            return species_set_has(&site->before, part->pose.codes[i]);
    }
    return false;
}

ReadList root_lists_add(Builder *builder, PatternList *lists, const Placement *placement,
                        const PatternSite *anchor, Pattern pattern) {
    ReadList conditions = {};
    for (const PatternSite *site = placement->sites;
         site < placement->sites + placement->site_count; site++)
        if (site != anchor) {
            Read read = {site_relative_to(site->site, anchor->site), &site->before, false};
            add_read(builder, &conditions, read);
            bool is_implied = implies(builder->model, anchor, site);
            for (const PatternSite *earlier = placement->sites; earlier < site; earlier++)
                is_implied = is_implied || implies(builder->model, earlier, site);
            read.species = is_implied ? &any_species : read.species;
            pattern_ask(builder, &builder->scratch, &pattern, read);
        }
    int species_count = builder->model->species_count;
    for (int species = 0; species < species_count; species++) {
        PatternList *list = &lists[anchor->site.basis * species_count + species];
        if (species_set_has(&anchor->before, species))
            ARENA_APPEND(&builder->scratch, list->patterns, list->count, pattern);
    }
    return conditions;
}

MatchEdge *build_roots(Builder *builder, const PatternList *lists) {
    size_t count = root_count(builder->model);
    MatchEdge *roots = ARENA_NEW(&builder->compiled->arena, MatchEdge, count);
    for (size_t i = 0; i < count; i++)
        roots[i] = build_matcher(builder, lists[i]);
    return roots;
}
