// `lattice.bonds`: a rule, a list, or a file.
#include <string.h>

#include "io/config/lattice_parts.h"
#include "io/config/words.h"

static void add_bond(Reader *reader, Bond bond) {
    Lattice *lattice = &reader->model->lattice;
    ARENA_APPEND(&reader->model->arena, lattice->bonds, lattice->bond_count, bond);
}

static bool add_listed_bond(Reader *reader, Bond bond, const Origin *origin) {
    const Lattice *lattice = &reader->model->lattice;
    if (lattice->bond_count == MAX_BONDS)
        return fail_at(reader->error, origin,
                       "a lattice may list %d bonds; give a rule, as in bonds = { shell = 1; }",
                       MAX_BONDS);
    if (!site_compare(&bond.to, &(SiteRef){.basis = bond.from}))
        return fail_at(reader->error, origin,
                       "joins site %s to itself; give the cell of its image, as in (1,0)",
                       lattice->sites[bond.from].name);
    for (int axis = 0; axis < 3; axis++)
        if (bond.to.cell[axis] && lattice->is_bounded[axis])
            return fail_at(reader->error, origin,
                           "leads to another cell, but the lattice does not repeat along %c; give "
                           "it a periodic cell",
                           "xyz"[axis]);
    add_bond(reader, bond);
    return true;
}

// A name may hold dashes itself, so each is tried.
static bool parse_bond(Reader *reader, Word word, Bond *bond, bool *has_cell) {
    char *text = arena_format(&reader->scratch, "%s", word.text), *offsets = strrchr(text, '(');
    *bond = (Bond){};
    if (offsets &&
        parse_offsets(offsets, reader->model->lattice.dimensions, MAX_REACH, bond->to.cell)) {
        *has_cell = true;
        *offsets = '\0';
    }
    for (char *dash = strchr(text, '-'); dash; dash = strchr(dash + 1, '-')) {
        *dash = '\0';
        bond->from = find_basis_site(reader, text);
        bond->to.basis = find_basis_site(reader, dash + 1);
        *dash = '-';
        if (bond->from >= 0 && bond->to.basis >= 0)
            return true;
    }
    const Lattice *lattice = &reader->model->lattice;
    const char *first = lattice->sites[0].name,
               *last = lattice->sites[lattice->site_count - 1].name;
    return refuse(reader, word.setting,
                  "\"%.200s\" does not join two sites of the lattice; write their names as in "
                  "\"%s-%s\", or with the second one's cell as in \"%s-%s(1%.*s)\"",
                  word.text, first, last, first, last, 2 * lattice->dimensions - 2, ",0,0");
}

static bool read_list_of_bonds(Reader *reader, const Setting *list, bool *has_cells) {
    WordList words;
    Bond bond;
    if (!read_words(reader, list, &words))
        return false;
    for (int i = 0; i < words.count; i++)
        if (!parse_bond(reader, words.items[i], &bond, has_cells) ||
            !add_listed_bond(reader, bond, &words.items[i].setting->origin))
            return false;
    return true;
}

static bool read_line_of_bond(Reader *reader, char *line, const Origin *origin, bool *has_cells) {
    int dimensions = reader->model->lattice.dimensions, count = 0;
    const char *words[6] = {};
    while (count < LENGTH(words) && (words[count] = word_take(&line, " \t,;")))
        count++;
    if (count != 2 && count != 2 + dimensions)
        return fail_at(reader->error, origin,
                       "a bond is two sites, then either nothing or the %d offsets of the second "
                       "one's cell; start a comment with #",
                       dimensions);
    int ends[2] = {};
    for (int i = 0; i < 2; i++)
        if ((ends[i] = find_basis_site(reader, words[i])) < 0)
            return fail_at(reader->error, origin,
                           "there is no site \"%.100s\"; sites with no name are numbered from 1 to "
                           "%d, and a comment starts with #",
                           words[i], reader->model->lattice.site_count);
    Bond bond = {ends[0], {.basis = ends[1]}};
    for (int i = 2; i < count; i++) {
        int64_t offset;
        if (!word_to_whole(words[i], origin, &offset, reader->error))
            return false;
        if (offset < -MAX_REACH || offset > MAX_REACH)
            return fail_at(reader->error, origin, "a bond may reach %d cells", MAX_REACH);
        bond.to.cell[i - 2] = (int32_t)offset;
        *has_cells = true;
    }
    return add_listed_bond(reader, bond, origin);
}

static bool read_file_of_bonds(Reader *reader, const Setting *path, bool *has_cells) {
    NamedFile file = {};
    if (!read_named_file(reader, path, MAX_DATA_BYTES, &file))
        return false;
    Lines lines = lines_of(file, &reader->scratch);
    for (char *line; (line = lines_take_filled(&lines));)
        if (!read_line_of_bond(reader, line, &lines.origin, has_cells))
            return false;
    return true;
}

// Moves the far end of a bond across periodic edges, while that shortens it.
static void take_nearest_image(const Lattice *lattice, const Box *box, Bond *bond) {
    SiteRef from = {.basis = bond->from};
    double separation[3], least = INFINITY;
    for (SiteRef centre = {.basis = -1}; site_compare(&centre, &bond->to);) {
        centre = bond->to;
        for (int step = 0; step < 27; step++) {
            SiteRef image = centre;
            for (int axis = 0, rest = step; axis < lattice->dimensions; axis++, rest /= 3)
                image.cell[axis] += box->periodic[axis] ? (rest + 1) % 3 - 1 : 0;
            lattice_separation(lattice, from, image, separation);
            if (vector_length(separation) < least * (1 - 1e-6)) {
                least = vector_length(separation);
                bond->to = image;
            }
        }
    }
}

static bool read_rule(Reader *reader, const Setting *rule) {
    Pattern pair = {.origin = rule->origin,
                    .form = PATTERN_PAIR,
                    .types = {ANY_TYPE, ANY_TYPE},
                    .site_count = 2};
    Arena arena = {};
    PlacementList pairs;
    bool done = read_separation(reader, rule, &pair.separation) &&
                pattern_orderings(&reader->expander, &pair, &arena, &pairs, reader->error);
    for (int i = 0; done && i < pairs.count; i++) {
        const PatternSite *sites = pairs.items[i].sites;
        if (site_compare(&sites[0].site, &sites[1].site) < 0)
            add_bond(reader, (Bond){sites[0].site.basis, sites[1].site});
    }
    arena_free(&arena);
    return done;
}

// In a relaxed structure the first shell would be the one shortest bond.
static bool check_shell_is_sharp(Reader *reader, const Setting *group) {
    NeighbourList *list = &reader->expander.neighbours; // reaches a tenth past the shortest
    double shortest = list->shortest, next = INFINITY;
    for (int from = 0; from < list->lattice->site_count; from++)
        for (int i = 0; i < list->rows[from].count; i++)
            if (list->rows[from].items[i].distance > shortest + list->tolerance)
                next = fmin(next, list->rows[from].items[i].distance);
    return next > 1.09 * shortest ||
           refuse(reader, group,
                  "some sites are %.5g apart and others %.5g, so it is not clear which are nearest "
                  "neighbours; add bonds = { distance = [0.0, %.3g]; }, or bonds = { shell = 1; } "
                  "for only the shortest",
                  shortest, next, 1.2 * shortest);
}

bool read_bonds(Reader *reader, const Setting *group) {
    static const Field fields[] = {
        {"shell", NULL}, {"distance", NULL}, {"file", NULL}, {NULL, NULL}};
    const Setting *bonds = setting_member(group, "bonds"), *file = setting_member(bonds, "file");
    Lattice *lattice = &reader->model->lattice;
    if (!bonds)
        return !(setting_member(group, "file") || lattice_is_finite(lattice)) ||
               check_shell_is_sharp(reader, group);
    if (bonds->kind == SETTING_GROUP &&
        (!read_fields(reader, bonds, fields) || !read_either(reader, bonds, "file", "shell") ||
         !read_either(reader, bonds, "file", "distance")))
        return false;
    if (bonds->kind == SETTING_GROUP && !file)
        return read_rule(reader, bonds);
    bool has_cells = false;
    if (!(file ? read_file_of_bonds(reader, file, &has_cells)
               : read_list_of_bonds(reader, bonds, &has_cells)))
        return false;
    for (int i = 0; !has_cells && !lattice_is_finite(lattice) && i < lattice->bond_count; i++)
        take_nearest_image(lattice, &reader->model->points[0].box, &lattice->bonds[i]);
    return lattice->bond_count > 0 || refuse(reader, bonds, "the file lists no bonds; add them");
}
