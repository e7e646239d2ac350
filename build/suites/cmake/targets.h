/* A build's targets, read from its manifest. CMake's file API would need another run of CMake,
 * which can change a build that was configured in another environment. */
#pragma once

#include "build/ninja/graph.h"

typedef enum {
    TARGET_PROGRAM,
    TARGET_ARCHIVE, /* a static or an object library, which no test reads */
    TARGET_OTHER,   /* a shared library, a plugin or a custom target */
} TargetKind;

typedef struct {
    TargetKind kind;
    size_t edge;
    char *name;
    char *folder;    /* the one that defines it, relative to the build; "." for the top */
    bool by_default; /* plain ninja builds it */
    bool is_test;    /* for the caller: it is a test program of a layout */
} Target;

typedef VEC(Target) Targets;

/* Every program, and the other targets that some folder's `all` names. */
Targets targets_read(const NinjaGraph *graph);
void targets_free(Targets *targets);
/* The source folder that has this folder of the build, both as absolute paths. */
char *targets_source_folder(const char *source, const char *build, const char *folder) NEVER_NULL;
