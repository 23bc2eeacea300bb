#include "io/export/draft.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_write(const Draft *draft, Error *error) {
    return fail_system(error,
                       "cannot write %s: %s. Check the folder's permissions and free space, or "
                       "choose another place with -o",
                       draft->path, strerror(errno));
}

bool draft_open(Draft *draft, const char *path, Error *error) {
    *draft = (Draft){.path = path};
    // Publishing would put a plain file in the place of a pipe or a device.
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail_input(error, "%s is not a plain file. Choose another name with -o", path);
    // With the process in its name, two commands at once cannot mix their bytes.
    draft->temporary_path = arena_format(&draft->arena, "%s.%d.tmp", path, (int)getpid());
    draft->stream = fopen(draft->temporary_path, "wb");
    if (draft->stream)
        return true;
    fail_to_write(draft, error);
    arena_free(&draft->arena);
    return false;
}

bool draft_publish(Draft *draft, Error *error) {
    bool ok =
        (fflush(draft->stream) == 0 && !ferror(draft->stream) &&
         fsync(fileno(draft->stream)) == 0 && rename(draft->temporary_path, draft->path) == 0) ||
        fail_to_write(draft, error);
    draft_discard(draft);
    return ok;
}

void draft_discard(Draft *draft) {
    fclose(draft->stream);
    unlink(draft->temporary_path);
    arena_free(&draft->arena);
}
