#include "physics/control/survey.h"

#include <float.h>

static Look look_at(const Chooser *chooser, int64_t replica, double until) {
    const Ensemble *ensemble = chooser->ensemble;
    int64_t index = batch_first_replica(ensemble->model, chooser->compiled.batch) + replica;
    return (Look){{ensemble_species(ensemble, index), ensemble_payload(ensemble, index)},
                  chooser_row(chooser, replica),
                  interval(chooser->ledger.replicas[replica].reached, fmin(until, DBL_MAX))};
}

bool survey_total_rate(const Chooser *chooser, int64_t replica, double *rate, Error *error) {
    Look look = look_at(chooser, replica, chooser->ledger.replicas[replica].reached);
    return scanner_total_rate(chooser->scanner, look, rate, error);
}

bool survey_is_dead(const Chooser *chooser, int64_t replica, double until, bool *is_dead,
                    Error *error) {
    return scanner_is_dead(chooser->scanner, look_at(chooser, replica, until), is_dead, error);
}
