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

bool export_check_listable(const Frame *frame, Error *error) {
    return box_site_count(&frame->box) <= MOST_LISTED_SITES ||
           fail_input(error,
                      "the lattice has %lld sites, and this format takes up to %d. Choose a part, "
                      "as in --cells x=0:199,y=0:199",
                      (long long)box_site_count(&frame->box), MOST_LISTED_SITES);
}
