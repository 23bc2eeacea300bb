// Quantities from the samples of structure, which are taken at the rows of the table.
#include "physics/measure/quantity_structure.h"

double sample_word(const Sample *sample) {
    return (double)sample->words[sample->recipe->word];
}

static double sites_of(const Recipe *recipe, const Reading *reading) {
    int32_t corner[3];
    Box region = measurement_region(recipe->measurement, &reading->point->box, corner);
    for (int axis = 0; axis < 3; axis++)
        if (recipe->flat_axes >> axis & 1)
            region.size[axis] = 1;
    return (double)box_cell_count(&region) * recipe->sites_per_cell;
}

// In a span, a sample stands for the time since the one before, so none is from before the span.
// Only past the last sample of a replica that still runs does that sample stand in.
static double read_samples(const Recipe *recipe, SampleFormula *formula, const Reading *reading) {
    const Mark *to = reading->span.to;
    const Point *point = reading->point;
    const Replica *state = to->state;
    int64_t pitch = reading->model->sample_words;
    if (!to->samples)
        return NAN;
    const uint64_t *rows = to->samples + recipe->measurement->first_word;
    Sample sample = {recipe, rows, formula == sample_word ? NAN : sites_of(recipe, reading)};
    if (!reading->span.from)
        return formula(&sample);
    int64_t taken = times_up_to(point->row_times, (int64_t)state->rows_done,
                                nextafter(state->pause, -INFINITY));
    bool has_final = state->status != REPLICA_RUNNING && state->pause == INFINITY;
    if (taken < 2 && !has_final)
        return NAN;
    // Sums of differences from the first value, so that equal values give exactly that.
    double time = reading->span.from->time, first = NAN, sum = 0;
    for (int64_t row = times_up_to(point->row_times, taken, time); time < to->time; row++) {
        double until = row < taken ? fmin(point->row_times[row], to->time) : to->time;
        sample.words = rows + (row < taken ? row : has_final ? FINAL_SAMPLE : taken - 1) * pitch;
        double value = formula(&sample);
        first = isnan(first) ? value : first;
        sum += (value - first) * (until - time);
        time = until;
    }
    return first + sum / span_duration(reading->span);
}

static double numerator(const Quantity *quantity, const Reading *reading) {
    const Recipe *recipe = quantity->details;
    return read_samples(recipe, recipe->numerator, reading);
}

static double denominator(const Quantity *quantity, const Reading *reading) {
    const Recipe *recipe = quantity->details;
    return read_samples(recipe, recipe->denominator, reading);
}

void quantity_add_sampled(QuantityBuilder *builder, const char *ending, Recipe recipe) {
    Arena *arena = builder->arena;
    const char *name = arena_format(arena, "%s.%s", recipe.measurement->name, ending);
    int stack_length = (int)(strrchr(name, '.') - name);
    quantity_add(builder, (Quantity){.name = name,
                                     .units = "1",
                                     .stack = recipe.is_stacked
                                                  ? arena_format(arena, "%.*s", stack_length, name)
                                                  : NULL,
                                     .outputs = IN_BOTH,
                                     .is_headline = recipe.is_headline,
                                     .is_sampled = true,
                                     .least_change = recipe.least_change,
                                     .value = numerator,
                                     .denominator = recipe.denominator ? denominator : NULL,
                                     .details = arena_copy(arena, &recipe, 1, sizeof recipe)});
}

void list_structure(QuantityBuilder *builder) {
    for (int i = 0; i < builder->model->measurement_count; i++) {
        const Measurement *measurement = &builder->model->measurements[i];
        measurement->form->list_quantities(builder, measurement);
    }
}
