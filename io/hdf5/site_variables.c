// Each variable is worked out and written a chunk at a time, so no lattice is ever here whole.
#include "io/hdf5/site_variables.h"

#include "physics/engine.h"
#include "physics/measure/quantities.h"
#include "physics/model/molecule.h"
#include "physics/model/payload.h"
#include "physics/state/lattices.h"

// Sites that follow one another, of one or more lattices with the same box.
typedef struct {
    const Model *model;
    const Box *box;
    int64_t first, count; // from the start of a lattice
    LatticeState state;
} Piece;

// Fills in an item for each site.
typedef void Conversion(const Piece *piece, const void *argument, void *items);

typedef struct {
    File *file;
    const Ensemble *ensemble;
    Axis *const *axes;
} Writer;

typedef struct {
    Conversion *convert; // NULL for the species or the payload as it is
    const void *argument;
    bool reads_payload;
} Recipe;

static const uint8_t outside_box = MAX_SPECIES;
static const int64_t no_site = -1;
static const double no_displacement = NAN;

static void translate_codes(const Piece *piece, const void *table, void *items) {
    for (int64_t i = 0; i < piece->count; i++)
        ((uint8_t *)items)[i] = ((const uint8_t *)table)[piece->state.species[i]];
}

static void find_homes(const Piece *piece, const void *unused, void *items) {
    (void)unused;
    int64_t sites = box_site_count(piece->box);
    for (int64_t i = 0; i < piece->count; i++)
        ((int64_t *)items)[i] = molecule_home(piece->model, piece->box, (piece->first + i) % sites,
                                              piece->state.species[i]);
}

static bool is_traced(const Piece *piece, int64_t i) {
    return species_set_has(&piece->model->traced, piece->state.species[i]);
}

static void find_origins(const Piece *piece, const void *unused, void *items) {
    (void)unused;
    for (int64_t i = 0; i < piece->count; i++)
        ((int64_t *)items)[i] =
            is_traced(piece, i) ? piece->state.payload[i * TRACER_WORDS] : no_site;
}

static void find_displacements(const Piece *piece, const void *axis, void *items) {
    for (int64_t i = 0; i < piece->count; i++)
        ((double *)items)[i] =
            is_traced(piece, i)
                ? tracer_displacement(&piece->model->lattice, piece->first + i,
                                      piece->state.payload + i * TRACER_WORDS, *(const int *)axis)
                : no_displacement;
}

// Where the lattices of a batch lie in a variable.
static Block block_of_batch(const Model *model, Batch batch) {
    const Box *box = &model->points[batch.first_point].box;
    int dimensions = model->lattice.dimensions;
    Block block = {.start = {batch.first_point}, .count = {batch.point_count, model->replicas}};
    for (int axis = 0; axis < dimensions; axis++)
        block.count[1 + dimensions - axis] = box->size[axis];
    block.count[2 + dimensions] = box->basis_count;
    return block;
}

// The part of `whole` from its item `first` to the end of that item's chunk. A chunk cuts one
// axis, and has the later ones whole, so these items follow one another.
static Block block_from(const Block *whole, const Block *chunk, int rank, hsize_t first) {
    Block part = {0};
    for (int axis = rank - 1; axis >= 0; first /= whole->count[axis--]) {
        hsize_t along = first % whole->count[axis], left = whole->count[axis] - along;
        part.start[axis] = whole->start[axis] + along;
        part.count[axis] = chunk->count[axis] - part.start[axis] % chunk->count[axis];
        part.count[axis] = part.count[axis] < left ? part.count[axis] : left;
    }
    return part;
}

// `first` counts from the start of the ensemble.
static bool fetch(const Writer *writer, const Recipe *recipe, int64_t first, const Piece *piece) {
    const Ensemble *ensemble = writer->ensemble;
    size_t count = (size_t)piece->count, words = (size_t)payload_words(piece->model->payload);
    Error *error = writer->file->error;
    return lattices_copy(ensemble, piece->state.species, ensemble->species + first, count, error) &&
           (!recipe->reads_payload ||
            lattices_copy(ensemble, piece->state.payload, ensemble->payload + first * words,
                          count * words * sizeof(uint32_t), error));
}

static void write_sites(const Writer *writer, Variable variable, Recipe recipe) {
    File *file = writer->file;
    const Model *model = writer->ensemble->model;
    memcpy(variable.axes, writer->axes, sizeof variable.axes);
    Array array = variable_array(&variable);
    Block chunk = array_chunk(&array);
    size_t most = block_item_count(&chunk, array.rank);
    size_t words = recipe.reads_payload ? (size_t)payload_words(model->payload) : 0;
    Arena arena = {0};
    Piece piece = {
        .model = model,
        .state = {ARENA_NEW(&arena, uint8_t, most), ARENA_NEW(&arena, uint32_t, (most * words))}};
    void *items = recipe.convert ? arena_allocate(&arena, most, H5Tget_size(variable.type))
                  : words        ? (void *)piece.state.payload
                                 : piece.state.species;
    hid_t dataset = variable_create(file, &variable);
    for (Batch batch = {0}; (batch.first_point += batch.point_count) < model->point_count;) {
        batch = batch_at(model, batch.first_point);
        piece.box = &model->points[batch.first_point].box;
        Block whole = block_of_batch(model, batch);
        int64_t end = (int64_t)block_item_count(&whole, array.rank);
        for (piece.first = 0; piece.first < end && !file->failed; piece.first += piece.count) {
            Block part = block_from(&whole, &chunk, array.rank, (hsize_t)piece.first);
            piece.count = (int64_t)block_item_count(&part, array.rank);
            file->failed |=
                !fetch(writer, &recipe,
                       writer->ensemble->first_site[batch.first_point] + piece.first, &piece);
            if (recipe.convert && !file->failed)
                recipe.convert(&piece, recipe.argument, items);
            array_write_block(file, dataset, &array, &part, items);
        }
    }
    file_release(file, dataset);
    arena_free(&arena);
}

static void write_tracers(const Writer *writer) {
    const Model *model = writer->ensemble->model;
    write_sites(writer,
                (Variable){"tracer_origin", H5T_NATIVE_INT64, .units = "1", .fill = &no_site,
                           .description = "index of the site where the particle started"},
                (Recipe){find_origins, NULL, true});
    for (int axis = 0; axis < model->lattice.dimensions; axis++)
        write_sites(writer,
                    (Variable){arena_format(&writer->file->arena, "displacement_%c", "xyz"[axis]),
                               H5T_NATIVE_DOUBLE, .units = units_of(model, "angstrom"),
                               .fill = &no_displacement,
                               .description = "of the particle since its start, unwrapped"},
                    (Recipe){find_displacements, &axis, true});
}

static void write_molecules(const Writer *writer) {
    File *file = writer->file;
    const Model *model = writer->ensemble->model;
    const char *names[MAX_SPECIES];
    uint8_t parts[MAX_SPECIES] = {0};
    Axis part = {"part", .length = model_part_names(model, &file->arena, names)};
    labels_write(file, (Variable){"part", .axes = {&part}, .description = "part of a species"},
                 names);
    model_parts_of_codes(model, parts);
    write_sites(writer,
                (Variable){"lattice_part", H5T_NATIVE_UINT8, .units = "1", .fill = &outside_box,
                           .description = "last state, as indices into part"},
                (Recipe){translate_codes, parts, false});
    write_sites(writer,
                (Variable){"lattice_molecule", H5T_NATIVE_INT64, .units = "1", .fill = &no_site,
                           .description = "index of one site of the molecule that covers this one"},
                (Recipe){.convert = find_homes});
}

void site_variables_write(File *file, const Ensemble *ensemble, Axis *const axes[MAX_RANK]) {
    const Writer writer = {file, ensemble, axes};
    const Model *model = ensemble->model;
    uint8_t named[MAX_SPECIES] = {0};
    for (int code = 0; model->molecules && code < model->species_count; code++)
        named[code] = (uint8_t)species_of_code(model, code);
    if (model->molecules)
        write_molecules(&writer);
    write_sites(&writer,
                (Variable){"lattice", H5T_NATIVE_UINT8, .units = "1", .fill = &outside_box,
                           .description = "last state, as indices into species"},
                (Recipe){model->molecules ? translate_codes : NULL, named, false});
    if (model->payload == PAYLOAD_LABELS)
        write_sites(
            &writer,
            (Variable){"labels", H5T_NATIVE_UINT32, .units = "1", .description = "last labels"},
            (Recipe){.reads_payload = true});
    if (model->payload == PAYLOAD_HEIGHTS)
        write_sites(
            &writer,
            (Variable){"heights", H5T_NATIVE_INT32, .units = "1", .description = "last heights"},
            (Recipe){.reads_payload = true});
    if (model->payload == PAYLOAD_TRACERS)
        write_tracers(&writer);
}
