// The algebra of tests on labels and heights.
#ifndef KMC_MODEL_PAYLOAD_TEST_H
#define KMC_MODEL_PAYLOAD_TEST_H

#include "physics/model/model.h"

#define LIKE_LABELS ((PayloadTest){TEST_WITHIN, 0, 0})
#define UNLIKE_LABELS ((PayloadTest){TEST_OUTSIDE, 0, 0})

static inline bool payload_test_passes(PayloadTest test, int64_t difference) {
    bool is_within = test.low <= difference && difference <= test.high;
    return test.kind == TEST_NONE || is_within == (test.kind == TEST_WITHIN);
}

static inline bool has_payload_test(const Placement *placement) {
    for (int i = 0; i < placement->count_count; i++)
        if (placement->counts[i].test.kind != TEST_NONE)
            return true;
    return false;
}

// The same test, with the two sites in each other's place. No end of a test is INT32_MIN.
static inline PayloadTest payload_test_mirrored(PayloadTest test) {
    return (PayloadTest){test.kind, -test.high, -test.low};
}

// The same test of a difference that is larger by `shift`. An end at INT32_MAX is open.
static inline PayloadTest payload_test_shifted(PayloadTest test, int32_t shift) {
    return (PayloadTest){test.kind, test.low == -INT32_MAX ? test.low : test.low + shift,
                         test.high == INT32_MAX ? test.high : test.high + shift};
}

static inline bool payload_test_equal(PayloadTest a, PayloadTest b) {
    return a.kind == b.kind && a.low == b.low && a.high == b.high;
}

#endif
