// The form of each kind of measurement, for whoever makes a Measurement.
#ifndef KMC_SCAN_FORMS_H
#define KMC_SCAN_FORMS_H

#include "physics/model/structure.h"

extern const MeasurementForm *const measurement_forms[MEASUREMENT_KIND_COUNT];

#endif
