#include "io/hdf5/array.h"
#include "io/hdf5/provenance.h"

// The ensemble's own arrays, and the rates and energies that it runs on.
static int list_fields(const Ensemble *ensemble, Arena *arena, StateField **fields) {
    const Model *model = ensemble->model;
    StateField *state;
    int count = ensemble_fields(ensemble, arena, &state);
    *fields = ARENA_NEW(arena, StateField, count + 1);
    memcpy(*fields, state, (size_t)count * sizeof *state);
    (*fields)[count] = (StateField){.name = "model_values",
                                    .type = FIELD_F64,
                                    .data = model->values,
                                    .rows = model->point_count,
                                    .length = model->value_count,
                                    .pitch = model->value_count};
    return count + 1;
}

static Array array_of(const StateField *field) {
    const hid_t types[] = {
        [FIELD_U8] = H5T_NATIVE_UINT8,   [FIELD_U32] = H5T_NATIVE_UINT32,
        [FIELD_I64] = H5T_NATIVE_INT64,  [FIELD_U64] = H5T_NATIVE_UINT64,
        [FIELD_F64] = H5T_NATIVE_DOUBLE,
    };
    return (Array){.name = field->name,
                   .type = types[field->type],
                   .rank = 2,
                   .shape = {field->rows, field->length},
                   .pitch = field->pitch};
}

bool checkpoint_write(const char *path, const char *previous_path, const Provenance *provenance,
                      const Ensemble *ensemble, Error *error) {
    File file;
    file_create(&file, path, FILE_CHECKPOINT, error);
    provenance_write(&file, provenance);
    StateField *fields;
    int count = list_fields(ensemble, &file.arena, &fields);
    for (int i = 0; i < count; i++) {
        Array array = array_of(&fields[i]);
        array_write(&file, &array, fields[i].data);
    }
    file_seal(&file, "state_digest");
    return file_publish(&file, previous_path);
}

bool checkpoint_read(const char *path, Model *model, Ensemble *ensemble, Error *error) {
    File file;
    file_open(&file, path, FILE_CHECKPOINT, error);
    StateField *fields;
    int count = list_fields(ensemble, &file.arena, &fields);
    // The model keeps its own values unless the whole file is sound.
    size_t value_count = (size_t)model->point_count * (size_t)model->value_count;
    double *values = ARENA_NEW(&file.arena, double, value_count);
    fields[count - 1].data = values;
    for (int i = 0; i < count; i++) {
        Array array = array_of(&fields[i]);
        array_read(&file, &array, fields[i].data);
    }
    file_check_seal(&file, "state_digest");
    Error fault;
    if (!file.failed && !file_require(&file, ensemble_validate(ensemble, &fault)))
        error_append(error, " (%s)", fault.message);
    if (!file.failed)
        memcpy(model->values, values, value_count * sizeof *values);
    return file_close(&file);
}
