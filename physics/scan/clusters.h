// The passes that find clusters.
//
// They grow a forest of runs, with a word at the first site of each: the size of the tree at a
// root, and otherwise CHILD plus the site of an earlier run of the same tree. Since links only ever
// point back, threads can join trees at once with no locks.
#ifndef KMC_SCAN_CLUSTERS_H
#define KMC_SCAN_CLUSTERS_H

#include "physics/scan/strips.h"

#define CHILD 0x80000000U

PORTABLE void start_clusters(const Share *share) {
    const Gauge *gauge = share->gauge;
    for (int64_t index = share->first; index < share->end; index += share->team.width) {
        Strip strip = strip_at(gauge, index);
        uint64_t members = pack_strip(share, &strip).first;
        for (int bit = 0; gauge->has_heights && bit < strip.count; bit++)
            members &=
                ~((uint64_t)(payload_at(share, site_in(&strip, bit)) < gauge->least_height) << bit);
        uint64_t followers = gauge->basis[strip.at.basis].has_runs ? members << 1 : 0;
        for (int bit = 1; gauge->by_labels && followers && bit < strip.count; bit++)
            followers &= ~((uint64_t)(payload_at(share, site_in(&strip, bit)) !=
                                      payload_at(share, site_in(&strip, bit - 1)))
                           << bit);
        StripBits bits = {members, members & ~followers};
        share->bits[index] = bits;
        for (uint64_t starts = bits.second; starts; starts &= starts - 1)
            share->work[site_in(&strip, lowest_bit_64(starts))] = 1;
    }
}

// Halves the path on its way. A race can only put one ancestor in place of another.
PORTABLE uint32_t find_root(uint32_t *forest, uint32_t site) {
    for (uint32_t word = load_atomically(forest + site); word & CHILD;) {
        uint32_t parent = word & ~CHILD, above = load_atomically(forest + parent);
        if (!(above & CHILD))
            return parent;
        store_atomically(forest + site, above);
        site = above & ~CHILD;
        word = load_atomically(forest + site);
    }
    return site;
}

// While trees are joined, every root holds 1.
PORTABLE void join_trees(const Share *share, uint32_t one, uint32_t other) {
    for (;;) {
        one = find_root(share->work, one);
        other = find_root(share->work, other);
        uint32_t earlier = one < other ? one : other, later = one ^ other ^ earlier;
        if (!share->is_shared) {
            share->work[later] = one == other ? 1 : CHILD | earlier;
            return;
        }
        if (one == other || replace_atomically(share->work + later, 1, CHILD | earlier))
            return;
    }
}

// The first site of the run that has this member.
PORTABLE uint32_t run_at(const Share *share, Line line, uint32_t x) {
    uint32_t strip = x >> share->gauge->shift, bit = x - (strip << share->gauge->shift);
    uint64_t starts = share->bits[line.first_strip + (int64_t)strip * line.step].second;
    uint32_t back = STRIP_SITES - 1 - (uint32_t)highest_bit_64(starts << (STRIP_SITES - 1 - bit));
    return (uint32_t)line.first_site + (x - back) * (uint32_t)line.step;
}

PORTABLE void join_along(const Share *share, const Strip *strip, StripBits own,
                         const Offset *offset) {
    const Gauge *gauge = share->gauge;
    Line line;
    if (!find_line(gauge, strip, offset, &line))
        return;
    StripBits beside = bits_beside(share, strip, line, offset);
    uint64_t links = own.first & beside.first;
    // Two runs that go on side by side need just their first link, and a run none within itself.
    links &= ~(links << 1) | own.second | beside.second;
    if (offset->linear)
        links &= own.second;
    for (; links; links &= links - 1) {
        uint32_t x = (uint32_t)(strip->x + lowest_bit_64(links));
        uint32_t other_x = x + (uint32_t)offset->cell[0];
        other_x -= other_x >= gauge->strips.wrap[0] ? gauge->strips.wrap[0] : 0;
        if (!gauge->by_labels ||
            payload_at(share, site_in(strip, lowest_bit_64(links))) ==
                payload_at(share, line.first_site + (int64_t)other_x * line.step))
            join_trees(share, run_at(share, strip->line, x), run_at(share, line, other_x));
    }
}

PORTABLE void join_clusters(const Share *share) {
    const Gauge *gauge = share->gauge;
    for (int64_t index = share->first; index < share->end; index += share->team.width) {
        StripBits own = share->bits[index];
        if (!own.first)
            continue;
        Strip strip = strip_at(gauge, index);
        const int32_t *firsts = gauge->first_offsets + strip.at.basis;
        for (int32_t i = firsts[0]; i < firsts[1]; i++)
            join_along(share, &strip, own, gauge->offsets + i);
    }
}

// Runs that follow one another often share a root, and add to it together.
PORTABLE void weigh_clusters(const Share *share) {
    uint32_t last_root = 0, sum = 0;
    for (int64_t index = share->first; index < share->end; index += share->team.width) {
        StripBits bits = share->bits[index];
        if (!bits.first)
            continue;
        Strip strip = strip_at(share->gauge, index);
        uint64_t ends = bits.first & ~((bits.first & ~bits.second) >> 1);
        for (uint64_t starts = bits.second; starts; starts &= starts - 1, ends &= ends - 1) {
            uint32_t site = (uint32_t)site_in(&strip, lowest_bit_64(starts));
            uint32_t root = find_root(share->work, site);
            uint32_t added =
                (uint32_t)(lowest_bit_64(ends) - lowest_bit_64(starts)) + (root != site);
            if (!share->is_shared) {
                share->work[root] += added;
                continue;
            }
            if (sum && root != last_root)
                add_atomically(share->work + last_root, sum);
            sum = root == last_root ? sum + added : added;
            last_root = root;
        }
    }
    if (sum)
        add_atomically(share->work + last_root, sum);
}

// The trees then have no size, and are not tallied.
PORTABLE void take_roots(const Share *share) {
    for (int64_t index = share->first; index < share->end; index += share->team.width) {
        Strip strip = strip_at(share->gauge, index);
        Link *links =
            share->job->links + ((index - share->job->first_strip) << share->gauge->shift);
        for (uint64_t starts = share->bits[index].second; starts; starts &= starts - 1) {
            Link *link = links + lowest_bit_64(starts);
            link->site = (uint32_t)site_in(&strip, lowest_bit_64(starts));
            link->root = find_root(share->work, link->site);
            uint32_t size = load_atomically(share->work + link->root);
            link->size = replace_atomically(share->work + link->root, size, 0) ? size : 0;
        }
    }
}

#endif
