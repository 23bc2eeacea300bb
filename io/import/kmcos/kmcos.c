#include "io/import/kmcos/kmcos.h"

#include "io/import/kmcos/processes.h"
#include "io/paths.h"
#include "physics/base/limits.h"

bool kmcos_takes(const char *path) {
    return path_has_ending(path, ".xml");
}

static bool read_species_list(Project *project) {
    Arena *arena = project->import->arena;
    const Element *list = xml_child(project->root, "species_list");
    Choices *names = &project->kmcos_species;
    Origin origin = xml_origin(list, "default_species");
    names->noun = "species";
    if (!read_element_names(project, list, MAX_SPECIES, names) ||
        !names_choose(*names, xml_attribute(list, "default_species"), &origin,
                      &project->default_species, project->import->error))
        return false;
    NameSet taken = name_set(arena, NAMES_OF_THINGS);
    int count = names->count;
    project->species = ARENA_NEW(arena, const char *, count + 1);
    origin = xml_origin(list, NULL);
    for (int i = 0; i < count; i++)
        project->species[i] = import_name(project->import, &taken, names->names[i], &origin);
    const Element *layer = xml_first(xml_child(project->root, "lattice"));
    if (layer && layer->next)
        project->absent = project->species[count] = safe_name(&taken, "absent");
    return true;
}

static void write_species(const Project *project, Writer *writer) {
    int count = project->kmcos_species.count + (project->absent != NULL);
    if (project->absent)
        write_comment(writer, "A site holds \"%s\" while its layer does not exist there.",
                      project->absent);
    writer->from = xml_origin(xml_child(project->root, "species_list"), NULL);
    write_text(writer, "species =");
    const char *pending =
        arena_format(writer->arena, "[\"%s\"", project->species[project->default_species]);
    for (int i = 0; i < count; i++)
        if (i != project->default_species) {
            write_item(writer, "%s,", pending);
            pending = quoted(writer->arena, project->species[i]);
        }
    write_item(writer, "%s];\n", pending);
}

static void write_run(Import *import, Writer *writer) {
    write_comment(writer, "Any end that you give, such as time = 10.0, replaces default_events.");
    write_text(writer, "run = { default_events = 1e6; };\n");
    import_note(import, NULL,
                "A kmcos file has no box and no end; choose them with lattice.size, and run.time "
                "or run.events");
}

bool kmcos_convert(Import *import) {
    Project project = {import, .root = xml_read(import->path, import->arena, import->error)};
    Symbols symbols;
    Writer *model = &import->model, processes = {.arena = import->arena};
    // The processes come first, as they decide the parameters and the least size of the box.
    if (!project.root || !check_schema(&project) || !read_species_list(&project) ||
        !read_layers(&project) || !symbols_init(&symbols, &project) ||
        !write_processes(&symbols, &processes))
        return false;
    write_text(model, "units = \"physical\";\n");
    write_parameters(&symbols, model);
    if (!write_layers(&project, model))
        return false;
    write_species(&project, model);
    if (!write_initial_state(&project, model))
        return false;
    model->from = (Origin){};
    write_text(model, "\n");
    write_lines_of(model, &processes);
    write_run(import, model);
    return true;
}
