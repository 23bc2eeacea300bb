// Text as lines and words: data files, and settings such as bonds = "1-2 2-3".
#ifndef KMC_CONFIG_WORDS_H
#define KMC_CONFIG_WORDS_H

#include "io/config/reader.h"

// A file that is being cut up. The lines and words point into the arena's copy of it.
typedef struct {
    char *rest;    // NULL at the end
    Origin origin; // of the line that was last taken
} Lines;

Lines lines_of(NamedFile file, Arena *arena);
// NULL at the end.
char *lines_take(Lines *lines);
// Passes over lines that are blank or start with #.
char *lines_take_filled(Lines *lines);
// NULL at the end of the line, or at a word that starts with #.
char *word_take(char **line, const char *separators);

// A finite number, whose exponent may be written with D as in Fortran.
bool word_to_real(const char *word, const Origin *origin, double *value, Error *error);
bool word_to_whole(const char *word, const Origin *origin, int64_t *value, Error *error);

typedef struct {
    const Setting *setting;
    const char *text;
} Word;

typedef struct {
    Word *items;
    int count;
} WordList;

// Cuts a string, or each of a list of them, at the blanks and commas outside brackets.
bool read_words(Reader *reader, const Setting *setting, WordList *words);

#endif
