// Temperature-programmed spectra. The stretch between two rows is a bin.
#ifndef KMC_MEASURE_SPECTRUM_H
#define KMC_MEASURE_SPECTRUM_H

#include "physics/measure/quantities.h"

// Whether T changes within some stage.
bool model_has_ramp(const Model *model);

// For each row of the point, the bin that ends there. NULL without a ramp.
const TemperatureBin *spectrum_bins(const Model *model, const Point *point, Arena *arena);

#endif
