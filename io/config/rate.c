// `rate`, `reverse_rate`, `barrier` and `when`: a process's values for each combination of its
// counts.
#include "io/config/counted.h"
#include "io/config/step.h"

static bool fill_tables(Reader *reader, Counted *counted, Step *step) {
    ValueRule rate = {.bounds = BETWEEN(0, MAX_RATE)}, barrier = {.bounds = ANY_NUMBER};
    const Formula *reverse_rate;
    if (!counted_formula(reader, counted, "rate", &rate.formula) ||
        !counted_formula(reader, counted, "when", &rate.when) ||
        !counted_formula(reader, counted, "reverse_rate", &reverse_rate) ||
        !counted_formula(reader, counted, "barrier", &barrier.formula) ||
        !counted_expand(reader, counted, &step->pattern) ||
        !counted_fill(reader, counted, rate, &step->process->rate))
        return false;
    step->reverse_rate = step->process->rate;
    rate.formula = reverse_rate;
    barrier.when = rate.when;
    return (!rate.formula || counted_fill(reader, counted, rate, &step->reverse_rate)) &&
           (!barrier.formula ||
            counted_fill(reader, counted, barrier, &step->process->barrier.base));
}

bool read_rate(Reader *reader, Step *step) {
    Counted counted;
    bool done =
        counted_begin(reader, step->entry, &counted) && fill_tables(reader, &counted, step) &&
        (!step->pattern.is_reversible ||
         reverse_overlap(reader->model, counted.placements,
                         (MergeRules){.origin = &step->entry->origin, .table = &counted.table},
                         &step->overlap, reader->error)) &&
        counted_merge(reader, &counted);
    step->process->placements = counted.placements.items;
    step->process->placement_count = counted.placements.count;
    counted_free(&counted);
    return done;
}
