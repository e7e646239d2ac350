/* The part of a bundle's script that runs the failing test. */
#pragma once

#include "bisect/narrow/bundle/portable_script.h"
#include "bisect/narrow/narrowing.h"

/* What the test is given, from which the caller learns which files it needs. */
typedef struct {
    StrList words; /* its arguments, its variables and the files that ctest requires for it */
    char *folder;
} TestInputs;

/* Adds the sh function `try`, which runs the test once and judges it as ctest would. */
TestInputs test_script_add(Task *task, PortableScript *script, const Narrowing *narrowing);
void test_inputs_free(TestInputs *inputs);
