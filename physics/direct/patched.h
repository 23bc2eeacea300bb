// A CPU's events for a model with patches. They are those of `step` in select.h, to the bit.
//
// Each event waits for the one before: down the tree, through the tables and up the tree again.
// All here serves to shorten that chain, or to run parts of it side by side.
#ifndef KMC_DIRECT_PATCHED_H
#define KMC_DIRECT_PATCHED_H

#include "physics/direct/draws.h"
#include "physics/direct/working.h"
#include "physics/rates/lookup.h"

// One event shifts the next one's target by a few sites at most, as a rule. So the sum of this
// level, over 64 sites, is guessed an event ahead, and then only has to be checked.
enum { GUESSED_LEVEL = 2, GUESSED_SITES = 4 << 2 * GUESSED_LEVEL };

// Up to 65,536 sites, whose keys and tree a core keeps in its own cache.
enum { MOST_CACHED_DEPTH = 7 };

typedef struct {
    double *sums;
    size_t last;
} Level;

// From a sum of one level, or from the root, to the sum of a lower level in which the target falls.
PORTABLE size_t descend(const Level *from, const Level *to, size_t node, double *target) {
    for (const Level *level = from; level-- > to;) {
        node = 4 * node + four_pick(((const Four *)level->sums)[node], target);
        if (__builtin_expect(node > level->last, false)) {
            node = level->last;
            __asm__ volatile(""); // keeps this a branch, which is no part of the chain
        }
    }
    return node;
}

// Whether `descend` would come from the root to this sum. If so, leaves the same rest of the
// target.
PORTABLE bool falls_in(const Level *root, const Level *to, size_t node, double total,
                       double *target) {
    static const double weights[6] = {1, 1, 1, 0, 0, 0};
    double rest = *target;
    NOT_UNROLLED
    for (int shift = 2 * (int)(root - to - 1); shift >= 0; shift -= 2) {
        size_t above = node >> shift;
        const double *sums = (--root)->sums + (above & ~(size_t)3);
        const double *weight = weights + (~above & 3);
        rest -= fma(sums[2], weight[2], fma(sums[1], weight[1], sums[0] * weight[0]));
    }
    // Near the upper end, rounding could decide. The margin is 16 times what 16 levels can round.
    if (rest < 0 || rest >= to->sums[node] - 0x1p-43 * total)
        return false;
    *target = rest;
    return true;
}

// Renews `height` sums, from one of the bottom level upwards. The bits are those of four_sum, but
// no sum waits for the one below to be stored.
PORTABLE void climb(const Level *levels, size_t node, double sum, int height) {
    double *sums = levels->sums;
    sums[node] = sum;
    UNROLLED
    for (int level = 1; level < MOST_PATCHED_DEPTH; level++) {
        if (level == height)
            return;
        sum += sums[node ^ 1];
        node = (node | 1) ^ 3;
        sum += sums[node] + sums[node + 1];
        sums = levels[level].sums;
        node >>= 2;
        sums[node] = sum;
    }
}

PORTABLE void follow_patch(const Tree *tree, const Level *levels, size_t site,
                           const PatchStep *patch) {
    const PatchStep *step = patch, *end = patch + patch->left;
    Key *keys = tree_keys(tree) + site;
    do
        keys[step->offset] += step->key_change;
    while (++step < end);
    step = patch;
    do {
        size_t node = (site + step->offset) >> 2;
        if (step->height)
            climb(levels, node, four_sum(tree_leaves(tree, (SiteIndex)node)), step->height);
    } while (++step < end);
}

// Asks the memory for most of what the next event will read, if its patch is like this one.
PORTABLE void fetch_ahead(const Tree *tree, const Level *levels, size_t guess,
                          const PatchStep *patch) {
    for (const PatchStep *step = patch; step < patch + patch->left; step++) {
        size_t site = guess * GUESSED_SITES + step->offset;
        if (step->height <= 1 || site >= (size_t)tree->layout->site_count)
            continue;
        ptrdiff_t at = (ptrdiff_t)site;
        for (ptrdiff_t line = 0; line < 2; line++) {
            prefetch(tree_keys(tree), (at + 32 * line + 16) * (ptrdiff_t)sizeof(Key));
            prefetch(levels[0].sums, ((at >> 2) + 8 * line + 4) * (ptrdiff_t)sizeof(double));
        }
        prefetch(levels[1].sums, ((at >> 4) + 2) * (ptrdiff_t)sizeof(double));
    }
}

// Returns whether the replica can go on.
PORTABLE_CALL bool steps_by_patches(const Working *work, WorkspaceHead *head, const Draw *draws,
                                    int count) {
    const Lookup lookup = work->plan->tables.lookup;
    const Patches patches = work->plan->patches;
    Tree tree = work->tree;
    tree.has_keys = true;
    Level levels[MOST_PATCHED_DEPTH];
    for (int i = 0; i < tree.depth; i++)
        levels[i] = (Level){(double *)tree_level(&tree, i), (size_t)tree.layout->levels[i].last};
    const Level *root = levels + tree.depth, *guessed = levels + GUESSED_LEVEL;
    const Four *top = (const Four *)root[-1].sums;
    double ahead = draws->pick * four_sum(*top);
    size_t guess = descend(root, guessed, 0, &ahead);
    for (const Draw *draw = draws, *end = draws + count; draw < end; draw++) {
        double total = four_sum(*top), target = draw->pick * total;
        double time = head->clock + draw->wait / total;
        size_t node = falls_in(root, guessed, guess, total, &target)
                          ? guess
                          : descend(root, guessed, 0, &target);
        node = descend(guessed, levels, node, &target);
        size_t site = 4 * node + four_pick(tree_leaves(&tree, (SiteIndex)node), &target);
        ahead = draw[draw + 1 < end].pick * total;
        guess = descend(root, guessed, 0, &ahead);
        int32_t index = choice_index(&lookup, work->cumulatives, tree_keys(&tree)[site], target);
        const Choice *choice = &lookup.choices[index];
        if (!(time < head->stop))
            return false;
        head->clock = time;
        head->draws++;
        if (!choice->effect)
            continue;
        const PatchStep *patch = patch_at(&patches, (SiteIndex)site, lookup.moves[index]);
        if (tree.depth > MOST_CACHED_DEPTH)
            fetch_ahead(&tree, levels, guess, patch);
        follow_patch(&tree, levels, site, patch);
        work->pending.slots[choice->effect] +=
            pending_unit(bits_of_double(time) - bits_of_double(head->era));
        head->until_left -= choice->until_step;
        head->events_left--;
        if (!may_go_on(head))
            return false;
    }
    return true;
}

#endif
