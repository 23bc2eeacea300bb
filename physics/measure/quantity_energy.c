// The energy of the clusters, per site.
#include "physics/measure/quantity_kinds.h"

static double energy(const Quantity *quantity, const Reading *reading) {
    int tally = quantity->tallies.first;
    double total = 0;
    for (int cluster = 0; cluster < reading->model->cluster_count; cluster++) {
        ValueTable table = reading->model->clusters[cluster].energy;
        for (int i = 0; i < table.length; i++)
            total += reading_value(reading, table.first + i) * span_level(reading->span, tally++);
    }
    return total / (double)box_site_count(&reading->point->box);
}

void list_energy(QuantityBuilder *builder) {
    quantity_add(builder, (Quantity){
                              .name = "energy",
                              .units = units_of(builder->model, "eV"),
                              .outputs = IN_BOTH,
                              .is_headline = builder->model->cluster_count > 0,
                              .is_state = true,
                              .value = energy,
                              .tallies.first = builder->layout.first_cluster,
                          });
}
