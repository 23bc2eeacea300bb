#include "io/config/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Lines lines_of(NamedFile file, Arena *arena) {
    return (Lines){arena_copy(arena, file.text, strlen(file.text) + 1, 1), {.file = file.path}};
}

char *lines_take(Lines *lines) {
    char *line = lines->rest;
    if (!line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    lines->rest = !*end ? NULL : end + 1 + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    lines->origin.line++;
    return line;
}

char *lines_take_filled(Lines *lines) {
    char *line = lines_take(lines);
    while (line && strchr("#", line[strspn(line, " \t")])) // also finds the line's end
        line = lines_take(lines);
    return line;
}

char *word_take(char **line, const char *separators) {
    char *word = *line + strspn(*line, separators);
    if (!*word || *word == '#')
        return NULL;
    char *end = word + strcspn(word, separators);
    *line = end + (*end != '\0');
    *end = '\0';
    return word;
}

bool word_to_real(const char *word, const Origin *origin, double *value, Error *error) {
    char text[64], *end;
    bool fits = snprintf(text, sizeof text, "%s", word) < (int)sizeof text;
    char *exponent = strpbrk(text, "dD");
    if (exponent)
        *exponent = 'e';
    *value = strtod(text, &end);
    return (fits && end != text && !*end && isfinite(*value)) ||
           fail_at(error, origin, "\"%.60s\" is not a number; write it as 1.5 or 1.5e-3", word);
}

bool word_to_whole(const char *word, const Origin *origin, int64_t *value, Error *error) {
    double real;
    if (!word_to_real(word, origin, &real, error))
        return false;
    if (real != floor(real) || fabs(real) > 0x1p53)
        return fail_at(error, origin, "%.60s must be a whole number below 2^53", word);
    *value = (int64_t)real;
    return true;
}

bool read_words(Reader *reader, const Setting *setting, WordList *words) {
    static const char separators[] = " \t\r\n,";
    *words = (WordList){0};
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
