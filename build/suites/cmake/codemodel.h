/* A build's targets, from CMake's file API. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

typedef struct {
    char *name;
    bool executable;
    char *source_folder, *build_folder; /* relative to the tops, where they lie below them */
    char *artifact;                     /* the first; may be NULL */
} Target;

typedef VEC(Target) Targets;

/* Asks the next run of CMake for the codemodel. */
bool codemodel_request(const char *build, Error *error);
bool codemodel_read(const char *build, Targets *targets, Error *error);
void codemodel_free(Targets *targets);
