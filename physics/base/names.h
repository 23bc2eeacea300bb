// Lists of names: look-up, and help with a misspelt one.
#ifndef KMC_BASE_NAMES_H
#define KMC_BASE_NAMES_H

#include "physics/base/error.h"

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

// The index of `name`, or -1.
int names_find(const char *const *names, int count, const char *name);

// Appends the nearest of `names` to the message or, if none is near, the first few of them.
void names_suggest(const char *const *names, int count, const char *misspelt, Error *error);

typedef struct {
    const char *noun; // such as "site type"
    const char *const *names;
    int count;
} Choices;

// Finds the name, or refuses it with a suggestion.
bool names_choose(Choices choices, const char *name, const Origin *origin, int *index,
                  Error *error);

#endif
