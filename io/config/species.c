// `species`, and the text that names them: alternatives and reactions.
#include <string.h>

#include "io/config/sections.h"
#include "physics/model/species_set.h"

static const char blanks[] = " \t\r\n";

// Of an entry that is a group. Each is read by the section that it concerns.
static const Field species_fields[] = {
    {"name", "\"CO\""}, {"tracer", NULL}, {"atoms", NULL}, {"charge", NULL}, {NULL, NULL},
};

bool read_species(Reader *reader) {
    Model *model = reader->model;
    const Setting *list = setting_member(reader->root, "species");
    if (!read_list(reader, list, 1, MAX_SPECIES))
        return false;
    model->species_names = ARENA_NEW(&model->arena, const char *, list->count);
    for (; model->species_count < list->count; model->species_count++) {
        const Setting *entry = &list->items[model->species_count];
        bool is_group = entry->kind == SETTING_GROUP;
        const Setting *name = is_group ? setting_member(entry, "name") : entry;
        if ((is_group && !read_fields(reader, entry, species_fields)) ||
            !read_new_name(reader, name, species_choices(reader),
                           &model->species_names[model->species_count]))
            return false;
        if (!strcmp(name->text, "->") || !strcmp(name->text, "<->"))
            return refuse(reader, name, "the arrow of a reaction cannot be a species; rename it");
    }
    return true;
}

const Setting *species_field(const Reader *reader, int species, const char *field) {
    const Setting *entry = &setting_member(reader->root, "species")->items[species];
    return entry->kind == SETTING_GROUP ? setting_member(entry, field) : NULL;
}

// Adds "A" or "A | B" to the set, and moves `at` to the next word.
static bool take_alternatives(Reader *reader, const Setting *setting, const char **at,
                              SpeciesSet *set) {
    for (;; ++*at) {
        *at += strspn(*at, blanks);
        int length = (int)strcspn(*at, "| \t\r\n"), species;
        const char *name = arena_format(&reader->scratch, "%.*s", length, *at);
        Choices choices = species_choices(reader);
        bool has_operator = strstr(name, "->") || (length > 1 && memchr(name, '+', length - 1));
        if (names_find(choices.names, choices.count, name) < 0 && (!length || has_operator))
            return refuse(reader, setting,
                          "expected a species at \"%.200s\"; write as in \"A + B|C -> * + B|C\", "
                          "with spaces around + and ->",
                          *at);
        if (!find_choice(reader, setting, name, choices, &species))
            return false;
        species_set_add(set, species);
        *at += length + (int)strspn(*at + length, blanks);
        if (**at != '|')
            return true;
    }
}

bool read_species_set(Reader *reader, const Setting *setting, SpeciesSet *set) {
    if (!entry_count(setting))
        return !setting || refuse(reader, setting, "names no species; give at least one");
    for (int i = 0; i < entry_count(setting); i++) {
        const Setting *entry = entry_at(setting, i);
        const char *at = entry->text;
        if (!read_kind(reader, entry, SETTING_STRING) ||
            !take_alternatives(reader, entry, &at, set))
            return false;
        if (*at)
            return refuse(reader, entry, "write alternatives with |, as in \"A|B\"");
    }
    return true;
}

bool read_cluster_species(Reader *reader, const Setting *setting, Pattern *pattern) {
    if (setting->kind == SETTING_LIST && !read_list(reader, setting, 1, MAX_PATTERN_SITES))
        return false;
    pattern->site_count = entry_count(setting);
    for (int i = 0; i < pattern->site_count; i++) {
        pattern->sites[i].after = UNCHANGED;
        if (!read_kind(reader, entry_at(setting, i), SETTING_STRING) ||
            !read_species_set(reader, entry_at(setting, i), &pattern->sites[i].before))
            return false;
    }
    return true;
}

typedef struct {
    SpeciesSet terms[MAX_PATTERN_SITES];
    int count;
} Side;

static bool take_word(const char **at, const char *word) {
    size_t length = strlen(word);
    if (strcspn(*at, blanks) != length || strncmp(*at, word, length) != 0)
        return false;
    *at += length;
    return true;
}

static bool take_side(Reader *reader, const Setting *setting, const char **at, Side *side) {
    do {
        if (side->count == MAX_PATTERN_SITES)
            return refuse(reader, setting, "a reaction may cover %d sites", MAX_PATTERN_SITES);
        if (!take_alternatives(reader, setting, at, &side->terms[side->count++]))
            return false;
    } while (take_word(at, "+"));
    return true;
}

bool read_reaction(Reader *reader, const Setting *setting, Pattern *pattern) {
    Side before = {0}, after = {0};
    const char *at = setting->text;
    if (!read_kind(reader, setting, SETTING_STRING) || !take_side(reader, setting, &at, &before))
        return false;
    pattern->is_reversible = take_word(&at, "<->");
    bool has_arrow = pattern->is_reversible || take_word(&at, "->");
    if (has_arrow && !take_side(reader, setting, &at, &after))
        return false;
    if (!has_arrow || *at)
        return refuse(reader, setting,
                      "cannot read \"%.300s\"; write one arrow, as in \"A + B -> C + D\", with "
                      "spaces around + and ->",
                      setting->text);
    if (before.count != after.count)
        return refuse(reader, setting,
                      "has %d sites on the left and %d on the right; name every site on both "
                      "sides, empty ones too, and put gases in `gas`",
                      before.count, after.count);
    pattern->site_count = before.count;
    for (int i = 0; i < before.count; i++) {
        pattern->sites[i] = (PatternSite){.before = before.terms[i], .after = UNCHANGED};
        if (species_set_equal(before.terms[i], after.terms[i]))
            continue;
        if (species_set_size(before.terms[i]) > 1 || species_set_size(after.terms[i]) > 1)
            return refuse(reader, setting,
                          "position %d has alternatives, so it is a condition and must be the same "
                          "on both sides; to change the site, write a process for each species",
                          i + 1);
        pattern->sites[i].after = species_set_first(after.terms[i]);
    }
    return true;
}
