// A picture of the first replica of each point that is shown.
#include "io/picture/picture.h"
#include "io/report/sections.h"
#include "physics/model/molecule.h"

// A larger lattice shows a corner, where its sites can still be told apart.
static const int32_t most_cells_a_side[] = {[1] = 1000, [2] = 500, [3] = 160};
enum { PIXELS_ALONE = 800, PIXELS_AMONG_OTHERS = 560 };

static void put_key(FILE *stream, const PictureKey *key, const Model *model) {
    fputs("<p class=\"key\">", stream);
    if (key->shows == SHOWS_LABELS)
        fputs("<span>A colour for each label</span>", stream);
    if (key->shows == SHOWS_HEIGHTS) {
        fprintf(stream,
                "<span>height %d <i class=\"ramp\" style=\"background:linear-gradient(90deg",
                key->lowest);
        for (int i = 0; i <= 6; i++)
            fprintf(stream, ",#%06x", colour_of_amount(i / 6.0));
        fprintf(stream, ")\"></i> %d</span>", key->highest);
    }
    for (int species = 0; species < named_species_count(model); species++) {
        bool is_plain = species_set_has(&key->plain, species);
        if (!is_plain && !species_set_has(&key->left_out, species))
            continue;
        fputs("<span>", stream);
        if (is_plain)
            fprintf(stream, "<i style=\"background:#%06x\"></i> ", key->colours[species]);
        put_escaped(stream, model->species_names[species]);
        fputs(is_plain ? "</span>" : " is not drawn</span>", stream);
    }
    fputs("</p>", stream);
}

static const char *box_text(const Box *box, int dimensions, Arena *arena) {
    const char *text = arena_format(arena, "%d", box->size[0]);
    for (int axis = 1; axis < dimensions; axis++)
        text = arena_format(arena, "%s × %d", text, box->size[axis]);
    return text;
}

static const char *caption_of(Report *report, const Frame *frame, int point, Arena *arena) {
    const Model *model = frame->model;
    const Box *whole = &model->points[point].box;
    int dimensions = model->lattice.dimensions;
    const char *label = point_label(report, point);
    const char *extent = box_cell_count(whole) == 1
                             ? arena_format(arena, "%d sites", whole->basis_count)
                         : box_cell_count(whole) == box_cell_count(&frame->box)
                             ? arena_format(arena, "%s cells", box_text(whole, dimensions, arena))
                             : arena_format(arena, "a corner of %s out of %s cells",
                                            box_text(&frame->box, dimensions, arena),
                                            box_text(whole, dimensions, arena));
    return arena_format(arena, "%s%s %g%s: %s.", label ? label : "", label ? ", at time" : "Time",
                        frame->time, model->units == UNITS_PHYSICAL ? " s" : "", extent);
}

static bool put_lattice(Report *report, int point, Arena *arena, Error *error) {
    const Model *model = &report->frames->model;
    FrameChoice choice = {.point = point, .most_sites = MOST_PICTURE_SITES, .may_thin = true};
    for (int axis = 0; axis < 3; axis++)
        choice.cells.high[axis] = (int32_t)fmin(model->points[point].box.size[axis],
                                                most_cells_a_side[model->lattice.dimensions]) -
                                  1;
    Frame frame;
    if (!frames_read(report->frames, choice, arena, &frame))
        return false;
    PictureStyle style = {.pixels = report->shown_count == 1 ? PIXELS_ALONE : PIXELS_AMONG_OTHERS};
    Picture picture = picture_draw(&frame, &style, arena);
    Bytes png;
    if (!picture_encode_png(&picture, arena, &png, error))
        return false;
    FILE *stream = report->page.stream;
    fputs("<figure><img alt=\"The lattice\" src=\"data:image/png;base64,", stream);
    put_base64(stream, png.data, png.size);
    fputs("\">", stream);
    put_key(stream, &picture.key, model);
    put_element(stream, "figcaption", caption_of(report, &frame, point, arena));
    fputs("</figure>\n", stream);
    return true;
}

bool report_lattices(Report *report, Error *error) {
    Error why_not = {0};
    bool has_frames = frames_exist(report->frames, &why_not), ok = true;
    section_begin(report, "lattices", "Lattices",
                  has_frames ? arena_format(&report->page.arena,
                                            "The latest state of the first replica.%s",
                                            shown_points_remark(report))
                             : arena_format(&report->page.arena, "%s.", why_not.message));
    for (int i = 0; has_frames && ok && i < report->shown_count; i++) {
        Arena arena = {0};
        ok = put_lattice(report, report->shown[i], &arena, error);
        arena_free(&arena);
    }
    section_end(report, 0);
    return ok;
}
