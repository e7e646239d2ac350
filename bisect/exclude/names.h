/* A suite's categories, and which of them a line of an exclude file was meant to name. */
#pragma once

#include "base/map.h"
#include "base/strlist.h"

/* A zeroed one knows no names. */
typedef struct {
    StrList all;
    Map exact, folded;
    bool not_for_cmake; /* lit's tests or a command's units, in a file that CMake never reads */
} Names;

typedef struct {
    char *name;    /* the category, or the bare word when it is not `known` */
    char *comment; /* what trailed it, from the # on; NULL for none */
    bool known;
    bool spaces, wrong_case, folder, program; /* how the line differs from the name */
} Spelling;

void names_add(Names *names, const char *name);
/* Sets `not_for_cmake` from the name of the kind of suite. */
void names_set_kind(Names *names, const char *kind);
bool names_have(const Names *names, const char *name);
void names_free(Names *names);

Spelling names_spell(const Names *names, const char *line);
void spelling_free(Spelling *spelling);
