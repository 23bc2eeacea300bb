#include "physics/base/names.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { COMPARED_LENGTH = 64, LISTED_NAMES = 16 };

int names_find(const char *const *names, int count, const char *name) {
    for (int i = 0; i < count; i++)
        if (!strcmp(names[i], name))
            return i;
    return -1;
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Insertions, deletions, replacements and swaps of neighbours, whatever the case.
static int edit_distance(const char *a, const char *b) {
    int rows = (int)strnlen(a, COMPARED_LENGTH), columns = (int)strnlen(b, COMPARED_LENGTH);
    int cost[COMPARED_LENGTH + 1][COMPARED_LENGTH + 1] = {{0}};
    for (int i = 0; i <= rows; i++)
        for (int j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int best = smaller(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = smaller(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[rows][columns];
}

void names_suggest(const char *const *names, int count, const char *misspelt, Error *error) {
    int nearest = 0, least = INT_MAX;
    for (int i = 0; i < count; i++) {
        int distance = edit_distance(misspelt, names[i]);
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    if (least <= 1 + (int)strnlen(misspelt, COMPARED_LENGTH) / 3) {
        error_append(error, "; did you mean \"%s\"?", names[nearest]);
        return;
    }
    for (int i = 0; i < smaller(count, LISTED_NAMES); i++)
        error_append(error, "%s%s", i ? ", " : "; the choices are ", names[i]);
    if (count > LISTED_NAMES)
        error_append(error, " and %d more", count - LISTED_NAMES);
}

bool names_choose(Choices choices, const char *name, const Origin *origin, int *index,
                  Error *error) {
    *index = names_find(choices.names, choices.count, name);
    if (*index >= 0)
        return true;
    error_set(error, ERROR_INPUT, origin, "unknown %s \"%.200s\"", choices.noun, name);
    names_suggest(choices.names, choices.count, name, error);
    return false;
}
