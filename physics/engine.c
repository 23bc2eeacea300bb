#include "physics/engine.h"

Batch batch_at(const Model *model, int first_point) {
    const Point *first = &model->points[first_point];
    Batch batch = {first_point, 1};
    while (first_point + batch.point_count < model->point_count &&
           memcmp(first[batch.point_count].box.size, first->box.size, sizeof first->box.size) == 0)
        batch.point_count++;
    return batch;
}
