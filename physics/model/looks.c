// The times at which a run needs whole lattices.
#include <float.h>

#include "physics/model/structure.h"
#include "physics/rates/formula.h"

int64_t times_up_to(const double *times, int64_t count, double time) {
    static_assert(MAX_ROWS <= INT32_MAX / 2);
    return knots_before(times, (int)count, time);
}

int64_t snapshot_place(const Model *model, int64_t replica) {
    const SnapshotPlan *plan = &model->snapshots;
    if (!plan->replica_count || replica / model->replicas >= model_sweep_points(model))
        return -1;
    int64_t point = plan->place_of_point[replica / model->replicas];
    int64_t within = plan->place_of_replica[replica % model->replicas];
    return point < 0 || within < 0 ? -1 : point * plan->replica_count + within;
}

static double first_after(const double *times, int64_t count, double time) {
    int64_t index = times_up_to(times, count, time);
    return index < count ? times[index] : INFINITY;
}

double next_look(const Model *model, int64_t replica, double time) {
    const Point *point = &model->points[replica / model->replicas];
    double next = model->measurement_count
                      ? fmin(first_after(point->row_times, point->row_count, time), DBL_MAX)
                      : INFINITY;
    return snapshot_place(model, replica) < 0
               ? next
               : fmin(next, first_after(point->frame_times, point->frame_count, time));
}
