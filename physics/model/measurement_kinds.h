// The kinds of measurement of structure. Each is written in a file physics/scan/kind_*.h.
#ifndef KMC_MODEL_MEASUREMENT_KINDS_H
#define KMC_MODEL_MEASUREMENT_KINDS_H

// A row has the kind, its name in a model, its MeasurementForm, and the pass that tallies it. The
// table is a macro since a kernel can call only what it knows by name.
#define MEASUREMENT_KINDS(ROW)                                                                     \
    ROW(MEASURE_CLUSTERS, "clusters", clusters_form, tally_trees)                                  \
    ROW(MEASURE_ISLANDS, "islands", islands_form, tally_trees)                                     \
    ROW(MEASURE_GRAINS, "grains", grains_form, tally_trees)                                        \
    ROW(MEASURE_ORDER, "order", order_form, tally_pairs)                                           \
    ROW(MEASURE_CORRELATION, "correlation", correlation_form, tally_pairs)                         \
    ROW(MEASURE_FILM, "film", film_form, tally_columns)

#define AS_KIND(kind, name, form, tally) kind,
typedef enum { MEASUREMENT_KINDS(AS_KIND) MEASUREMENT_KIND_COUNT } MeasurementKind;
#undef AS_KIND

#endif
