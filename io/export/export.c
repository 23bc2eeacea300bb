#include "io/export/export.h"

#include "io/export/draft.h"

bool export_png(const char *path, const Picture *picture, Error *error) {
    Arena arena = {0};
    Bytes png;
    Draft draft;
    bool ok = picture_encode_png(picture, &arena, &png, error) && draft_open(&draft, path, error);
    if (ok) {
        fwrite(png.data, 1, png.size, draft.stream);
        ok = draft_publish(&draft, error);
    }
    arena_free(&arena);
    return ok;
}
