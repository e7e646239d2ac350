/* The formats. Each takes a result whose strings are printable, and returns the whole report. */
#pragma once

#include "bisect/report/document.h"
#include "bisect/report/settings.h"
#include "bisect/result/result.h"

#define DECLARE_FORMAT(name, ...) char *format_##name(const Result *result) NEVER_NULL;
REPORT_FORMATS(DECLARE_FORMAT)
#undef DECLARE_FORMAT

/* The text that is printed when no other report takes standard output. */
char *format_plain(const Result *result, bool colour) NEVER_NULL;
/* The blocks of a section without colour or title, for formats that carry plain text. */
char *format_plain_body(const Section *section) NEVER_NULL;
