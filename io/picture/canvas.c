#include "io/picture/canvas.h"

#include <math.h>

void canvas_allocate(Canvas *canvas, const double low[2], const double high[2], int pixels,
                     Arena *arena) {
    double width = high[0] - low[0], height = high[1] - low[1];
    double pixel = fmax(width, height) / pixels;
    canvas->step = pixel / SAMPLES_A_PIXEL;
    canvas->width = SAMPLES_A_PIXEL * (int)fmax(1, round(width / pixel));
    canvas->height = SAMPLES_A_PIXEL * (int)fmax(1, round(height / pixel));
    canvas->left = low[0] + (width - canvas->width * canvas->step) / 2;
    canvas->top = high[1] - (height - canvas->height * canvas->step) / 2;
    size_t count = (size_t)canvas->width * (size_t)canvas->height;
    canvas->sites = ARENA_NEW(arena, int64_t, count);
    canvas->light = ARENA_NEW(arena, float, count);
    for (size_t i = 0; i < count; i++) {
        canvas->sites[i] = SEES_NOTHING;
        canvas->light[i] = 1;
    }
}

float light_on(const double normal[3]) {
    static const double lamp[3] = {-0.24, 0.64, 0.73};
    return (float)(0.72 + 0.38 * vector_dot(normal, lamp));
}

// The site of a chain that is nearest to a place, which is counted in cells.
static int64_t nearest_in_chain(const Frame *frame, double place) {
    const Lattice *lattice = &frame->model->lattice;
    double least = INFINITY;
    int64_t nearest = 0;
    for (int basis = 0; basis < lattice->site_count; basis++) {
        double offset = place - lattice->sites[basis].position[0];
        double cell = fmin(fmax(round(offset), 0), frame->box.size[0] - 1);
        if (fabs(offset - cell) < least) {
            least = fabs(offset - cell);
            nearest = (int64_t)cell * lattice->site_count + basis;
        }
    }
    return nearest;
}

void draw_strip(Canvas *canvas, const PictureKey *key, int pixels, Arena *arena) {
    const Frame *frame = canvas->frame;
    const Lattice *lattice = &frame->model->lattice;
    bool is_profile = key->shows == SHOWS_HEIGHTS;
    canvas_allocate(canvas, (double[]){0, 0}, (double[]){1, is_profile ? 0.4 : 0.1}, pixels, arena);
    double first = INFINITY, last = -INFINITY;
    for (int basis = 0; basis < lattice->site_count; basis++) {
        first = fmin(first, lattice->sites[basis].position[0]);
        last = fmax(last, lattice->sites[basis].position[0] + frame->box.size[0] - 1);
    }
    double margin = (last - first) / fmax(1, (double)box_site_count(&frame->box) - 1) / 2;
    for (int x = 0; x < canvas->width; x++) {
        int64_t site = nearest_in_chain(
            frame, first - margin + (x + 0.5) / canvas->width * (last - first + 2 * margin));
        double filled = is_profile ? ((double)frame->heights[site] - key->lowest + 1) /
                                         ((double)key->highest - key->lowest + 1)
                                   : 1;
        for (int y = (int)((1 - filled) * canvas->height);
             y < canvas->height && canvas_draws(canvas, site); y++)
            canvas->sites[(int64_t)y * canvas->width + x] = site;
    }
}
