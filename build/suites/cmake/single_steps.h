/* Single steps of a CMake suite, for those who take one apart. Targets and objects are spelt as
 * the build does, and a target must be one that pieces_has. */
#pragma once
#include "build/suites/step.h"

/* Where compiles and links run. */
const char *pieces_folder(const Suite *suite);
const StrList *pieces_env(const Suite *suite);
/* The toolchain's program of this name, or NULL. */
const char *pieces_tool(const Suite *suite, const char *name);

bool pieces_has(const Suite *suite, const char *target);
bool pieces_build(Task *task, const Probing *probing, const char *target);
/* Builds what the target reads: of the categories' objects, only those of `units`. */
bool pieces_build_inputs(Task *task, const Probing *probing, const char *target,
                         const Bitset *units);

/* The objects of a link that belong to `units`. */
StrList pieces_objects(const Suite *suite, const char *target, const Bitset *units);
/* `chosen` with the link's shared objects, in its order. */
StrList pieces_with_shared(const Suite *suite, const char *target, const StrList *chosen);
/* Absolute; NULL for what is not compiled. */
char *pieces_source(const Suite *suite, const char *object);
/* Where a test program runs. */
const char *pieces_program_folder(const Suite *suite, const char *target);

/* The sh commands that make the target, and those that link it from other objects into `output`. */
char *pieces_script(const Suite *suite, const char *target) NEVER_NULL;
char *pieces_link_script(const Suite *suite, const char *target, const StrList *objects,
                         const char *output) NEVER_NULL;
