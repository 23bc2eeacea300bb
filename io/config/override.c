// --set PATH=VALUE
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "io/config/sections.h"

typedef struct {
    Origin origin;
    Arena *arena;
    Error *error;
} Override;

static void set_origin(Setting *setting, Origin origin) {
    setting->origin = origin;
    setting->layer = INT_MAX;
    for (int i = 0; i < setting->count; i++)
        set_origin(&setting->items[i], origin);
}

// What is not libconfig is a string, unless it starts as a list, a group or a string does.
static bool parse_value(const Override *override, const char *text, Setting *value) {
    Setting root = {};
    Error cause = {};
    const char *wrapped = arena_format(override->arena, "value = %s\n", text);
    // A bare expression may start with a bracket too.
    bool is_structure = *text && strchr("[{\"", *text);
    bool has_comment = !is_structure && (strchr(text, '#') || strstr(text, "//"));
    if (!has_comment && setting_parse(wrapped, "", override->arena, &root, &cause) &&
        root.count == 1)
        *value = root.items[0];
    else if (is_structure || !*text)
        return fail_at(override->error, &override->origin,
                       "cannot read the value; write it as in a model, such as 50, [64, 64] or "
                       "'[\"a\", \"b\"]' (the shell removes bare double quotes)");
    else
        *value = (Setting){.kind = SETTING_STRING, .text = text};
    set_origin(value, override->origin);
    return true;
}

static Setting *entry_by_name(const Override *override, Setting *list, const char *name) {
    const char **names = NULL;
    int name_count = 0;
    for (int i = 0; i < list->count; i++) {
        const Setting *own = setting_member(&list->items[i], "name");
        if (!own || own->kind != SETTING_STRING)
            continue;
        if (!strcmp(own->text, name))
            return &list->items[i];
        ARENA_APPEND(override->arena, names, name_count, own->text);
    }
    error_set(override->error, ERROR_INPUT, &override->origin, "no entry is named \"%s\"", name);
    if (name_count)
        names_suggest(names, name_count, name, override->error);
    else
        error_append(override->error, "; pick one by its index, as in [0]");
    return NULL;
}

static Setting *entry_by_index(const Override *override, Setting *list, const char **path) {
    char *end;
    long index = strtol(*path + 1, &end, 10);
    if (list->kind != SETTING_LIST || !isdigit((unsigned char)(*path)[1]) || *end != ']' ||
        index >= list->count) {
        error_set(override->error, ERROR_INPUT, &override->origin,
                  "%s picks no entry; indices start at 0, and there is a list of %d here", *path,
                  list->kind == SETTING_LIST ? list->count : 0);
        return NULL;
    }
    *path = end + 1;
    return &list->items[index];
}

// Takes one step of the path. A missing member is created as an empty group.
static Setting *descend(const Override *override, Setting *parent, const char **path) {
    *path += **path == '.';
    if (**path == '[')
        return entry_by_index(override, parent, path);
    int length = (int)strcspn(*path, ".[");
    const char *name = arena_format(override->arena, "%.*s", length, *path);
    *path += length;
    if (parent->kind == SETTING_LIST)
        return entry_by_name(override, parent, name);
    if (parent->kind == SETTING_BOOLEAN) // a switch, such as `acceleration`, gets settings
        *parent = (Setting){SETTING_GROUP, parent->name, .origin = override->origin};
    if (parent->kind != SETTING_GROUP) {
        error_set(override->error, ERROR_INPUT, &override->origin,
                  "\"%s\" cannot be set inside a plain value; shorten the path", name);
        return NULL;
    }
    if (!setting_member(parent, name))
        ARENA_APPEND(override->arena, parent->items, parent->count,
                     (Setting){.kind = SETTING_GROUP, .name = name, .origin = override->origin});
    return setting_member(parent, name);
}

// A parameter that this override set leaves the sweep, which would otherwise hide its value.
static void pin_parameters(Setting *root, const Override *override) {
    const Setting *parameters = setting_member(root, "parameters");
    for (int i = 0; parameters && parameters->kind == SETTING_GROUP && i < parameters->count; i++)
        if (parameters->items[i].origin.file == override->origin.file)
            setting_remove(setting_member(root, "sweep"), parameters->items[i].name);
}

static const char *trimmed(const char *start, const char *end, Arena *arena) {
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return arena_format(arena, "%.*s", (int)(end - start), start);
}

bool setting_override(Setting *root, const char *text, Arena *arena, Error *error) {
    Override override = {{.file = arena_format(arena, "--set %.200s", text)}, arena, error};
    const char *equals = strchr(text, '=');
    const char *path = equals ? trimmed(text, equals, arena) : "";
    if (!*path)
        return fail_at(error, &override.origin, "write PATH=VALUE, as in run.time=50");
    if (!strpbrk(path, ".[") && !is_top_level_setting(path))
        path = arena_format(arena, "parameters.%s", path);
    Setting value, *parent = root, *target = root;
    if (!parse_value(&override, trimmed(equals + 1, equals + strlen(equals), arena), &value))
        return false;
    for (int depth = 0; *path; depth++) {
        if (depth == MAX_NESTING)
            return fail_at(error, &override.origin, "a path may have %d parts", MAX_NESTING);
        parent = target;
        target = descend(&override, parent, &path);
        if (!target)
            return false;
    }
    value.name = target->name;
    *target = value;
    if (value.name)
        setting_remove_rival(parent, value.name);
    pin_parameters(root, &override);
    return true;
}
