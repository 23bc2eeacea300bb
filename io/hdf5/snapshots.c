#include "io/hdf5/snapshots.h"

#include "io/hdf5/provenance.h"
#include "io/hdf5/results_layout.h"
#include "io/paths.h"
#include "physics/measure/quantities.h"
#include "physics/model/structure.h"

enum { POINT, REPLICA, FRAME, LEADING_AXES };

// The model with only the points that have snapshots.
static Model chosen_points(const Model *model, Arena *arena) {
    Model chosen = *model;
    chosen.point_count = model->snapshots.point_count;
    chosen.points = ARENA_NEW(arena, Point, chosen.point_count);
    for (int i = 0; i < model_sweep_points(model); i++)
        if (model->snapshots.place_of_point[i] >= 0)
            chosen.points[model->snapshots.place_of_point[i]] = model->points[i];
    return chosen;
}

static void write_numbers(File *file, Axis *axis, const int *places, int count) {
    int32_t *numbers = ARENA_NEW(&file->arena, int32_t, axis->length);
    for (int i = 0; i < count; i++)
        if (places[i] >= 0)
            numbers[places[i]] = i;
    variable_write(
        file,
        &(Variable){
            axis->name, H5T_NATIVE_INT32, {axis}, "1", .description = "number in the run, from 0"},
        numbers);
}

// If all points have the same times, those are the axis of the frames.
static void write_planned_times(SnapshotWriter *writer, const Model *chosen) {
    File *file = &writer->draft;
    Axis *frame = &writer->axes[FRAME];
    size_t count = frame->length;
    double *times = unknown_numbers(&file->arena, (int64_t)count * chosen->point_count);
    bool are_shared = true;
    for (int i = 0; i < chosen->point_count; i++) {
        const Point *point = &chosen->points[i];
        memcpy(times + i * count, point->frame_times, point->frame_count * sizeof *times);
        for (size_t j = 0; j < count; j++)
            are_shared &= times[i * count + j] == times[j];
    }
    frame->name = are_shared ? "time" : "frame";
    if (!are_shared)
        axis_write_bare(file, frame);
    variable_write(
        file,
        &(Variable){"time",
                    H5T_NATIVE_DOUBLE,
                    {are_shared ? frame : &writer->axes[POINT], are_shared ? NULL : frame},
                    units_of(chosen, "s"),
                    .description = "simulated time"},
        times);
}

static void write_swept(SnapshotWriter *writer, const Model *chosen) {
    File *file = &writer->draft;
    const char *coordinates = strcmp(writer->axes[FRAME].name, "time") ? "time" : "";
    double *values = ARENA_NEW(&file->arena, double, chosen->point_count);
    for (int i = 0; i < chosen->swept_count; i++) {
        for (int point = 0; point < chosen->point_count; point++)
            values[point] = chosen->points[point].swept_values[i];
        const char *name = swept_write(file, chosen, chosen->parameter_names[chosen->swept[i]],
                                       &writer->axes[POINT], values);
        coordinates =
            arena_format(&file->arena, "%s%s%s", coordinates, *coordinates ? " " : "", name);
    }
    if (*coordinates)
        attribute_write_text(file, file->id, "coordinates", coordinates);
}

static void open_draft(SnapshotWriter *writer, Error *error) {
    const Model *model = writer->ensemble->model;
    const SnapshotPlan *plan = &model->snapshots;
    File *file = &writer->draft;
    file->error = error;
    if (writer->has_draft)
        return;
    writer->has_draft = true;
    file_create(file, writer->path, FILE_SNAPSHOTS, error);
    provenance_write(file, writer->provenance);
    if (*model_approximation(model))
        attribute_write_text(file, file->id, "approximate", model_approximation(model));
    Model chosen = chosen_points(model, &file->arena);
    Axis *axes = writer->axes;
    axes[POINT] = (Axis){"point", .length = plan->point_count};
    axes[REPLICA] = (Axis){"replica", .length = plan->replica_count};
    axes[FRAME] = (Axis){.length = plan->most_frames};
    write_numbers(file, &axes[POINT], plan->place_of_point, model_sweep_points(model));
    write_numbers(file, &axes[REPLICA], plan->place_of_replica, model->replicas);
    write_planned_times(writer, &chosen);
    lattice_axes_write(file, &chosen, &axes[POINT], &writer->lattice_axes);
    Variable shape = {.axes = {&axes[POINT], &axes[REPLICA], &axes[FRAME]},
                      .packed_after = LEADING_AXES};
    lattice_axes_append(&writer->lattice_axes, shape.axes + LEADING_AXES);
    writer->variables = site_variables_create(file, model, &shape);
    writer->times = unknown_numbers(&file->arena, (int64_t)plan->point_count * plan->replica_count *
                                                      plan->most_frames);
}

static Block block_of_frame(const Model *model, int64_t replica, int64_t frame) {
    int64_t place = snapshot_place(model, replica), replicas = model->snapshots.replica_count;
    Block block = {.start = {place / replicas, place % replicas, frame}, .count = {1, 1, 1}};
    block_cover_box(&block, LEADING_AXES, &model->points[replica / model->replicas].box,
                    model->lattice.dimensions);
    return block;
}

typedef struct {
    const StoredLattice *lattice;
    int payload_words;
} Paused;

static bool read_paused(const void *context, int64_t first, int64_t count, LatticeState to,
                        Error *error) {
    const Paused *paused = context;
    return stored_lattice_read(paused->lattice, paused->payload_words, first, count, to, error);
}

bool snapshots_take(FrameSink *sink, const StoredLattice *lattice, int64_t replica, int64_t frame,
                    Error *error) {
    SnapshotWriter *writer = (SnapshotWriter *)sink;
    const Model *model = writer->ensemble->model;
    const Point *point = &model->points[replica / model->replicas];
    open_draft(writer, error);
    site_variables_fill(
        &writer->draft, &writer->variables, block_of_frame(model, replica, frame),
        (SiteSource){&point->box, read_paused, &(Paused){lattice, payload_words(model->payload)}});
    writer->times[snapshot_place(model, replica) * model->snapshots.most_frames + frame] =
        point->frame_times[frame];
    return !writer->draft.failed;
}

int64_t snapshots_open(File *file, const char *path, const Model *model, uint64_t seed,
                       Error *error) {
    file_open(file, path, FILE_SNAPSHOTS, error);
    Array times = array_describe(file, "lattice_time");
    Array sites = array_describe_sparse(file, "lattice");
    Arena arena = {};
    Model chosen = chosen_points(model, &arena);
    Box largest = largest_box(&chosen);
    arena_free(&arena);
    Block whole = {
        .count = {chosen.point_count, model->snapshots.replica_count, times.shape[FRAME]}};
    block_cover_box(&whole, LEADING_AXES, &largest, model->lattice.dimensions);
    bool fits = attribute_read_number(file, "seed") == seed && times.rank == LEADING_AXES &&
                !memcmp(whole.count, sites.shape, sizeof sites.shape);
    if (!file->failed && !fits) {
        file->failed = true;
        error_set(error, ERROR_SYSTEM, NULL, "%s holds the snapshots of another run", path);
    }
    return file->failed ? 0 : (int64_t)times.shape[FRAME];
}

double *snapshots_read_times(File *file, const Model *model, int64_t place, int64_t frames,
                             Arena *arena) {
    int64_t replicas = model->snapshots.replica_count;
    double *times = unknown_numbers(arena, frames);
    array_read_block(file, &(Array){"lattice_time", H5T_NATIVE_DOUBLE, .rank = LEADING_AXES},
                     &(Block){{place / replicas, place % replicas}, {1, 1, frames}}, times);
    return times;
}

// The frames that the run has passed, and that the draft lacks.
static bool is_wanted(const SnapshotWriter *writer, int64_t replica, int64_t frame) {
    const Model *model = writer->ensemble->model;
    const Replica *state = &writer->ensemble->ledger.replicas[replica];
    double time = model->points[replica / model->replicas].frame_times[frame];
    return time < state->pause && (time <= state->reached || state->status == REPLICA_ABSORBED) &&
           isnan(writer->times[snapshot_place(model, replica) * model->snapshots.most_frames +
                               frame]);
}

static void copy_replica(SnapshotWriter *writer, File *from, const SiteVariables *stored,
                         int64_t replica, int64_t frames) {
    const Model *model = writer->ensemble->model;
    const Point *point = &model->points[replica / model->replicas];
    int64_t place = snapshot_place(model, replica);
    Arena arena = {};
    const double *times = snapshots_read_times(from, model, place, frames, &arena);
    for (int64_t frame = 0; frame < frames && frame < point->frame_count; frame++) {
        // A frame at the end of a run may have moved by rounding when that was extended.
        double planned = point->frame_times[frame];
        if (!is_wanted(writer, replica, frame) ||
            !(fabs(times[frame] - planned) <= 1e-12 * planned))
            continue;
        site_variables_copy(&writer->draft, &writer->variables, from, stored,
                            block_of_frame(model, replica, frame));
        if (!from->failed)
            writer->times[place * model->snapshots.most_frames + frame] = planned;
    }
    arena_free(&arena);
}

// False if the file is not whole.
static bool copy_frames(SnapshotWriter *writer, const char *path, Error *fault) {
    const Ensemble *ensemble = writer->ensemble;
    File from;
    int64_t frames = snapshots_open(&from, path, ensemble->model, ensemble->seed, fault);
    SiteVariables stored = site_variables_open(&from, &writer->variables);
    for (int64_t replica = 0; replica < ensemble->replica_count && !from.failed; replica++)
        if (snapshot_place(ensemble->model, replica) >= 0)
            copy_replica(writer, &from, &stored, replica, frames);
    site_variables_release(&from, &stored);
    return file_close(&from);
}

static int64_t count_wanted(const SnapshotWriter *writer) {
    const Model *model = writer->ensemble->model;
    int64_t count = 0;
    for (int64_t replica = 0; replica < writer->ensemble->replica_count; replica++)
        for (int64_t frame = 0; snapshot_place(model, replica) >= 0 &&
                                frame < model->points[replica / model->replicas].frame_count;
             frame++)
            count += is_wanted(writer, replica, frame);
    return count;
}

static void gather(SnapshotWriter *writer, Gathering *gathering) {
    File *file = &writer->draft;
    const char *earlier = writer->has_published ? writer->path : writer->earlier_path;
    bool is_foreign = !writer->has_published && writer->earlier_is_foreign;
    Error ignored;
    for (int i = 0; i < gathering->part_count && !file->failed; i++)
        file->failed |= !copy_frames(writer, gathering->parts[i], file->error);
    if (earlier && count_wanted(writer) &&
        (is_foreign || !copy_frames(writer, earlier, &ignored)) && !strcmp(earlier, writer->path) &&
        path_exists(earlier))
        gathering->kept_as = arena_format(gathering->arena, "%s.unusable", writer->path);
    gathering->lost = count_wanted(writer);
}

bool snapshots_publish(SnapshotWriter *writer, Gathering *gathering, Error *error) {
    if (!writer->has_draft && writer->has_published && !gathering->part_count)
        return true;
    open_draft(writer, error);
    File *file = &writer->draft;
    const Model *model = writer->ensemble->model;
    if (gathering)
        gather(writer, gathering);
    Axis *axes = writer->axes;
    variable_write(file,
                   &(Variable){"lattice_time",
                               H5T_NATIVE_DOUBLE,
                               {&axes[POINT], &axes[REPLICA], &axes[FRAME]},
                               units_of(model, "s"),
                               .description = "time of each frame; NaN if it was not taken"},
                   writer->times);
    Model chosen = chosen_points(model, &file->arena);
    write_swept(writer, &chosen);
    site_variables_release(file, &writer->variables);
    lattice_axes_finish(file, &writer->lattice_axes);
    for (int i = 0; i < LEADING_AXES; i++)
        axis_finish(file, &axes[i]);
    writer->has_draft = false;
    writer->has_published = true;
    return file_publish(file, gathering ? gathering->kept_as : NULL);
}

void snapshots_discard(SnapshotWriter *writer) {
    if (!writer->has_draft)
        return;
    writer->draft.failed = true;
    site_variables_release(&writer->draft, &writer->variables);
    file_publish(&writer->draft, NULL);
    writer->has_draft = false;
}
