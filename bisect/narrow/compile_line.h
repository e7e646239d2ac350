/* A compile command, taken apart. */
#pragma once

#include "build/suites/suite.h"

typedef struct {
    StrList compiler; /* without a launcher; empty if the command could not be taken apart */
    StrList flags;    /* each as sh text, with its own arguments; none names an output */
    char *source;     /* absolute; NULL if the object is not compiled */
} CompileLine;

/* The line that compiles an object of a CMake suite. */
CompileLine compile_line_of(const Suite *suite, const char *object);
void compile_line_free(CompileLine *line);

/* The compiler with these flags, then `action`, as "-c" or "-E -P". */
StrList compile_line_words(const CompileLine *line, const StrList *flags, const char *action,
                           const char *source, const char *output);
bool compile_line_is_nvcc(const CompileLine *line);
