#include "physics/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(Error *error, const char *format, va_list arguments) {
    size_t used = strlen(error->message);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
}

void error_append(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
}

void error_set(Error *error, ErrorKind kind, const Origin *origin, const char *format, ...) {
    error->kind = kind;
    error->message[0] = '\0';
    if (origin && origin->line > 0)
        error_append(error, "%s:%d: ", origin->file, origin->line);
    else if (origin && origin->file)
        error_append(error, "%s: ", origin->file);
    if (origin && origin->setting)
        error_append(error, "%s: ", origin->setting);
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
}
