/* The folders of this machine that a bundle's scripts name by variables: the suite's sources, its
 * build, and the folders in which the tools are installed. */
#pragma once

#include "build/suites/suite.h"

typedef struct {
    char *path, *variable;
    bool bundled; /* its files are copied, into a folder that is named like the variable */
} Place;

typedef VEC(Place) Places;

/* Those of the suite and of its build. */
Places places_of_suite(const Suite *suite);
/* Does nothing for a folder that is known already, or for one such as /usr that holds much else. */
bool places_add_toolchain(Places *places, const char *path, const char *variable);
void places_free(Places *places);

/* The name of an absolute path inside a bundle, as "suite/util/a.h". NULL if it is not the suite's
 * own. */
char *places_bundled_name(const Places *places, const char *path);
/* The first path in `text` that starts with a place, or NULL. It sets `found` to that place. */
const char *places_find(const Places *places, const char *text, const Place **found);
/* The text, with `lead` and their names in a bundle for the folders of the suite and the build. */
char *places_replace(const Places *places, const char *text, const char *lead) NEVER_NULL;
