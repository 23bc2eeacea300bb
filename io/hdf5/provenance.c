// Long attributes have no checksum in HDF5, so the texts are datasets.
#include "io/hdf5/provenance.h"

#include "io/hdf5/array.h"

static const char *text_dataset(File *file, int index) {
    return arena_format(&file->arena, "provenance/file_text_%d", index);
}

static void write_named_files(File *file, const FileStore *store) {
    int count = store ? store->count : 0;
    const char **paths = ARENA_NEW(&file->arena, const char *, count);
    for (int i = 0; i < count; i++)
        paths[i] = store->items[i].path;
    texts_write(file, "provenance/file_paths", paths, count);
    for (int i = 0; i < count; i++)
        texts_write(file, text_dataset(file, i), &store->items[i].text, 1);
}

static FileStore *read_named_files(File *file, Arena *arena) {
    FileStore *store = ARENA_NEW(arena, FileStore, 1);
    const char **paths = texts_read(file, "provenance/file_paths", arena, &store->count);
    store->items = ARENA_NEW(arena, NamedFile, store->count);
    for (int i = 0; i < store->count; i++)
        store->items[i] =
            (NamedFile){.path = paths[i], .text = text_read(file, text_dataset(file, i), arena)};
    return store;
}

void provenance_write(File *file, const Provenance *provenance) {
    const ModelSource *source = &provenance->source;
    attribute_write_number(file, "seed", provenance->seed);
    file_add_group(file, "provenance");
    texts_write(file, "provenance/model_file", &source->path, 1);
    texts_write(file, "provenance/model_text", &source->text, 1);
    texts_write(file, "provenance/overrides", source->overrides, source->override_count);
    texts_write(file, "provenance/method", &provenance->method, 1);
    write_named_files(file, source->files);
    file_seal(file, "provenance_digest");
}

bool provenance_read(const char *path, Arena *arena, Provenance *provenance, Error *error) {
    File file;
    file_open(&file, path, FILE_ANY, error);
    *provenance = (Provenance){.seed = attribute_read_number(&file, "seed")};
    ModelSource *source = &provenance->source;
    source->path = text_read(&file, "provenance/model_file", arena);
    source->text = text_read(&file, "provenance/model_text", arena);
    source->overrides = texts_read(&file, "provenance/overrides", arena, &source->override_count);
    provenance->method = text_read(&file, "provenance/method", arena);
    source->files = read_named_files(&file, arena);
    file_check_seal(&file, "provenance_digest");
    return file_close(&file);
}
