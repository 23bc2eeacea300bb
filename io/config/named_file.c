#include "io/config/named_file.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "io/paths.h"

static const char *read_text(FILE *file, int most_bytes, const Origin *origin, Arena *arena,
                             Error *error) {
    struct stat status;
    // A pipe has no size.
    size_t room = fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode)
                      ? (size_t)status.st_size
                      : (size_t)most_bytes;
    char *text = room <= (size_t)most_bytes ? ARENA_NEW(arena, char, room + 2) : NULL;
    size_t length = text ? fread(text, 1, room + 1, file) : 0;
    if (ferror(file))
        error_set(error, ERROR_INPUT, origin, "cannot read the file: %s", strerror(errno));
    else if (text && strlen(text) < length)
        error_set(error, ERROR_INPUT, origin,
                  "holds zero bytes, so it is binary or UTF-16; save it as UTF-8 text");
    else if (!text || length > room)
        error_set(error, ERROR_INPUT, origin, "is larger than the limit of %d MiB",
                  most_bytes >> 20);
    else
        return text;
    return NULL;
}

const char *load_text_file(const char *path, int most_bytes, Arena *arena, Error *error) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    Origin origin = {.file = path};
    FILE *file = fopen(path, "rb");
    if (!file) {
        error_set(error, ERROR_INPUT, &origin, "cannot open the file: %s", strerror(errno));
        return NULL;
    }
    const char *text = read_text(file, most_bytes, &origin, arena, error);
    fclose(file);
    size_t mark_length = strlen(byte_order_mark);
    return text && !strncmp(text, byte_order_mark, mark_length) ? text + mark_length : text;
}

static bool find_path(const Setting *setting, char path[PATH_MAX], Error *error) {
    if (setting->kind != SETTING_STRING || !*setting->text)
        return fail_at(error, &setting->origin, "must be a file's name in double quotes");
    const char *owner = setting->origin.file;
    bool stands_alone = setting->text[0] == '/' || !setting->origin.line;
    return snprintf(path, PATH_MAX, "%.*s%s",
                    stands_alone ? 0 : (int)(path_last_name(owner) - owner), owner,
                    setting->text) < PATH_MAX ||
           fail_at(error, &setting->origin, "the file's path is too long");
}

const char *named_file_path(const Setting *setting, Arena *arena, Error *error) {
    char path[PATH_MAX];
    return find_path(setting, path, error) ? arena_format(arena, "%s", path) : NULL;
}

bool named_file_read(const ModelSource *source, const Setting *setting, int most_bytes,
                     NamedFile *file, Error *error) {
    FileStore *store = source->files;
    char path[PATH_MAX];
    if (!find_path(setting, path, error))
        return false;
    if (!store)
        return fail_at(error, &setting->origin, "a model that is not in a file cannot name one");
    for (int i = 0; i < store->count; i++)
        if (!strcmp(store->items[i].path, path)) {
            *file = store->items[i];
            return true;
        }
    if (!store->arena)
        return fail_at(error, &setting->origin,
                       "%s is not part of the stored run; start a new run with `kmc run`", path);
    Error cause = {};
    *file = (NamedFile){.path = arena_format(store->arena, "%s", path),
                        .text = load_text_file(path, most_bytes, store->arena, &cause)};
    if (!file->text)
        return fail_at(error, &setting->origin, "%s", cause.message);
    ARENA_APPEND(store->arena, store->items, store->count, *file);
    return true;
}
