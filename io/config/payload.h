// Labels, heights and tracers: what a site may hold beside its species.
#ifndef KMC_CONFIG_PAYLOAD_H
#define KMC_CONFIG_PAYLOAD_H

#include "io/config/reader.h"

// clang-format off
#define PAYLOAD_TEST_FIELDS {"label", NULL}, {"relative_height", NULL}
#define PAYLOAD_STEP_FIELDS {"label_from", NULL}, {"once_per", NULL}, {"height_change", NULL}, {"tracer_from", NULL}
// clang-format on

// `labels`, `heights`, and `tracer` of each species.
bool read_payload(Reader *reader);
// Refuses the setting, if there is one, unless the model has this payload.
bool check_payload(Reader *reader, const Setting *setting, Payload payload);

// The test fields of a group.
bool read_payload_test(Reader *reader, const Setting *group, PayloadTest *test);
// Those of a cluster, once the pattern has its species and geometry.
bool read_comparisons(Reader *reader, const Setting *entry, Pattern *pattern);
// The test and step fields of a process, likewise.
bool read_payload_step(Reader *reader, const Setting *entry, Pattern *pattern);
// Refuses a process whose rate depends on which neighbour stands for a label.
bool check_once_per_label(Reader *reader, const Setting *entry, const Process *process);

// Refuses anything but one entry for each position.
bool check_positions(Reader *reader, const Setting *list, const Pattern *pattern);
// A position, or "new" for PAYLOAD_FRESH.
bool read_source(Reader *reader, const Setting *setting, const Pattern *pattern, int *source);
// `tracer_from`, or what the reaction implies.
bool read_tracer_moves(Reader *reader, const Setting *entry, Pattern *pattern);

#endif
