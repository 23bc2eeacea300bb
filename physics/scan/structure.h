// Does one item of any pass that measures structure.
#ifndef KMC_SCAN_STRUCTURE_H
#define KMC_SCAN_STRUCTURE_H

#include "physics/scan/kind_clusters.h"
#include "physics/scan/kind_film.h"
#include "physics/scan/kind_pairs.h"

PORTABLE void pack_pairs(const Share *share) {
    for (int64_t index = share->first; index < share->end; index += share->team.width) {
        Strip strip = strip_at(share->gauge, index);
        share->bits[index] = pack_strip(share, &strip);
    }
}

PORTABLE void tally_kind(const Share *share) {
#define AS_CASE(kind, name, form, tally)                                                           \
    case kind:                                                                                     \
        tally(share);                                                                              \
        break;
    switch (share->gauge->kind) {
        MEASUREMENT_KINDS(AS_CASE) // NOLINT(bugprone-branch-clone): kinds may share a pass
    default:
        break;
    }
#undef AS_CASE
}

PORTABLE void do_pass(const Share *share, Pass pass) {
    switch (pass) {
    case PASS_PACK_PAIRS:
        pack_pairs(share);
        break;
    case PASS_START_CLUSTERS:
        start_clusters(share);
        break;
    case PASS_JOIN_CLUSTERS:
        join_clusters(share);
        break;
    case PASS_WEIGH_CLUSTERS:
        weigh_clusters(share);
        break;
    case PASS_START_COLUMNS:
        start_columns(share);
        break;
    case PASS_RAISE_COLUMNS:
        raise_columns(share);
        break;
    case PASS_TALLY_PAIRS:
    case PASS_TALLY_CLUSTERS:
    case PASS_TALLY_COLUMNS:
        tally_kind(share);
        break;
    case PASS_TAKE_ROOTS:
        take_roots(share);
        break;
    }
}

PORTABLE void measure_sites(const StructureJob *job, const Gauge *gauge, const Work *work) {
    int64_t slot = work->item / job->items_a_lattice;
    int64_t first = job->first_strip + work->item % job->items_a_lattice * job->strips_an_item;
    int64_t end = first + job->strips_an_item;
    const Share share = {job,
                         gauge,
                         store_from(job->store, job->replicas[slot]),
                         first + work->team.lane,
                         end < job->end_strip ? end : job->end_strip,
                         IS_DEVICE_CODE || job->items_a_lattice > 1,
                         job->bits + slot * job->strip_count,
                         job->work + slot * job->work_words,
                         (uint32_t *)work->scratch,
                         job->samples + slot * job->sample_words + gauge->first_word,
                         work->team};
    for (int32_t i = work->team.lane; i < gauge->word_count; i += work->team.width)
        share.counts[i] = 0;
    for (int pass = job->first_pass; pass <= (int)job->last_pass; pass++) {
        block_sync();
        do_pass(&share, (Pass)pass);
    }
    block_sync();
    for (int32_t i = work->team.lane; i < gauge->word_count; i += work->team.width)
        if (share.counts[i])
            long_add_atomically(share.words + i, share.counts[i]);
}

#endif
