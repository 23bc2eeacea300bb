#include "io/frames/frames.h"

#include "io/hdf5/snapshots.h"
#include "io/paths.h"
#include "physics/lattice/geometry.h"
#include "physics/model/molecule.h"
#include "physics/model/structure.h"

bool frames_open(FrameSource *source, const char *results_path, Error *error) {
    *source = (FrameSource){};
    file_open(&source->file, results_path, FILE_RESULTS, error);
    Model *model = &source->model;
    if (source->file.failed ||
        !provenance_read(results_path, &source->file.arena, &source->provenance, error) ||
        !config_load(&source->provenance.source, model, error))
        return false;
    model_drop_added_points(model);
    return true;
}

void frames_close(FrameSource *source) {
    model_free(&source->model);
    if (source->snapshots.path)
        file_close(&source->snapshots);
    file_close(&source->file);
}

bool frames_exist(const FrameSource *source, Error *why_not) {
    return H5Lexists(source->file.id, "lattice", H5P_DEFAULT) > 0 ||
           fail_input(
               why_not,
               "%s holds no lattices yet. They are too large to write at every checkpoint, so "
               "they appear when the run ends",
               source->file.path);
}

static int64_t place_of(const FrameSource *source, int point, int replica) {
    return snapshot_place(&source->model, (int64_t)point * source->model.replicas + replica);
}

static bool open_snapshots(FrameSource *source, Error *error) {
    if (source->snapshots.path && !source->snapshots.failed)
        return true;
    if (source->snapshots.path)
        file_close(&source->snapshots);
    const char *path = path_beside(source->file.path, SNAPSHOTS_NAME, &source->file.arena);
    source->frame_length =
        snapshots_open(&source->snapshots, path, &source->model, source->provenance.seed, error);
    source->snapshots.error = source->file.error;
    return !source->snapshots.failed;
}

bool frames_list(FrameSource *source, int point, int replica, Arena *arena, FrameList *list,
                 Error *why_not) {
    const SnapshotPlan *plan = &source->model.snapshots;
    *list = (FrameList){};
    if (!plan->replica_count)
        return fail_input(why_not,
                          "the run took no snapshots. For states before its latest, run it "
                          "with times before its end, as in snapshots = { interval = 10.0; };");
    bool has_point = plan->place_of_point[point] >= 0;
    if (place_of(source, point, replica) < 0)
        return fail_input(
            why_not, "%s %d has no snapshots. Choose one that the model's snapshots.%ss %s",
            has_point ? "replica" : "point", has_point ? replica : point,
            has_point ? "replica" : "point",
            has_point ? "lists; without that setting only replica 0 has them" : "lists");
    if (!open_snapshots(source, why_not))
        return false;
    source->snapshots.error = why_not;
    list->times =
        snapshots_read_times(&source->snapshots, &source->model, place_of(source, point, replica),
                             source->frame_length, arena);
    source->snapshots.error = source->file.error;
    list->frames = ARENA_NEW(arena, int, source->frame_length);
    for (int frame = 0; frame < source->frame_length && !source->snapshots.failed; frame++) {
        list->frames[list->count] = frame;
        list->times[list->count] = list->times[frame];
        list->count += !isnan(list->times[frame]);
    }
    return !source->snapshots.failed &&
           (list->count > 0 ||
            fail_input(why_not, "this replica has not reached the time of its first snapshot"));
}

static bool cut_box(const Box *whole, CellRange cells, Frame *frame, Error *error) {
    frame->box = *whole;
    for (int axis = 0; axis < 3; axis++) {
        int32_t low = box_resolve_cell(whole, axis, cells.low[axis]);
        int32_t high = box_resolve_cell(whole, axis, cells.high[axis]);
        if (low < 0 || high < low || high >= whole->size[axis])
            return fail_input(
                error, "the cells along %c run from 0 to %d, so %d:%d is no range of them",
                "xyz"[axis], whole->size[axis] - 1, cells.low[axis], cells.high[axis]);
        frame->corner[axis] = low;
        frame->box.size[axis] = high - low + 1;
        frame->box.periodic[axis] &= frame->box.size[axis] == whole->size[axis];
    }
    return true;
}

// Gives the step from one cell that is kept to the next.
static int32_t thin_box(Box *box, int64_t most_sites) {
    const Box whole = *box;
    int32_t step = 1;
    while (box_site_count(box) > most_sites && box_cell_count(box) > 1) {
        step += 1 + step / 8;
        for (int axis = 0; axis < 3; axis++)
            box->size[axis] = 1 + (whole.size[axis] - 1) / step;
    }
    return step;
}

typedef struct {
    File *file;
    Arena *arena;
    Block block;
    int rank;
    int64_t site_count;
    hsize_t steps[MAX_RANK]; // from one item of the block to the next
} SiteReader;

static void *read_sites(const SiteReader *reader, const char *name, hid_t type) {
    void *items = arena_allocate(reader->arena, (size_t)reader->site_count, H5Tget_size(type));
    array_read_strided(reader->file, &(Array){name, type, .rank = reader->rank}, &reader->block,
                       reader->steps, items);
    return items;
}

static uint8_t *read_codes(const SiteReader *reader, const char *name, int code_count) {
    uint8_t *codes = read_sites(reader, name, H5T_NATIVE_UINT8), largest = 0;
    for (int64_t site = 0; site < reader->site_count; site++)
        largest = codes[site] > largest ? codes[site] : largest;
    file_require(reader->file, largest < code_count);
    return codes;
}

static void read_arrays(const SiteReader *reader, Frame *frame) {
    const Model *model = frame->model;
    frame->species = read_codes(reader, "lattice", named_species_count(model));
    if (model->molecules) {
        const char *names[MAX_SPECIES];
        frame->parts =
            read_codes(reader, "lattice_part", model_part_names(model, reader->arena, names));
        frame->molecules = read_sites(reader, "lattice_molecule", H5T_NATIVE_INT64);
    }
    if (model->payload == PAYLOAD_LABELS)
        frame->labels = read_sites(reader, "labels", H5T_NATIVE_UINT32);
    if (model->payload == PAYLOAD_HEIGHTS)
        frame->heights = read_sites(reader, "heights", H5T_NATIVE_INT32);
    for (int axis = 0; model->payload == PAYLOAD_TRACERS && axis < model->lattice.dimensions;
         axis++)
        frame->displacements[axis] = read_sites(
            reader, arena_format(reader->arena, "displacement_%c", "xyz"[axis]), H5T_NATIVE_DOUBLE);
}

static File *file_of(FrameSource *source, FrameChoice choice) {
    return choice.frame == LATEST_FRAME ? &source->file : &source->snapshots;
}

// Along the axes that come before those of the sites. Returns how many there are.
static int find_lattice(const Model *model, FrameChoice choice, Block *block) {
    const SnapshotPlan *plan = &model->snapshots;
    *block = (Block){.start = {choice.point, choice.replica}, .count = {1, 1, 1}};
    if (choice.frame == LATEST_FRAME)
        return 2;
    block->start[0] = plan->place_of_point[choice.point];
    block->start[1] = plan->place_of_replica[choice.replica];
    block->start[2] = choice.frame;
    return 3;
}

static double read_time(FrameSource *source, FrameChoice choice) {
    Block block;
    Array times = {"lattice_time", H5T_NATIVE_DOUBLE,
                   .rank = find_lattice(&source->model, choice, &block)};
    double time = NAN;
    array_read_block(file_of(source, choice), &times, &block, &time);
    return time;
}

bool frames_read(FrameSource *source, FrameChoice choice, Arena *arena, Frame *frame) {
    const Model *model = &source->model;
    File *file = file_of(source, choice);
    *frame = (Frame){.model = model};
    if ((choice.frame == LATEST_FRAME && !frames_exist(source, file->error)) ||
        !cut_box(&model->points[choice.point].box, choice.cells, frame, file->error))
        return false;
    if (!choice.may_thin && box_site_count(&frame->box) > choice.most_sites)
        return fail_input(file->error,
                          "these are %lld sites, and this format takes up to %lld. Choose a part, "
                          "as in --cells x=0:199,y=0:199",
                          (long long)box_site_count(&frame->box), (long long)choice.most_sites);
    int32_t step = thin_box(&frame->box, choice.most_sites);
    SiteReader reader = {file, arena, .site_count = box_site_count(&frame->box),
                         .steps = {1, 1, 1, 1, 1, 1, 1}};
    int dimensions = model->lattice.dimensions;
    int leading = find_lattice(model, choice, &reader.block);
    reader.rank = leading + dimensions + 1;
    frame->time = read_time(source, choice);
    block_cover_box(&reader.block, leading, &frame->box, dimensions);
    for (int axis = 0; axis < dimensions; axis++) {
        reader.block.start[leading + dimensions - 1 - axis] = frame->corner[axis];
        reader.steps[leading + dimensions - 1 - axis] = step;
    }
    read_arrays(&reader, frame);
    return !file->failed;
}

static FrameChoice choice_at(const FrameSeries *series, int index) {
    FrameChoice choice = series->choice;
    choice.frame = series->frames[index];
    return choice;
}

bool series_read(const FrameSeries *series, int index, Arena *arena, Frame *frame) {
    return frames_read(series->source, choice_at(series, index), arena, frame);
}

double series_time(const FrameSeries *series, int index) {
    return read_time(series->source, choice_at(series, index));
}

void frame_site_position(const Frame *frame, int64_t site, double position[3]) {
    SiteRef place = box_site_at(&frame->box, site);
    for (int axis = 0; axis < 3; axis++)
        place.cell[axis] += frame->corner[axis];
    lattice_site_position(&frame->model->lattice, place, position);
}
