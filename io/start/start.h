// Makes a model ready to start. A restart needs none of this, so loading the model leaves it out.
#ifndef KMC_START_START_H
#define KMC_START_START_H

#include "io/config/config.h"

// Finds the regions of `initial`, and reads the states that it starts from. Their checksum joins
// the source's files, so that another state makes another job.
bool start_prepare(Model *model, const ModelSource *source, Error *error);

#endif
