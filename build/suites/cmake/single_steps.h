/* Access to the single compiles and links of a CMake suite, for callers that narrow a failure down
 * to one of them. Targets and objects are spelt as in build.ninja. Check a target with
 * single_step_exists before passing it to any other function here. */
#pragma once

#include "build/suites/step.h"
#include "build/suites/test_spec.h"

/* Where compiles and links run. */
const char *single_step_folder(const Suite *suite);
const StrList *single_step_env(const Suite *suite);
/* The toolchain's program of this name, or NULL. */
const char *single_step_tool(const Suite *suite, const char *name);

bool single_step_exists(const Suite *suite, const char *target);
bool single_step_build(Task *task, const Probing *probing, const char *target);
/* Builds what the target reads: of the categories' objects, only those of `units`. */
bool single_step_build_inputs(Task *task, const Probing *probing, const char *target,
                              const Bitset *units);

/* The objects of a link that belong to `units`. */
StrList single_step_objects(const Suite *suite, const char *target, const Bitset *units);
/* `chosen` with the link's shared objects, in its order. */
StrList single_step_with_shared(const Suite *suite, const char *target, const StrList *chosen);
/* Absolute; NULL for what is not compiled. */
char *single_step_source(const Suite *suite, const char *object);
/* Where a test program runs. */
const char *single_step_program_folder(const Suite *suite, const char *target);
/* How ctest starts it for the test of this name, or else for its first test; NULL if it does not.
 */
const TestSpec *single_step_test(const Suite *suite, const char *target, const char *name);

/* The sh commands that make the target, and those that link it from other objects into `output`. */
char *single_step_script(const Suite *suite, const char *target) NEVER_NULL;
char *single_step_link_script(const Suite *suite, const char *target, const StrList *objects,
                              const char *output) NEVER_NULL;
