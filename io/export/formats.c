#include "io/export/formats.h"

#include "io/paths.h"
#include "physics/base/names.h"

const ExportFormat *export_format_of(const char *path, Error *error) {
    int count = LENGTH(export_formats);
    for (int i = 0; i < count; i++)
        if (path_has_ending(path, export_formats[i].ending))
            return &export_formats[i];
    error_set(error, ERROR_INPUT, NULL, "the name %s does not tell the format. End it in", path);
    for (int i = 0; i < count; i++)
        error_append(error, "%s %s",
                     i == 0          ? ""
                     : i < count - 1 ? ","
                                     : " or",
                     export_formats[i].ending);
    return NULL;
}
