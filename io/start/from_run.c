// A start from the last states of another run: its folder, its checkpoint or its results.
#include <string.h>

#include "io/hdf5/run_files.h"
#include "io/hdf5/site_variables.h"
#include "io/paths.h"
#include "io/start/sketch.h"
#include "physics/base/names.h"
#include "physics/lattice/geometry.h"
#include "physics/model/molecule.h"

typedef struct {
    Arena arena;
    const char *path; // of the file
    bool is_folder;
    Model model;
    const char *part_names[MAX_SPECIES];
    int part_count;
    Ensemble ensemble; // from a checkpoint
    File file;         // the results, while they are read
} OtherRun;

// One state of the other run. Only the parts are always there.
typedef struct {
    uint8_t *parts;
    int64_t *molecule_of;
    const uint32_t *payload;
} OtherState;

static bool find_file(OtherRun *other, const char *path, Error *error) {
    if (!path_exists(path))
        return fail_at(error, &(Origin){.file = path}, "there is no such file or folder");
    other->is_folder = path_is_folder(path);
    other->path = path;
    if (!other->is_folder)
        return path_has_ending(path, ".h5") ||
               fail_at(error, &(Origin){.file = path},
                       "its name does not tell its format; end it in .xyz, in .txt for a list of "
                       "species, or in .h5 for the checkpoint or results of a run");
    other->path = arena_format(&other->arena, "%s/" CHECKPOINT_NAME, path);
    if (!path_exists(other->path))
        other->path = arena_format(&other->arena, "%s/" RESULTS_NAME, path);
    return path_exists(other->path) ||
           fail_at(error, &(Origin){.file = path},
                   "holds no checkpoint.h5 or results.h5; name the folder of a run");
}

static bool is_finished(const OtherRun *other) {
    for (int64_t i = 0; i < other->ensemble.replica_count; i++)
        if (other->ensemble.ledger.replicas[i].status == REPLICA_RUNNING)
            return false;
    if (other->file.kind != FILE_RESULTS)
        return true;
    Results results;
    Error ignored;
    bool finished = results_read(other->path, &results, &ignored) &&
                    !memchr(results.statuses, STATUS_UNFINISHED, (size_t)results.point_count);
    results_free(&results);
    return finished;
}

static bool check_has_last_states(const OtherRun *other, Error *error) {
    Origin origin = {.file = other->path};
    if (other->file.kind == FILE_SNAPSHOTS)
        return fail_at(error, &origin,
                       "holds snapshots; write one with `kmc export --frame N -o start.xyz`, and "
                       "start from that");
    return other->file.kind != FILE_RESULTS ||
           H5Lexists(other->file.id, "lattice", H5P_DEFAULT) > 0 ||
           fail_at(error, &origin,
                   "holds no lattices until its run ends; name the run's " CHECKPOINT_NAME);
}

static bool open_run(OtherRun *other, const char *path, Error *error) {
    Provenance provenance;
    if (!find_file(other, path, error) ||
        !provenance_read(other->path, &other->arena, &provenance, error) ||
        !config_load(&provenance.source, &other->model, error))
        return false;
    other->part_count = model_part_names(&other->model, &other->arena, other->part_names);
    file_open(&other->file, other->path, FILE_ANY, error);
    if (other->file.failed || !check_has_last_states(other, error))
        return false;
    if (other->file.kind != FILE_RESULTS) {
        ensemble_init(&other->ensemble, &other->model, provenance.seed);
        if (!checkpoint_read(other->path, &other->model, &other->ensemble, error))
            return false;
    }
    return !other->is_folder || is_finished(other) ||
           fail_at(
               error, &(Origin){.file = path},
               "its run is unfinished; finish it with `kmc restart`, or name %s to take it as it "
               "is",
               other->path);
}

static bool check_same_lattice(const OtherRun *other, const Lattice *ours, Error *error) {
    const Lattice *theirs = &other->model.lattice;
    Origin origin = {.file = other->path};
    if (theirs->dimensions != ours->dimensions || theirs->site_count != ours->site_count)
        return fail_at(
            error, &origin,
            "its lattice has %d axes and %d sites a cell, but this model's has %d and %d; "
            "give both the same `lattice`",
            theirs->dimensions, theirs->site_count, ours->dimensions, ours->site_count);
    // The unit of length may differ.
    double scale = vector_length(ours->cell[0]) / vector_length(theirs->cell[0]);
    double tolerance = 0.2 * vector_length(ours->cell[0]) / cbrt(ours->site_count);
    for (int i = 0; i < ours->site_count + ours->dimensions; i++) {
        SiteRef site = {.basis = i < ours->site_count ? i : 0};
        double here[3], there[3];
        if (i >= ours->site_count)
            site.cell[i - ours->site_count] = !ours->is_bounded[i - ours->site_count];
        lattice_site_position(ours, site, here);
        lattice_site_position(theirs, site, there);
        for (int axis = 0; axis < 3; axis++)
            here[axis] -= (lattice_is_finite(ours) ? 1 : scale) * there[axis];
        if (vector_length(here) > (lattice_is_finite(ours) ? 0.1 : 1) * tolerance)
            return fail_at(error, &origin,
                           "its cell or its sites are not those of this model; give both the same "
                           "`lattice`");
    }
    return true;
}

static bool check_same_size(const OtherRun *other, int point, const Box *box, Error *error) {
    const int32_t *theirs = other->model.points[point].box.size, *ours = box->size;
    return !memcmp(theirs, ours, sizeof box->size) ||
           fail_at(error, &(Origin){.file = other->path},
                   "its box has %d x %d x %d cells, but this model's has %d x %d x %d; give both "
                   "the same lattice.size",
                   theirs[0], theirs[1], theirs[2], ours[0], ours[1], ours[2]);
}

static void *read_sites(OtherRun *other, Array array, int point, int replica, Arena *arena) {
    const Box *box = &other->model.points[point].box;
    int dimensions = other->model.lattice.dimensions;
    Block block = {.start = {point, replica}, .count = {1, 1}};
    block_cover_box(&block, 2, box, dimensions);
    array.rank = 3 + dimensions;
    void *items = arena_allocate(arena, (size_t)box_site_count(box), H5Tget_size(array.type));
    array_read_block(&other->file, &array, &block, items);
    return items;
}

static OtherState state_in_results(OtherRun *other, int point, int replica, Arena *arena) {
    const Model *model = &other->model;
    Array parts = {.name = model->molecules ? "lattice_part" : "lattice", .type = H5T_NATIVE_UINT8};
    Array homes = {.name = "lattice_molecule", .type = H5T_NATIVE_INT64};
    Array labels = {.name = "labels", .type = H5T_NATIVE_UINT32};
    Array heights = {.name = "heights", .type = H5T_NATIVE_INT32};
    OtherState state = {.parts = read_sites(other, parts, point, replica, arena)};
    if (model->molecules)
        state.molecule_of = read_sites(other, homes, point, replica, arena);
    if (payload_words(model->payload) == 1)
        state.payload = read_sites(other, model->payload == PAYLOAD_LABELS ? labels : heights,
                                   point, replica, arena);
    return state;
}

static OtherState state_in_checkpoint(OtherRun *other, int point, int replica, Arena *arena) {
    const Model *model = &other->model;
    const Box *box = &model->points[point].box;
    int64_t index = (int64_t)point * model->replicas + replica, sites = box_site_count(box);
    const uint8_t *codes = ensemble_species(&other->ensemble, index);
    uint8_t parts[MAX_SPECIES] = {};
    model_parts_of_codes(model, parts);
    OtherState state = {ARENA_NEW(arena, uint8_t, sites),
                        model->molecules ? ARENA_NEW(arena, int64_t, sites) : NULL,
                        ensemble_payload(&other->ensemble, index)};
    for (int64_t site = 0; site < sites; site++) {
        state.parts[site] = parts[codes[site]];
        if (state.molecule_of)
            state.molecule_of[site] = molecule_home(model, box, site, codes[site]);
    }
    return state;
}

static bool sketch_state(Sketch *sketch, OtherRun *other, OtherState state) {
    int64_t site_count = box_site_count(sketch->box);
    int names[MAX_SPECIES];
    memset(names, -1, sizeof names);
    for (int64_t site = 0; site < site_count; site++) {
        int part = state.parts[site];
        if (!file_require(&other->file, part < other->part_count))
            return false;
        if (names[part] < 0)
            names[part] =
                sketch_name(sketch, other->part_names[part], &(Origin){.file = other->path});
        if (names[part] < 0)
            return false;
        sketch->name_of[site] = (uint16_t)names[part];
    }
    sketch->molecule_of = state.molecule_of;
    if (sketch->model->payload == other->model.payload && payload_words(other->model.payload) == 1)
        sketch->payload =
            arena_copy(&sketch->model->arena, state.payload, (size_t)site_count, sizeof(uint32_t));
    return true;
}

// A molecule must not fall apart into particles, nor particles fuse into one.
static bool check_same_sizes_of_species(const OtherRun *other, const Model *model, Error *error) {
    for (int theirs = 0; theirs < named_species_count(&other->model); theirs++) {
        const char *name = other->model.species_names[theirs];
        int ours = names_find(model->species_names, named_species_count(model), name);
        if (ours >= 0 &&
            species_site_count(model, ours) != species_site_count(&other->model, theirs))
            return fail_at(
                error, &(Origin){.file = other->path},
                "its \"%s\" covers %d sites, but this model's covers %d; make them agree", name,
                species_site_count(&other->model, theirs), species_site_count(model, ours));
    }
    return true;
}

static bool choose_states(const OtherRun *other, Model *model, Error *error) {
    Start *start = &model->start;
    Origin origin = {.file = other->path};
    int points = model_sweep_points(&other->model), replicas = other->model.replicas;
    if (start->point >= points || start->replica >= replicas)
        return fail_at(error, &origin,
                       "has the sweep points 0 to %d and the replicas 0 to %d; lower `point` or "
                       "`replica`",
                       points - 1, replicas - 1);
    if (start->point < 0 && points > 1 && points != model_sweep_points(model))
        return fail_at(
            error, &origin,
            "has %d sweep points, but this model has %d; choose one to start from, as in "
            "point = 0",
            points, model_sweep_points(model));
    start->point_count = start->point < 0 ? points : 1;
    start->replicas = start->replica >= 0          ? 1
                      : replicas < model->replicas ? replicas
                                                   : model->replicas;
    for (int i = 0; i < model->point_count; i++)
        if (!check_same_size(other, start->point < 0 ? i % points : start->point,
                             &model->points[i].box, error))
            return false;
    return true;
}

static bool copy_states(OtherRun *other, Model *model, Error *error) {
    Start *start = &model->start;
    int64_t count = (int64_t)start->point_count * start->replicas;
    start->states = ARENA_NEW(&model->arena, LatticeState, count);
    bool done = true;
    for (int64_t i = 0; done && i < count; i++) {
        int point = (int)(i / start->replicas), replica = (int)(i % start->replicas);
        Sketch sketch = sketch_create(model, &model->points[point].box, error);
        OtherState state =
            (other->file.kind == FILE_RESULTS ? state_in_results : state_in_checkpoint)(
                other, start->point < 0 ? point : start->point,
                start->replica < 0 ? replica : start->replica, &sketch.arena);
        done = sketch_state(&sketch, other, state) && sketch_finish(&sketch, &start->states[i]);
        arena_free(&sketch.arena);
    }
    return done;
}

bool start_read_run(Model *model, Error *error) {
    OtherRun other = {};
    bool done = open_run(&other, model->start.path, error) &&
                check_same_lattice(&other, &model->lattice, error) &&
                check_same_sizes_of_species(&other, model, error) &&
                choose_states(&other, model, error) && copy_states(&other, model, error);
    if (other.file.path)
        done &= file_close(&other.file);
    ensemble_free(&other.ensemble);
    model_free(&other.model);
    arena_free(&other.arena);
    return done;
}
