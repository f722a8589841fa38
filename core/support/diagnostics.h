// Errors, warnings and notes, gathered as text for the caller to show. A zeroed Diagnostics is
// empty. Each message is `file:line:col: error: cause`, then the line and a caret.
#ifndef GISELLE_SUPPORT_DIAGNOSTICS_H
#define GISELLE_SUPPORT_DIAGNOSTICS_H

#include "core/support/source.h"
#include "core/support/text.h"

#include <stdio.h>

typedef enum { DIAG_ERROR, DIAG_WARNING, DIAG_NOTE } Severity;

struct Diagnostics {
  Text text;
  unsigned error_count, warning_count;
};

// With no place, a message starts with the program's name. The error forms return false, so that
// a failing function can end in `return diag_error(...)`.
bool diag_error(Diagnostics *diagnostics, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);
void diag_warning(Diagnostics *diagnostics, SourceLoc loc, const char *format, ...)
    PRINTF_LIKE(3, 4);
void diag_note(Diagnostics *diagnostics, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);
void diag_vreport(Diagnostics *diagnostics, Severity severity, SourceLoc loc, const char *format,
                  va_list arguments) PRINTF_LIKE(4, 0);
// An error about a file as a whole.
bool diag_file_error(Diagnostics *diagnostics, const char *path, const char *format, ...)
    PRINTF_LIKE(3, 4);

// Writes the messages and releases their memory. The counts stay.
void diag_flush(Diagnostics *diagnostics, FILE *stream);
void diag_free(Diagnostics *diagnostics);

#endif
