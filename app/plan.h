// Chooses the method and the device, and refuses a job that cannot fit.
#ifndef KMC_APP_PLAN_H
#define KMC_APP_PLAN_H

#include "gpu/gpu.h"
#include "physics/direct/direct.h"

typedef struct {
    const char *name;
    const char *runs_as; // the method that "auto" takes, or else `name`
    bool (*estimate)(const Model *model, DirectEstimate *estimate, Error *error);
    EngineOpen *open_cpu, *open_gpu;
} Method;

const Method *method_default(void);
// NULL if the name is unknown, or the method is not available.
const Method *method_find(const char *name, const Origin *origin, Error *error);

typedef enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU } Device;

bool device_find(const char *name, const Origin *origin, Device *device, Error *error);

typedef struct {
    const Method *method;
    DirectEstimate estimate;
    double host_bytes;
    bool on_gpu;
    GpuInfo gpu;
    double gpu_bytes;
    int threads;           // of the CPU that have a replica to run
    char device_text[300]; // "cpu (2 threads)" or "gpu (NAME)"
    Error no_gpu;          // why "auto" could not use a GPU; its kind is ERROR_NONE if it could
} Plan;

// Refuses a model whose state and results cannot fit in memory on any device, beside the
// `held_bytes` that are in use. Takes no time.
bool plan_check_state_fits(const Model *model, double held_bytes, Error *error);
// Starts the GPU only if it is asked for, or expected to win. `plan->method` must be set.
bool plan_make(Plan *plan, const Model *model, Device device, int threads, Error *error);

#endif
