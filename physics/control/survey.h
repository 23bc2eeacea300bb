// Looks at a lattice on the host, for the choice of method.
#ifndef KMC_CONTROL_SURVEY_H
#define KMC_CONTROL_SURVEY_H

#include "physics/control/choice.h"
#include "physics/rates/match.h"

// The total rate, estimated from a fixed sample of the sites.
double survey_view(const View *view, int64_t sites);
// Likewise, at the time that the replica has reached.
double survey_total_rate(const Chooser *chooser, int64_t replica);
// Whether every rate is 0 from the time that the replica has reached until `until`.
bool survey_is_dead(const Chooser *chooser, int64_t replica, double until);

#endif
