#include "io/config/include.h"

#include <string.h>

#include "io/config/reader.h"

// One file has many paths, and a restart has only those and the texts. So a file with a known text
// is taken to be that file, unless its own includes lead to a new one.
typedef struct {
    const ModelSource *source;
    Arena *arena;
    Error *error;
    const char *texts[MAX_INCLUDED_FILES + 1];
    const char *folders[MAX_INCLUDED_FILES + 1];
    bool is_open[MAX_INCLUDED_FILES + 1]; // its own includes are being read
    int count;
    int merged_count;
} Inclusion;

// NULL for an entry that has none.
static const char *entry_name(const Setting *entry) {
    const Setting *name = entry->kind == SETTING_GROUP ? setting_member(entry, "name") : entry;
    return name ? name->text : NULL;
}

static void merge_lists(Setting *list, const Setting *later, Arena *arena) {
    int earlier_count = list->count;
    bool *is_replaced = ARENA_NEW(arena, bool, earlier_count);
    for (int i = 0; i < later->count; i++) {
        const char *name = entry_name(&later->items[i]);
        int place = name ? 0 : earlier_count;
        while (place < earlier_count && (is_replaced[place] || !entry_name(&list->items[place]) ||
                                         strcmp(entry_name(&list->items[place]), name) != 0))
            place++;
        if (place == earlier_count) {
            ARENA_APPEND(arena, list->items, list->count, later->items[i]);
            continue;
        }
        is_replaced[place] = true;
        // A bare name only mentions a species, and does not undo its description.
        if (later->items[i].kind == SETTING_GROUP)
            list->items[place] = later->items[i];
    }
}

static void set_member(Setting *group, const Setting *member, Arena *arena) {
    Setting *earlier = setting_member(group, member->name);
    if (earlier)
        *earlier = *member;
    else
        ARENA_APPEND(arena, group->items, group->count, *member);
}

static void merge_groups(Setting *group, const Setting *later, Arena *arena) {
    for (int i = 0; i < later->count; i++)
        setting_remove_rival(group, later->items[i].name);
    for (int i = 0; i < later->count; i++)
        set_member(group, &later->items[i], arena);
}

// Merging takes quadratic time, and no list or group of a valid model is longer than this.
static bool check_can_merge(const Setting *setting, const Setting *later, Error *error) {
    int most = setting->kind == SETTING_GROUP ? MAX_GROUP_SETTINGS : MAX_PROCESSES;
    return setting->count <= most ||
           fail_at(error, &later->origin, "with the included files, `%s` has more than %d entries",
                   later->name, most);
}

static bool merge_roots(Setting *root, const Setting *later, Arena *arena, Error *error) {
    const Setting *parameters = setting_member(later, "parameters");
    for (int i = 0; parameters && parameters->kind == SETTING_GROUP && i < parameters->count; i++)
        setting_remove(setting_member(root, "sweep"), parameters->items[i].name);
    for (const Setting *item = later->items; item < later->items + later->count; item++) {
        Setting *earlier = setting_member(root, item->name);
        bool is_vector = !strcmp(item->name, "field"); // its entries are components
        if (!earlier || earlier->kind != item->kind || is_vector ||
            (item->kind != SETTING_LIST && item->kind != SETTING_GROUP)) {
            set_member(root, item, arena);
            continue;
        }
        if (!check_can_merge(earlier, item, error) || !check_can_merge(item, item, error))
            return false;
        (item->kind == SETTING_LIST ? merge_lists : merge_groups)(earlier, item, arena);
        if (!check_can_merge(earlier, item, error))
            return false;
    }
    return true;
}

// With a slash after each part, and no "." or "PART/..", so that most spellings of one are equal.
static const char *folder_of(const char *path, Arena *arena) {
    char *folder = ARENA_NEW(arena, char, strlen(path) + 1), *end = folder, *fixed = folder;
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1) {
        bool is_root = slash == path && end == folder, goes_up = !strncmp(path, "../", 3);
        if (goes_up && end > fixed) {
            for (end--; end > fixed && end[-1] != '/';)
                end--;
        } else if (is_root || (slash > path && strncmp(path, "./", 2) != 0)) {
            end = mempcpy(end, path, (size_t)(slash + 1 - path));
            fixed = is_root || goes_up ? end : fixed;
        }
    }
    *end = '\0';
    return folder;
}

static bool merge_file(Inclusion *inclusion, NamedFile file, Setting *root);

static bool merge_included(Inclusion *inclusion, Setting name, Setting *root) {
    NamedFile file;
    name.origin.setting = "include";
    if (!named_file_read(inclusion->source, &name, MAX_FILE_BYTES, &file, inclusion->error))
        return false;
    FileStore *store = inclusion->source->files;
    for (int i = 0; i < store->count; i++)
        store->items[i].is_included |= store->items[i].text == file.text;
    const char *folder = folder_of(file.path, inclusion->arena);
    for (int i = 0; i < inclusion->count; i++) {
        if (strcmp(inclusion->texts[i], file.text) != 0)
            continue;
        if (inclusion->is_open[i])
            return fail_at(inclusion->error, &name.origin,
                           "%s includes itself through this file; remove one include of the cycle",
                           file.path);
        if (!strcmp(inclusion->folders[i], folder))
            return true;
    }
    if (inclusion->count > MAX_INCLUDED_FILES)
        return fail_at(inclusion->error, &name.origin, "a model may include %d files",
                       MAX_INCLUDED_FILES);
    return merge_file(inclusion, file, root);
}

static void point_at_import(const ModelSource *source, Setting *setting) {
    int line = setting->origin.line;
    if (line >= 1 && line <= source->line_count) {
        setting->origin.file = source->line_origins[line - 1].file;
        setting->origin.line = source->line_origins[line - 1].line;
    }
    for (int i = 0; i < setting->count; i++)
        point_at_import(source, &setting->items[i]);
}

static void set_layer(Setting *setting, int layer) {
    setting->layer = layer;
    for (int i = 0; i < setting->count; i++)
        set_layer(&setting->items[i], layer);
}

static bool merge_file(Inclusion *inclusion, NamedFile file, Setting *root) {
    Setting own;
    Arena *arena = inclusion->arena;
    if (!setting_parse(file.text, arena_format(arena, "%s", file.path), arena, &own,
                       inclusion->error))
        return false;
    bool is_known = names_find(inclusion->texts, inclusion->count, file.text) >= 0;
    int index = inclusion->count++, merged_before = inclusion->merged_count;
    if (index == 0 && inclusion->source->line_origins)
        point_at_import(inclusion->source, &own);
    inclusion->texts[index] = file.text;
    inclusion->folders[index] = folder_of(file.path, arena);
    inclusion->is_open[index] = true;
    const Setting *names = setting_member(&own, "include");
    for (int i = 0; i < entry_count(names); i++)
        if (!merge_included(inclusion, *entry_at(names, i), root))
            return false;
    inclusion->is_open[index] = false;
    if (is_known && inclusion->merged_count == merged_before)
        return true;
    setting_remove(&own, "include");
    set_layer(&own, ++inclusion->merged_count);
    root->origin = own.origin;
    return merge_roots(root, &own, arena, inclusion->error);
}

bool setting_parse_with_includes(const ModelSource *source, Arena *arena, Setting *root,
                                 Error *error) {
    Inclusion inclusion = {.source = source, .arena = arena, .error = error};
    *root = (Setting){.kind = SETTING_GROUP};
    NamedFile model = {.path = source->path ? source->path : "model", .text = source->text};
    return merge_file(&inclusion, model, root);
}
