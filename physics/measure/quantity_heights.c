// The mean height, its spread and its rate of growth.
#include "physics/base/names.h"
#include "physics/measure/quantity_kinds.h"

static double sites(const Reading *reading) {
    return (double)box_site_count(&reading->point->box);
}

static double height(const Quantity *quantity, const Reading *reading) {
    return (double)reading->span.to->tallies[quantity->tallies.first] / sites(reading);
}

// The variance is found in whole numbers, so it is exact however high the film is. Terms may wrap
// round, as their difference does not.
static double roughness(const Quantity *quantity, const Reading *reading) {
    const int64_t *tallies = reading->span.to->tallies + quantity->tallies.first;
    Wide sum = (Wide)tallies[0], squares = 0;
    for (int limb = 0; limb < LIMBS; limb++)
        squares += (Wide)tallies[1 + limb] << limb * LIMB_BITS;
    Wide spread = (Wide)box_site_count(&reading->point->box) * squares - sum * sum;
    return sqrt((double)spread) / sites(reading);
}

static double growth_rate(const Quantity *quantity, const Reading *reading) {
    return span_events(reading->span, quantity->tallies.first) / sites(reading) /
           span_duration(reading->span);
}

void list_heights(QuantityBuilder *builder) {
    const Quantity kinds[] = {
        {.name = "height", .units = "1", .outputs = IN_TABLE, .value = height},
        {.name = "roughness", .units = "1", .outputs = IN_TABLE, .value = roughness},
        {.name = "growth_rate",
         .units = units_of(builder->model, "1/s"),
         .outputs = IN_SUMMARY,
         .value = growth_rate},
    };
    for (int i = 0; builder->model->payload == PAYLOAD_HEIGHTS && i < LENGTH(kinds); i++) {
        Quantity quantity = kinds[i];
        quantity.is_headline = true;
        quantity.tallies.first = builder->layout.first_payload;
        quantity_add(builder, quantity);
    }
}
