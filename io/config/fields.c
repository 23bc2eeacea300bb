#include <string.h>

#include "io/config/reader.h"
#include "physics/model/molecule.h"

static const char *const kind_names[] = {
    [SETTING_NUMBER] = "a number",       [SETTING_STRING] = "a string in double quotes",
    [SETTING_BOOLEAN] = "true or false", [SETTING_LIST] = "a list in ( ) or [ ]",
    [SETTING_GROUP] = "a group in { }",
};

bool read_kind(Reader *reader, const Setting *setting, SettingKind kind) {
    return !setting || setting->kind == kind ||
           refuse(reader, setting, "must be %s, not %s", kind_names[kind],
                  kind_names[setting->kind]);
}

bool read_fields(Reader *reader, const Setting *group, const Field *fields) {
    if (!group || !read_kind(reader, group, SETTING_GROUP))
        return !group;
    enum { MOST_FIELDS = 64 };
    const char *names[MOST_FIELDS] = {};
    Choices known = {"setting", names, 0};
    for (; fields[known.count].name; known.count++)
        names[known.count] = fields[known.count].name;
    for (int i = 0, index; i < group->count; i++)
        if (!find_choice(reader, &group->items[i], group->items[i].name, known, &index))
            return false;
    for (const Field *field = fields; field->name; field++)
        if (field->if_missing && !setting_member(group, field->name))
            return refuse(reader, group, "`%s` is missing; add it, as in %s = %s;", field->name,
                          field->name, field->if_missing);
    return true;
}

bool read_list(Reader *reader, const Setting *list, int least, int most) {
    if (!list || !read_kind(reader, list, SETTING_LIST))
        return !list;
    if (list->count >= least && list->count <= most)
        return true;
    if (least == most)
        return refuse(reader, list, "needs a list of %d, not of %d", least, list->count);
    return refuse(reader, list, "has %d entries, and the limits are %d and %d", list->count, least,
                  most);
}

bool read_either(Reader *reader, const Setting *group, const char *first, const char *second) {
    const Setting *setting = setting_member(group, second);
    return !setting || !setting_member(group, first) ||
           refuse(reader, setting, "cannot go with `%s`; remove one of the two", first);
}

bool read_boolean(Reader *reader, const Setting *setting, bool *value) {
    if (setting)
        *value = setting->number != 0;
    return read_kind(reader, setting, SETTING_BOOLEAN);
}

bool find_choice(Reader *reader, const Setting *setting, const char *name, Choices choices,
                 int *index) {
    return names_choose(choices, name, &setting->origin, index, reader->error);
}

bool read_choice(Reader *reader, const Setting *setting, Choices choices, int *index) {
    return !setting || (read_kind(reader, setting, SETTING_STRING) &&
                        find_choice(reader, setting, setting->text, choices, index));
}

bool check_new_name(Reader *reader, const Setting *setting, const char *name, Choices taken) {
    if (!*name || strlen(name) > MAX_NAME_BYTES)
        return refuse(reader, setting, "a name needs 1 to %d characters", MAX_NAME_BYTES);
    const char *banned = strcmp(taken.noun, "species") == 0 ? ".,|" : ".,/";
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        if (*at <= ' ' || *at == 0x7f || strchr(banned, *at))
            return refuse(reader, setting,
                          "a %s name cannot hold spaces, control characters or any of \"%s\"; use "
                          "_ in their place",
                          taken.noun, banned);
    return names_find(taken.names, taken.count, name) < 0 ||
           refuse(reader, setting, "there is already a %s \"%s\"; rename one of the two",
                  taken.noun, name);
}

bool read_new_name(Reader *reader, const Setting *setting, Choices taken, const char **name) {
    if (!setting || !read_kind(reader, setting, SETTING_STRING))
        return !setting;
    if (!check_new_name(reader, setting, setting->text, taken))
        return false;
    *name = setting->text;
    return true;
}

bool read_words(Reader *reader, const Setting *setting, WordList *words) {
    static const char separators[] = " \t\r\n,";
    *words = (WordList){};
    for (int i = 0; i < entry_count(setting); i++) {
        const Setting *entry = entry_at(setting, i);
        if (!read_kind(reader, entry, SETTING_STRING))
            return false;
        for (const char *at = entry->text; *(at += strspn(at, separators));) {
            int length = 0;
            for (bool is_inside = false;
                 at[length] && (is_inside || !strchr(separators, at[length])); length++)
                is_inside = at[length] == '(' || (is_inside && at[length] != ')');
            char *text = memcpy(ARENA_NEW(&reader->scratch, char, length + 1), at, (size_t)length);
            ARENA_APPEND(&reader->scratch, words->items, words->count, (Word){entry, text});
            at += length;
        }
    }
    return !setting || words->count > 0 ||
           refuse(reader, setting, "is empty; fill it or remove it");
}

Choices species_choices(const Reader *reader) {
    return (Choices){"species", reader->model->species_names, named_species_count(reader->model)};
}

Choices type_choices(const Reader *reader) {
    const Lattice *lattice = &reader->model->lattice;
    return (Choices){"site type", lattice->type_names, lattice->type_count};
}

Choices process_choices(Reader *reader) {
    const Model *model = reader->model;
    const char **names = ARENA_NEW(&reader->scratch, const char *, model->process_count);
    for (int i = 0; i < model->process_count; i++)
        names[i] = model->processes[i].name;
    return (Choices){"process", names, model->process_count};
}
