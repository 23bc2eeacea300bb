// The direct method: rejection-free, one event after another in each replica.
#ifndef KMC_DIRECT_DIRECT_H
#define KMC_DIRECT_DIRECT_H

#include "physics/engine.h"

// What running a model would take, worked out without running it.
typedef struct {
    double work_bytes;  // beside the ensemble, on the device that runs it, for the largest batch
    bool uses_lookup;   // rates come from a table of neighbourhoods, in every batch
    int64_t replicas;   // in the largest batch
    double events;      // a rough guess for the whole run, good only for choosing a device
    double cpu_seconds; // likewise, on one core
    double gpu_seconds; // likewise, start-up included
} DirectEstimate;

// Fails if the model is past a limit of the method.
bool direct_estimate(const Model *model, DirectEstimate *estimate, Error *error);

EngineOpen direct_open_cpu;

#endif
