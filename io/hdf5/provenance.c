// Long attributes have no checksum in HDF5, so the texts are datasets.
#include "io/hdf5/provenance.h"

#include "io/hdf5/array.h"

void provenance_write(File *file, const Provenance *provenance) {
    const ModelSource *source = &provenance->source;
    attribute_write_number(file, "seed", provenance->seed);
    file_add_group(file, "provenance");
    texts_write(file, "provenance/model_file", &source->path, 1);
    texts_write(file, "provenance/model_text", &source->text, 1);
    texts_write(file, "provenance/overrides", source->overrides, source->override_count);
    texts_write(file, "provenance/method", &provenance->method, 1);
    file_seal(file, "provenance_digest");
}

bool provenance_read(const char *path, Arena *arena, Provenance *provenance, Error *error) {
    File file;
    file_open(&file, path, FILE_EITHER, error);
    *provenance = (Provenance){.seed = attribute_read_number(&file, "seed")};
    ModelSource *source = &provenance->source;
    source->path = text_read(&file, "provenance/model_file", arena);
    source->text = text_read(&file, "provenance/model_text", arena);
    source->overrides = texts_read(&file, "provenance/overrides", arena, &source->override_count);
    provenance->method = text_read(&file, "provenance/method", arena);
    file_check_seal(&file, "provenance_digest");
    return file_close(&file);
}
