// Everything that kmc says on standard error.
#ifndef KMC_APP_CONSOLE_H
#define KMC_APP_CONSOLE_H

#include "physics/base/error.h"

// Drops notes and progress from now on.
void console_be_quiet(void);
bool console_is_quiet(void);
// Columns of the terminal, or 0 if standard error is a file or a pipe.
int console_width(void);

// Each prints one line, and takes no final newline.
PRINTF_LIKE(1) void console_note(const char *format, ...);
PRINTF_LIKE(1) void console_problem(const char *format, ...); // also when quiet

// Shows a line on the terminal until the next message replaces it.
void console_show_status(const char *line);
void console_erase_status(void);

#endif
