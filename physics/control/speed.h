// A fixed, rough model of each method's speed. It is part of what defines a trajectory under
// "auto": changing a number here changes results, though not their distribution.
#ifndef KMC_CONTROL_SPEED_H
#define KMC_CONTROL_SPEED_H

#include "physics/compile/compile.h"

// Events a second, over the whole batch.
typedef struct {
    double on_core, on_gpu;
} Speed;

// `busy_share` is the mean rate of a site over the bound on it.
Speed method_speed(const Compiled *compiled, Method method, double busy_share);

// Whether the costliest event is short enough for the GPU, where a launch cannot stop inside one.
bool event_fits_a_launch(const Compiled *compiled, Method method);

#endif
