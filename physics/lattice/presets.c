#include "physics/lattice/presets.h"

#include <string.h>

#include "physics/lattice/geometry.h"

typedef struct {
    const char *name;
    int dimensions, site_count;
    const Matrix *cell;
    const double (*positions)[3];
} Preset;

static const Matrix cubic = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
// sqrt(3) / 2, and the ideal height sqrt(8 / 3).
static const Matrix hexagonal = {
    {{1, 0, 0}, {0.5, 0.86602540378443865, 0}, {0, 0, 1.6329931618554521}}};

static const double corner[][3] = {{0, 0, 0}};
static const double honeycomb[][3] = {{1.0 / 3, 1.0 / 3, 0}, {2.0 / 3, 2.0 / 3, 0}};
static const double body_centred[][3] = {{0, 0, 0}, {0.5, 0.5, 0.5}};
static const double close_packed[][3] = {{0, 0, 0}, {1.0 / 3, 1.0 / 3, 0.5}};
// The first four are fcc.
static const double diamond[][3] = {{0, 0, 0},          {0, 0.5, 0.5},      {0.5, 0, 0.5},
                                    {0.5, 0.5, 0},      {0.25, 0.25, 0.25}, {0.25, 0.75, 0.75},
                                    {0.75, 0.25, 0.75}, {0.75, 0.75, 0.25}};

static const Preset presets[PRESET_COUNT] = {
    {"chain", 1, 1, &cubic, corner},          {"square", 2, 1, &cubic, corner},
    {"triangular", 2, 1, &hexagonal, corner}, {"honeycomb", 2, 2, &hexagonal, honeycomb},
    {"cubic", 3, 1, &cubic, corner},          {"bcc", 3, 2, &cubic, body_centred},
    {"fcc", 3, 4, &cubic, diamond},           {"diamond", 3, 8, &cubic, diamond},
    {"hcp", 3, 2, &hexagonal, close_packed},
};

const char *preset_name(int preset) {
    return presets[preset].name;
}

Lattice preset_lattice(int preset, double cell_edge, Arena *arena) {
    const Preset *chosen = &presets[preset];
    Lattice lattice = {.dimensions = chosen->dimensions, .site_count = chosen->site_count};
    for (int i = 0; i < lattice.dimensions; i++)
        for (int j = 0; j < lattice.dimensions; j++)
            lattice.cell[i][j] = cell_edge * chosen->cell->rows[i][j];
    lattice.sites = ARENA_NEW(arena, BasisSite, lattice.site_count);
    for (int i = 0; i < lattice.site_count; i++) {
        lattice.sites[i].name = arena_format(arena, "%c", 'a' + i);
        memcpy(lattice.sites[i].position, chosen->positions[i], sizeof *chosen->positions);
    }
    return lattice;
}
