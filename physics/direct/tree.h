// A tree of sums over the sites' rates, four to a node. Each sum is worked out afresh from its
// children, so the tree is a pure function of the lattice: it never drifts, and need not be saved.
#ifndef KMC_DIRECT_TREE_H
#define KMC_DIRECT_TREE_H

#include "physics/direct/workspace.h"

typedef struct __attribute__((aligned(16))) {
    double rates[4];
} Four;

typedef struct __attribute__((aligned(8), may_alias)) {
    Key keys[4];
} FourKeys;

// One replica's tree. With a look-up table its leaves are the totals of the sites' keys.
typedef struct {
    const WorkspaceLayout *layout;
    char *workspace;
    bool has_keys;
    const double *totals; // [key]
} Tree;

// How many changed sites one lane carries up the tree at a time.
#ifdef __CUDACC__
enum { LANE_SHARE = 1 };
#else
enum { LANE_SHARE = 16 };
#endif

PORTABLE double four_sum(Four four) {
    return (four.rates[0] + four.rates[1]) + (four.rates[2] + four.rates[3]);
}

// Which child the target falls in; leaves the part of the target within it. It has no branch,
// since none could be predicted.
PORTABLE int four_pick(Four four, double *target) {
    double two = four.rates[0] + four.rates[1];
    const double before[3] = {four.rates[0], two, two + four.rates[2]};
    uint64_t rest = bits_of_double(*target);
    int child = 3;
    UNROLLED
    for (int i = 0; i < 3; i++) {
        uint64_t left = bits_of_double(*target - before[i]);
        rest = (int64_t)left < 0 ? rest : left;
        child -= (int)(left >> 63);
    }
    *target = double_of_bits(rest);
    return child;
}

PORTABLE Four *tree_level(const Tree *tree, int level) {
    return (Four *)(tree->workspace + (SiteIndex)tree->layout->levels[level].start);
}

PORTABLE Four tree_leaves(const Tree *tree, SiteIndex node) {
    if (!tree->has_keys)
        return ((const Four *)(tree->workspace + tree->layout->site_rates))[node];
    FourKeys sites = ((const FourKeys *)(tree->workspace + tree->layout->lattice))[node];
    Four four;
    UNROLLED
    for (int i = 0; i < 4; i++)
        four.rates[i] = tree->totals[sites.keys[i]];
    return four;
}

PORTABLE double tree_total(const Tree *tree) {
    return four_sum(*tree_level(tree, tree->layout->depth - 1));
}

// The site in which the target falls, with the rest of the target left in it. Rounding can lead
// past the last site's rate, about once in 2^52 picks; the caller then finds no move.
PORTABLE SiteIndex tree_pick(const Tree *tree, double *target) {
    SiteIndex node = 0;
    for (int level = tree->layout->depth - 1; level >= 0; level--) {
        SiteIndex last = (SiteIndex)tree->layout->levels[level].last;
        node = 4 * node + four_pick(tree_level(tree, level)[node], target);
        node = node < last ? node : last;
    }
    return 4 * node + four_pick(tree_leaves(tree, node), target);
}

// Renews the sums above this lane's `count` nodes of the bottom level. Lanes that share a node
// write the same bits to it.
PORTABLE void tree_refresh(const Tree *tree, SiteIndex nodes[LANE_SHARE], int count) {
    team_sync();
    for (int i = 0; i < LANE_SHARE && i < count; i++)
        ((double *)tree_level(tree, 0))[nodes[i]] = four_sum(tree_leaves(tree, nodes[i]));
    for (int level = 1; level < tree->layout->depth; level++) {
        const Four *below = tree_level(tree, level - 1);
        double *sums = (double *)tree_level(tree, level);
        team_sync();
        for (int i = 0; i < LANE_SHARE && i < count; i++) {
            nodes[i] >>= 2;
            sums[nodes[i]] = four_sum(below[nodes[i]]);
        }
    }
    team_sync();
}

#endif
