// Diffusivities and conductivity, from how the tracer sums grow within the window.
#include "physics/lattice/geometry.h"
#include "physics/measure/derived.h"
#include "physics/measure/quantity_kinds.h"
#include "physics/measure/tracer_sums.h"
#include "physics/model/expression.h"
#include "physics/model/species_set.h"

static const double CM_PER_ANGSTROM = 1e-8, ELEMENTARY_CHARGE = 1.602176634e-19; // C
static const double CLEAR_DRIFT = 5;                                             // errors

typedef struct {
    int first;        // of its TRACER_TALLIES
    TallyRange sites; // that hold it
    double charge;
    const double *squared_jumps; // [process] summed over the particles that one event moves
} Carrier;

// Quantity.details of all that follows.
typedef struct {
    const Carrier *left, *right; // the same but between species
    int count;                   // 1, or from `left` on, all that carry charge
    bool is_charge;
} Flow;

static double field_along(const Reading *reading, int axis) {
    ValueTable field = reading->model->field;
    return axis < field.length ? reading_value(reading, field.first + axis) : 0;
}

static bool is_in_field(const Quantity *quantity, const Reading *reading) {
    for (int axis = 0; axis < 3; axis++)
        if (quantity->diffusion_axes >> axis & 1 && field_along(reading, axis) != 0)
            return true;
    return false;
}

// Turns a growth of squared lengths within the span into a diffusivity.
static double per_axis_and_time(const Quantity *quantity, const Reading *reading, double growth) {
    return is_in_field(quantity, reading)
               ? NAN
               : growth / (2 * __builtin_popcount(quantity->diffusion_axes) *
                           span_duration(reading->span));
}

static double per_particle(const Quantity *quantity, const Reading *reading, double growth) {
    const Flow *flow = quantity->details;
    double area = reading->model->units == UNITS_PHYSICAL ? CM_PER_ANGSTROM * CM_PER_ANGSTROM : 1;
    return area * per_axis_and_time(quantity, reading, growth) /
           sqrt(span_levels(reading->span, flow->left->sites) *
                span_levels(reading->span, flow->right->sites));
}

static double tracer_diffusivity(const Quantity *quantity, const Reading *reading) {
    const Flow *flow = quantity->details;
    return per_particle(quantity, reading,
                        tracer_squares(&reading->model->lattice, reading->span, flow->left->first,
                                       quantity->diffusion_axes));
}

static double uncorrelated_diffusivity(const Quantity *quantity, const Reading *reading) {
    const Flow *flow = quantity->details;
    return per_particle(
        quantity, reading,
        weighted_events(reading, quantity->tallies.first, flow->left->squared_jumps));
}

static double flow_shift(const Reading *reading, const Flow *flow, const Carrier *carriers,
                         TimeSpan span, int axis) {
    double shift = 0;
    for (int i = 0; i < flow->count; i++)
        shift += (flow->is_charge ? carriers[i].charge : 1) *
                 tracer_shift(&reading->model->lattice, span, carriers[i].first, axis);
    return shift;
}

// The growth of the product of two total displacements, from each mark to the next. The terms with
// the step before cancel what particles only rattle to and fro.
static double collective_growth(const Quantity *quantity, const Reading *reading) {
    const Flow *flow = quantity->details;
    const Mark *first = reading->span.from;
    double growth = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (!(quantity->diffusion_axes >> axis & 1))
            continue;
        double left_before = 0, right_before = 0;
        for (const Mark *mark = reading->previous ? reading->previous : first;
             mark < reading->span.to; mark++) {
            TimeSpan step = {mark, mark + 1};
            double left = flow_shift(reading, flow, flow->left, step, axis);
            double right = flow->right == flow->left
                               ? left
                               : flow_shift(reading, flow, flow->right, step, axis);
            growth += mark < first ? 0 : left * right + left * right_before + left_before * right;
            left_before = left;
            right_before = right;
        }
    }
    return growth;
}

static double collective_diffusivity(const Quantity *quantity, const Reading *reading) {
    return per_particle(quantity, reading, collective_growth(quantity, reading));
}

// The current along the field, over the field.
static double driven_flow(const Quantity *quantity, const Reading *reading) {
    const Flow *flow = quantity->details;
    double work = 0, squared_field = 0;
    for (int axis = 0; axis < 3; axis++) {
        double field = quantity->diffusion_axes >> axis & 1 ? field_along(reading, axis) : 0;
        work += field != 0 ? field * flow_shift(reading, flow, flow->left, reading->span, axis) : 0;
        squared_field += field * field;
    }
    return work / squared_field / span_duration(reading->span);
}

// Quantity.subject is the parameter T.
static double conductivity(const Quantity *quantity, const Reading *reading) {
    const Model *model = reading->model;
    int dimensions = model->lattice.dimensions;
    Matrix cell = lattice_padded_cell(&model->lattice);
    double volume = fabs(matrix_determinant(&cell)) * reading_cells(reading);
    for (int unused = dimensions; unused < 3; unused++)
        volume /= cell.rows[unused][unused];
    double unit = model->units == UNITS_PHYSICAL
                      ? ELEMENTARY_CHARGE * pow(CM_PER_ANGSTROM, 2 - dimensions)
                      : 1;
    if (is_in_field(quantity, reading))
        return unit * driven_flow(quantity, reading) / volume;
    double kt = boltzmann_constant(model->units) * reading_parameter(reading, quantity->subject);
    return unit * per_axis_and_time(quantity, reading, collective_growth(quantity, reading)) /
           (volume * kt);
}

static double squared_jumps(const Model *model, const Placement *placement, int species) {
    double sum = 0;
    for (const PatternSite *site = placement->sites;
         site < placement->sites + placement->site_count; site++) {
        if (site->payload_from <= 0 ||
            (site->after == UNCHANGED ? species_set_first(site->before) : site->after) != species)
            continue;
        double jump[3];
        lattice_separation(&model->lattice, placement->sites[site->payload_from - 1].site,
                           site->site, jump);
        sum += vector_dot(jump, jump);
    }
    return sum;
}

// NULL if some process has jumps of several lengths, which its one count cannot tell apart.
static const double *list_squared_jumps(const Model *model, int species, Arena *arena) {
    double *sums = ARENA_NEW(arena, double, model->process_count);
    for (int i = 0; i < model->process_count; i++)
        for (int p = 0; p < model->processes[i].placement_count; p++) {
            double sum = squared_jumps(model, &model->processes[i].placements[p], species);
            if (p > 0 && fabs(sum - sums[i]) > 1e-3 * sum)
                return NULL;
            sums[i] = sum;
        }
    return sums;
}

static bool always_has_field(const Model *model) {
    bool has_field = model->field.length > 0;
    for (int point = 0; has_field && point < model->point_count; point++) {
        const double *field = model->points[point].values +
                              (int64_t)(model->stage_count - 1) * model->value_count +
                              model->field.first;
        has_field = false;
        for (int axis = 0; axis < model->field.length; axis++)
            has_field |= field[axis] != 0;
    }
    return has_field;
}

// The mean over the axes, and then each axis unless the quantity is a ratio.
static void add_transport(QuantityBuilder *builder, Quantity quantity, Flow flow) {
    const Lattice *lattice = &builder->model->lattice;
    const char *name = quantity.name;
    quantity.outputs = IN_SUMMARY;
    quantity.needs_replicas = !flow.is_charge || !always_has_field(builder->model);
    quantity.tallies.first = builder->layout.level_count;
    quantity.details = arena_copy(builder->arena, &flow, 1, sizeof flow);
    quantity.diffusion_axes = all_axes(lattice);
    quantity_add(builder, quantity);
    quantity.is_headline = false;
    for (int axis = 0;
         axis < lattice->dimensions && lattice->dimensions > 1 && !quantity.denominator; axis++) {
        quantity.name = arena_format(builder->arena, "%s.%c", name, "xyz"[axis]);
        quantity.diffusion_axes = 1U << axis;
        quantity_add(builder, quantity);
    }
}

static void add_diffusivities(QuantityBuilder *builder, const Carrier *carrier,
                              const Carrier *carriers) {
    const char *const *names = builder->model->species_names,
                      *units = units_of(builder->model, "cm^2/s");
    const Quantity kinds[] = {
        {.name = "diffusivity", .units = units, .is_headline = true, .value = tracer_diffusivity},
        {.name = "collective_diffusivity", .units = units, .value = collective_diffusivity},
        {.name = "correlation_factor",
         .units = "1",
         .is_headline = true,
         .value = tracer_diffusivity,
         .denominator = uncorrelated_diffusivity},
        {.name = "haven_ratio",
         .units = "1",
         .value = tracer_diffusivity,
         .denominator = collective_diffusivity},
    };
    for (int i = 0; i < LENGTH(kinds); i++) {
        Quantity quantity = kinds[i];
        quantity.name =
            arena_format(builder->arena, "%s.%s", quantity.name, names[carrier->sites.first]);
        if (quantity.denominator != uncorrelated_diffusivity || carrier->squared_jumps)
            add_transport(builder, quantity, (Flow){carrier, carrier, 1, false});
    }
    for (const Carrier *other = carriers; other < carrier; other++) {
        const char *name = arena_format(builder->arena, "cross_diffusivity.%s.%s",
                                        names[other->sites.first], names[carrier->sites.first]);
        add_transport(builder,
                      (Quantity){.name = name, .units = units, .value = collective_diffusivity},
                      (Flow){other, carrier, 1, false});
    }
}

static bool some_process_changes(const Model *model, int species) {
    for (int i = 0; i < model->process_count; i++)
        for (int p = 0; p < model->processes[i].placement_count; p++) {
            const Placement *placement = &model->processes[i].placements[p];
            for (const PatternSite *site = placement->sites;
                 site < placement->sites + placement->site_count; site++)
                if (site->after != UNCHANGED &&
                    (site->after == species || species_set_has(&site->before, species)))
                    return true;
        }
    return false;
}

void list_transport(QuantityBuilder *builder) {
    static const char *const conductivity_units[] = {"S cm", "S", "S/cm"};
    const Model *model = builder->model;
    if (model->payload != PAYLOAD_TRACERS)
        return;
    Carrier *carriers = ARENA_NEW(builder->arena, Carrier, model->species_count);
    int count = 0;
    bool has_charge = false, misses_charge = false;
    for (int species = 0; species < model->species_count; species++) {
        double charge = model->charges ? model->charges[species] : 0;
        if (!species_set_has(&model->traced, species) || !tracer_sums_are_motion(model, species)) {
            misses_charge |= charge != 0 && some_process_changes(model, species);
            continue;
        }
        has_charge |= charge != 0;
        carriers[count] = (Carrier){first_tracer_tally(model, species),
                                    {species, model->lattice.type_count, model->species_count},
                                    charge,
                                    list_squared_jumps(model, species, builder->arena)};
        add_diffusivities(builder, &carriers[count++], carriers);
    }
    if (has_charge && !misses_charge && model->units != UNITS_UNSTATED &&
        temperature_parameter(model) >= 0)
        add_transport(
            builder,
            (Quantity){.name = "conductivity",
                       .units = units_of(model, conductivity_units[model->lattice.dimensions - 1]),
                       .is_headline = true,
                       .value = conductivity,
                       .subject = temperature_parameter(model)},
            (Flow){carriers, carriers, count, true});
}

// Biased hops drive a drift without any field, and its square would pass for diffusion.
void drop_diffusion_under_drift(const Derivation *derivation) {
    const Model *model = derivation->ensemble->model;
    const Results *results = derivation->results;
    const Quantity *quantities = derivation->meter->quantities.items;
    const Column *columns = results->summary.columns, *end = columns + results->summary.count;
    for (int point = 0; model->payload == PAYLOAD_TRACERS && point < model->point_count; point++) {
        unsigned drifting = 0;
        for (const Column *column = columns; column < end && column->replicas; column++)
            if (quantities[column->quantity].is_velocity &&
                fabs(column->mean[point]) > CLEAR_DRIFT * column->error[point])
                drifting |= 1U << quantities[column->quantity].axis;
        Mark from = {.time = results->average_from[point]},
             to = {.time = results->average_to[point]};
        Reading window = {.model = model, .point = &model->points[point], .span = {&from, &to}};
        for (const Column *column = columns; column < end && column->replicas; column++) {
            const Quantity *quantity = &quantities[column->quantity];
            if (quantity->diffusion_axes & drifting && !is_in_field(quantity, &window))
                column->mean[point] = column->error[point] = NAN;
        }
    }
}
