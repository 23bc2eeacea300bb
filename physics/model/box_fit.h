// Whether a model's patterns suit its boxes.
#ifndef KMC_MODEL_BOX_FIT_H
#define KMC_MODEL_BOX_FIT_H

#include "physics/model/model.h"

// Refuses a range that is empty or leaves the box.
bool box_check_range(const Box *box, const CellRange *cells, const Origin *origin, Error *error);

// Refuses a box in which a process matches nowhere, or a pattern lands twice on a site.
bool box_check_patterns(const Box *box, const Model *model, Error *error);
// Likewise for the placements of a fill.
bool box_check_fill(const Box *box, const Model *model, const Fill *fill, Error *error);

#endif
