// A start from a plain list of species, or from an XYZ file.
#include <limits.h>
#include <string.h>

#include "io/config/xyz.h"
#include "io/start/sketch.h"
#include "physics/lattice/neighbours.h"
#include "physics/model/initial_payload.h"

enum { UNLISTED = UINT16_MAX };

// Takes a file's sites to those of the box.
typedef struct {
    SiteGrid grid;
    Matrix to_fractional;
    const Xyz *xyz;
    int name_column, molecule_column, payload_column; // the last two may be -1
} Locator;

static bool read_list_of_species(Sketch *sketch, NamedFile file) {
    Lines lines = lines_of(file, &sketch->arena);
    int64_t count = 0, site_count = box_site_count(sketch->box);
    for (char *line; (line = lines_take_filled(&lines));)
        for (const char *word; (word = word_take(&line, " \t,;\"")); count++) {
            int name = sketch_name(sketch, word, &lines.origin);
            if (name < 0) {
                if (count == 0)
                    error_append(sketch->error, " (the file is read as a list with one species for "
                                                "each site; an XYZ file's name must end in .xyz)");
                return false;
            }
            if (count < site_count)
                sketch->name_of[count] = (uint16_t)name;
        }
    return count == site_count ||
           fail_at(sketch->error, &(Origin){.file = file.path},
                   "lists %lld sites, but the box has %lld; give one species for each, or change "
                   "lattice.size",
                   (long long)count, (long long)site_count);
}

static bool check_same_box(const Sketch *sketch, const Xyz *xyz) {
    const Lattice *lattice = &sketch->model->lattice;
    for (int axis = 0; xyz->has_cell && axis < lattice->dimensions; axis++) {
        double edge[3], miss[3] = {};
        for (int i = 0; i < 3; i++) {
            edge[i] = sketch->box->size[axis] * lattice->cell[axis][i];
            miss[i] = edge[i] - xyz->cell[axis][i];
        }
        if (sketch->box->periodic[axis] &&
            vector_length(miss) > 0.01 * vector_length(lattice->cell[axis]))
            return fail_at(sketch->error, &(Origin){.file = xyz->path},
                           "vector %d of its Lattice is (%g, %g, %g), but that of the model's box "
                           "is (%g, %g, %g); make the size and the cell of `lattice` agree with it",
                           axis + 1, xyz->cell[axis][0], xyz->cell[axis][1], xyz->cell[axis][2],
                           edge[0], edge[1], edge[2]);
    }
    return true;
}

// The index of the site under a row of the file, or -1.
static int64_t locate(const Sketch *sketch, const Locator *locator, int row) {
    double position[3] = {}, fractional[3];
    for (int axis = 0; axis < sketch->model->lattice.dimensions; axis++)
        position[axis] = locator->xyz->positions[row][axis];
    vector_transform(position, &locator->to_fractional, fractional);
    SiteRef cell = {};
    if (!(vector_length(fractional) < MAX_BOX_EDGE))
        return -1;
    for (int axis = 0; axis < 3; axis++) {
        cell.cell[axis] =
            sketch->model->lattice.is_bounded[axis] ? 0 : (int32_t)floor(fractional[axis]);
        fractional[axis] -= cell.cell[axis];
    }
    Neighbour found;
    return site_grid_search(&locator->grid, fractional, &found, 1)
               ? box_index_of(sketch->box, site_shifted_by(found.site, cell))
               : -1;
}

static bool read_payload_word(Sketch *sketch, const char *word, const Origin *origin,
                              int64_t site) {
    PayloadRange range = initial_payload_range(sketch->model->payload);
    int64_t value;
    if (!word_to_whole(word, origin, &value, sketch->error))
        return false;
    sketch->payload[site] = (uint32_t)value;
    return ((double)value >= range.least && (double)value <= range.most) ||
           fail_at(sketch->error, origin, "%s must be from %.0f to %.0f", word, range.least,
                   range.most);
}

static bool read_row(Sketch *sketch, const Locator *locator, int row) {
    const Xyz *xyz = locator->xyz;
    Origin origin = xyz_origin(xyz, row);
    int64_t site = locate(sketch, locator, row);
    if (site < 0)
        return fail_at(sketch->error, &origin,
                       "no site of the box is within %.3g of this position; make `lattice` agree "
                       "with the file",
                       locator->grid.radius);
    if (sketch->name_of[site] != UNLISTED)
        return fail_at(sketch->error, &origin,
                       "an earlier line gives the same site; remove one, or enlarge lattice.size");
    int name = sketch_name(sketch, xyz_word(xyz, row, locator->name_column), &origin);
    sketch->name_of[site] = (uint16_t)name;
    return name >= 0 &&
           (locator->molecule_column < 0 ||
            word_to_whole(xyz_word(xyz, row, locator->molecule_column), &origin,
                          &sketch->molecule_of[site], sketch->error)) &&
           (locator->payload_column < 0 ||
            read_payload_word(sketch, xyz_word(xyz, row, locator->payload_column), &origin, site));
}

static bool prepare_locator(Sketch *sketch, const Xyz *xyz, Locator *locator) {
    Model *model = sketch->model;
    NeighbourList neighbours;
    bool done = neighbour_list_init(&neighbours, &model->lattice, NULL, sketch->error);
    neighbour_list_free(&neighbours);
    if (!done)
        return false;
    Matrix cell = lattice_padded_cell(&model->lattice);
    const char *payload_name = model->payload == PAYLOAD_LABELS    ? "label"
                               : model->payload == PAYLOAD_HEIGHTS ? "height"
                                                                   : "";
    *locator =
        (Locator){site_grid_create(&model->lattice, 0.3 * neighbours.shortest, &sketch->arena),
                  matrix_inverse(&cell),
                  xyz,
                  0,
                  xyz_column(xyz, "molecule"),
                  xyz_column(xyz, payload_name)};
    if (locator->molecule_column >= 0)
        sketch->molecule_of = ARENA_NEW(&sketch->arena, int64_t, box_site_count(sketch->box));
    if (locator->payload_column >= 0)
        sketch->payload = ARENA_NEW(&model->arena, uint32_t, box_site_count(sketch->box));
    const char *usual = xyz_column(xyz, "kind") < 0 ? "species" : "kind";
    return xyz_require_column(xyz, model->start.column ? model->start.column : usual,
                              &locator->name_column, sketch->error);
}

static bool read_xyz(Sketch *sketch, NamedFile file) {
    const Start *start = &sketch->model->start;
    int64_t site_count = box_site_count(sketch->box);
    Xyz xyz;
    Locator locator;
    if (!xyz_parse(file, INT_MAX, &sketch->arena, &xyz, sketch->error) ||
        !check_same_box(sketch, &xyz) || !prepare_locator(sketch, &xyz, &locator))
        return false;
    memset(sketch->name_of, 0xff, (size_t)site_count * sizeof *sketch->name_of);
    for (int row = 0; row < xyz.row_count; row++)
        if (!read_row(sketch, &locator, row))
            return false;
    if (xyz.row_count < site_count && !start->unlisted)
        return fail_at(sketch->error, &(Origin){.file = file.path},
                       "lists %d sites, but the box has %lld; say what the others hold, as in "
                       "unlisted = \"%s\", or change lattice.size",
                       xyz.row_count, (long long)site_count, sketch->model->species_names[0]);
    int unlisted = start->unlisted ? sketch_name(sketch, start->unlisted, NULL) : 0;
    for (int64_t site = 0; site < site_count; site++)
        if (sketch->name_of[site] == UNLISTED)
            sketch->name_of[site] = (uint16_t)unlisted;
    return unlisted >= 0;
}

bool start_read_text(Model *model, Error *error) {
    Start *start = &model->start;
    const Box *box = &model->points[0].box;
    for (int i = 0; i < model->point_count; i++)
        if (memcmp(model->points[i].box.size, box->size, sizeof box->size) != 0)
            return fail_input(error, "a file gives one box, but the sweep changes lattice.size; "
                                     "run each size on its own");
    start->point_count = start->replicas = 1;
    start->states = ARENA_NEW(&model->arena, LatticeState, 1);
    Sketch sketch = sketch_create(model, box, error);
    NamedFile file = {.path = start->path,
                      .text = load_text_file(start->path, MAX_DATA_BYTES, &sketch.arena, error)};
    bool done =
        file.text &&
        (start->format == START_FROM_XYZ ? read_xyz : read_list_of_species)(&sketch, file) &&
        sketch_finish(&sketch, start->states);
    arena_free(&sketch.arena);
    return done;
}
