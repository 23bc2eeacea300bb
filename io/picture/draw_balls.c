#include <math.h>

#include "io/picture/canvas.h"
#include "physics/lattice/neighbours.h"
#include "physics/model/species_set.h"

static double shortest_distance(const Lattice *lattice) {
    NeighbourList list;
    Error ignored;
    bool is_known = neighbour_list_init(&list, lattice, NULL, &ignored) && list.shortest > 0;
    neighbour_list_free(&list);
    return is_known ? list.shortest : 1;
}

static void centre_of(const Canvas *canvas, SiteRef site, double seen[3]) {
    const double *fractional = canvas->frame->model->lattice.sites[site.basis].position;
    double place[3];
    for (int axis = 0; axis < 3; axis++)
        place[axis] = site.cell[axis] + fractional[axis];
    vector_transform(place, &canvas->cell, seen);
}

// Where species are left out, the far walls of the box show what the rest floats in.
static bool has_walls(const Canvas *canvas) {
    return canvas->view == VIEW_OBLIQUE && species_set_size(canvas->left_out) > 0 &&
           !lattice_is_finite(&canvas->frame->model->lattice);
}

static void draw_walls(Canvas *canvas) {
    const int32_t *size = canvas->frame->box.size;
    Matrix to_cells = matrix_inverse(&canvas->cell);
    for (int64_t sample = 0; sample < (int64_t)canvas->width * canvas->height; sample++) {
        int64_t row = sample / canvas->width, column = sample % canvas->width;
        double seen[3] = {canvas->left + ((double)column + 0.5) * canvas->step,
                          canvas->top - ((double)row + 0.5) * canvas->step};
        double place[3], enters = -INFINITY, leaves = INFINITY;
        vector_transform(seen, &to_cells, place);
        int wall = 0;
        for (int axis = 0; axis < 3; axis++) {
            double first = place[axis] / to_cells.rows[2][axis];
            double second = (place[axis] - size[axis]) / to_cells.rows[2][axis];
            enters = fmax(enters, fmin(first, second));
            wall = fmax(first, second) < leaves ? axis : wall;
            leaves = fmin(leaves, fmax(first, second));
        }
        if (enters < leaves) {
            canvas->sites[sample] = SEES_WALL;
            canvas->light[sample] = 0.92f + 0.04f * (float)wall;
        }
    }
}

static void allocate(Canvas *canvas, double radius, int pixels, Arena *arena) {
    const Box *box = &canvas->frame->box;
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int i = 0; has_walls(canvas) && i < 2; i++) {
        low[i] = high[i] = 0;
        for (int axis = 0; axis < 3; axis++) {
            low[i] += fmin(0, box->size[axis] * canvas->cell.rows[axis][i]);
            high[i] += fmax(0, box->size[axis] * canvas->cell.rows[axis][i]);
        }
    }
    for (int corner = 0; corner < 8 * box->basis_count; corner++) {
        SiteRef site = {.basis = corner / 8};
        for (int axis = 0; axis < 3; axis++)
            site.cell[axis] = corner >> axis & 1 ? box->size[axis] - 1 : 0;
        double seen[3];
        centre_of(canvas, site, seen);
        for (int i = 0; i < 2; i++) {
            low[i] = fmin(low[i], seen[i] - radius);
            high[i] = fmax(high[i], seen[i] + radius);
        }
    }
    canvas_allocate(canvas, low, high, pixels, arena);
}

// `nearness` is the depth buffer. `radius` is in samples.
static void draw_ball(Canvas *canvas, int64_t site, double radius, float *nearness) {
    double seen[3];
    centre_of(canvas, box_site_at(&canvas->frame->box, site), seen);
    double middle_x = (seen[0] - canvas->left) / canvas->step - 0.5;
    double middle_y = (canvas->top - seen[1]) / canvas->step - 0.5;
    int last_x = (int)fmin(middle_x + radius, canvas->width - 1);
    int last_y = (int)fmin(middle_y + radius, canvas->height - 1);
    for (int y = (int)fmax(0, middle_y - radius); y <= last_y; y++) {
        for (int x = (int)fmax(0, middle_x - radius); x <= last_x; x++) {
            double normal[3] = {(x - middle_x) / radius, (middle_y - y) / radius};
            double rest = 1 - normal[0] * normal[0] - normal[1] * normal[1];
            if (rest < 0)
                continue;
            normal[2] = sqrt(rest);
            int64_t sample = (int64_t)y * canvas->width + x;
            float front = (float)(seen[2] / canvas->step + radius * normal[2]);
            if (canvas->sites[sample] >= 0 && front <= nearness[sample])
                continue;
            nearness[sample] = front;
            canvas->sites[sample] = site;
            if (canvas->frame->model->lattice.dimensions == 3)
                canvas->light[sample] = light_on(normal);
        }
    }
}

void draw_balls(Canvas *canvas, int pixels, Arena *arena) {
    double radius = shortest_distance(&canvas->frame->model->lattice) / 2;
    allocate(canvas, radius, pixels, arena);
    if (has_walls(canvas))
        draw_walls(canvas);
    radius /= canvas->step;
    // Gaps between very small discs would only make moiré, so those are grown until they close.
    if (radius < 2 * SAMPLES_A_PIXEL)
        radius = fmax(2 * radius, 0.75);
    float *nearness = ARENA_NEW(arena, float, (size_t)canvas->width * canvas->height);
    int64_t site_count = box_site_count(&canvas->frame->box);
    for (int64_t site = 0; site < site_count; site++)
        if (canvas_draws(canvas, site))
            draw_ball(canvas, site, radius, nearness);
}
