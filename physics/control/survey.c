#include "physics/control/survey.h"

#include <float.h>

#include "physics/random/random.h"
#include "physics/rates/evaluate.h"

static View view_replica(const Chooser *chooser, int64_t replica, double until) {
    const Ensemble *ensemble = chooser->ensemble;
    int64_t index =
        (int64_t)chooser->compiled.batch.first_point * ensemble->model->replicas + replica;
    View view = view_of(&chooser->compiled.tables, chooser_row(chooser, replica),
                        ensemble_species(ensemble, index), ensemble_payload(ensemble, index));
    view.time = interval(chooser->ledger.replicas[replica].reached, fmin(until, DBL_MAX));
    return view;
}

// Runs of neighbouring sites at scattered places, which spares the cache.
double survey_view(const View *view, int64_t sites) {
    enum { RUN = 16 };
    int64_t runs = (int64_t)fmin(1 << 13, 64 + (double)sites / 4096);
    double sum = 0;
    for (int64_t run = 0; run < runs; run++) {
        int64_t first = (int64_t)random_below(random_block(RANDOM_SURVEY, 0, (uint64_t)run).first,
                                              (uint64_t)sites);
        for (int64_t i = 0; i < RUN; i++)
            sum += site_rate(view, (first + i) % sites);
    }
    return sum * (double)sites / (double)(runs * RUN);
}

double survey_total_rate(const Chooser *chooser, int64_t replica) {
    View view = view_replica(chooser, replica, chooser->ledger.replicas[replica].reached);
    return survey_view(&view, box_site_count(&chooser->compiled.box));
}

bool survey_is_dead(const Chooser *chooser, int64_t replica, double until) {
    enum { PIECE = 1 << 16 };
    View view = view_replica(chooser, replica, until);
    int64_t sites = box_site_count(&chooser->compiled.box);
    bool is_dead = true;
    // Most lattices are seen to be alive at once, so threads join in only later.
    for (int64_t first = 0, end; is_dead && first < sites; first = end) {
        end = 8 * first + PIECE < sites ? 8 * first + PIECE : sites;
#pragma omp parallel for reduction(&& : is_dead) if (first > 0)
        for (int64_t site = first; site < end; site++)
            is_dead = is_dead && site_rate(&view, site) == 0;
    }
    return is_dead;
}
