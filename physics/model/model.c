#include "physics/model/model.h"

void model_free(Model *model) {
    arena_free(&model->arena);
    *model = (Model){0};
}
