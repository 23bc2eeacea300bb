// Looks at a replica's lattice, for the choice of method.
#ifndef KMC_CONTROL_SURVEY_H
#define KMC_CONTROL_SURVEY_H

#include "physics/control/choice.h"

// An estimate, at the time that the replica has reached.
bool survey_total_rate(const Chooser *chooser, int64_t replica, double *rate, Error *error);
// Whether every rate is 0 from the time that the replica has reached until `until`.
bool survey_is_dead(const Chooser *chooser, int64_t replica, double until, bool *is_dead,
                    Error *error);

#endif
