#include "app/console.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80 };

static bool quiet;
static int status_length; // of the line on show

void console_be_quiet(void) {
    quiet = true;
}

bool console_is_quiet(void) {
    return quiet;
}

int console_width(void) {
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col > 0 ? size.ws_col : USUAL_WIDTH;
}

static void print_line(const char *prefix, const char *format, va_list arguments) {
    console_erase_status();
    fputs(prefix, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void console_note(const char *format, ...) {
    if (quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line("", format, arguments);
    va_end(arguments);
}

void console_problem(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("kmc: ", format, arguments);
    va_end(arguments);
}

void console_show_status(const char *line) {
    // A line that reached the last column would wrap, and could not be replaced.
    status_length = console_width() - 1;
    fprintf(stderr, "\r%-*.*s", status_length, status_length, line);
    fflush(stderr);
}

void console_erase_status(void) {
    if (status_length > 0) {
        fprintf(stderr, "\r%*s\r", status_length, "");
        fflush(stderr);
    }
    status_length = 0;
}
