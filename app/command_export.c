#include "app/export_options.h"
#include "app/published.h"
#include "io/export/export.h"
#include "physics/model/molecule.h"

static const ExportFormat *choose_format(const char *path, const ExportOptions *options,
                                         Error *error) {
    const ExportFormat *format = export_format_of(path, error);
    if (!format || !format->write ||
        !(options->pixels || options->hidden || options->shows_species))
        return format;
    error_set(error, ERROR_INPUT, NULL,
              "--pixels, --hide and --species apply only to a picture. Leave them out, or end "
              "the name in .png");
    return NULL;
}

// Of frames `first` to `last` of the series.
static void print_frames(const char *path, const FrameSeries *series, int first, int last) {
    const Model *model = &series->source->model;
    FrameChoice choice = series->choice;
    printf("Wrote %s: ", path);
    if (last > first)
        printf("%d lattices from time %g to ", last - first + 1, series_time(series, first));
    else
        fputs("the lattice at time ", stdout);
    printf("%g%s", series_time(series, last), model->units == UNITS_PHYSICAL ? " s" : "");
    for (int i = 0; i < model->swept_count; i++)
        printf(", %s = %g", model->parameter_names[model->swept[i]],
               model->points[choice.point].swept_values[i]);
    if (model->point_count > 1)
        printf(" (point %d of 0 to %d)", choice.point, model->point_count - 1);
    if (model->replicas > 1)
        printf(", replica %d of 0 to %d", choice.replica, model->replicas - 1);
    putchar('\n');
}

static void print_key(const PictureKey *key, const Model *model) {
    if (key->shows == SHOWS_LABELS)
        puts("  Each label has a colour of its own");
    if (key->shows == SHOWS_HEIGHTS)
        printf("  Heights run from %d (dark blue) to %d (yellow)\n", key->lowest, key->highest);
    for (int species = 0; species < named_species_count(model); species++) {
        if (species_set_has(&key->plain, species))
            printf("  #%06x  %s\n", key->colours[species], model->species_names[species]);
        if (species_set_has(&key->left_out, species))
            printf("  hidden   %s\n", model->species_names[species]);
    }
}

// Each picture of several has the number of its frame in its name, as programs for films want it.
static bool export_picture(const char *path, const FrameSeries *series, int index,
                           const PictureStyle *style, Error *error) {
    Arena arena = {};
    Frame frame;
    const char *ending = strrchr(path, '.');
    if (series->count > 1)
        path = arena_format(&arena, "%.*s_%05d%s", (int)(ending - path), path,
                            series->frames[index], ending);
    bool ok = series_read(series, index, &arena, &frame);
    Picture picture = ok ? picture_draw(&frame, style, &arena) : (Picture){};
    ok = ok && export_png(path, &picture, frame.model, error);
    if (ok)
        print_frames(path, series, index, index);
    if (ok && (index == series->count - 1 || picture.key.shows == SHOWS_HEIGHTS))
        print_key(&picture.key, frame.model);
    arena_free(&arena);
    return ok;
}

static void mention_snapshots(const FrameSeries *series, Arena *arena) {
    FrameList list;
    Error ignored;
    if (series->frames[0] == LATEST_FRAME &&
        frames_list(series->source, series->choice.point, series->choice.replica, arena, &list,
                    &ignored))
        printf("For its snapshots, from time %g to %g, add --frame all or --time T\n",
               list.times[0], list.times[list.count - 1]);
}

static bool export_frames(FrameSource *source, const ExportOptions *options, const char *path,
                          Arena *arena, Error *error) {
    const ExportFormat *format = choose_format(path, options, error);
    FrameSeries series = {.source = source};
    PictureStyle style;
    if (!format || !export_choose_frame(options, &source->model, &series.choice, error) ||
        !export_choose_series(options, &series, arena, error) ||
        !export_choose_style(options, &source->model, &style, error))
        return false;
    series.choice.may_thin = !format->write;
    series.choice.most_sites =
        lattice_is_grid(&source->model.lattice) ? format->most_sites_of_a_grid : format->most_sites;
    bool ok = !format->write || format->write(path, &series, error);
    for (int i = 0; ok && !format->write && i < series.count; i++)
        ok = export_picture(path, &series, i, &style, error);
    if (ok && format->write)
        print_frames(path, &series, 0, series.count - 1);
    if (ok && *model_approximation(&source->model))
        printf("approximate: %s\n", model_approximation(&source->model));
    if (ok)
        mention_snapshots(&series, arena);
    return ok;
}

Outcome command_export(const Options *options, Error *error) {
    Arena arena = {};
    const char *results = published_path(options->operand, &arena, error);
    bool ok = results != NULL;
    if (ok) {
        const char *path =
            options->file ? options->file : path_beside(results, "lattice.png", &arena);
        FrameSource source;
        ok = frames_open(&source, results, error) &&
             export_frames(&source, &options->export, path, &arena, error);
        frames_close(&source);
    }
    arena_free(&arena);
    return ok ? OUTCOME_FINISHED : OUTCOME_FAILED;
}
