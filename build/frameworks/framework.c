#include "build/frameworks/framework.h"

#include "base/str.h"

static const Framework *const FRAMEWORKS[] = {&CATCH2_FRAMEWORK, &GOOGLETEST_FRAMEWORK,
                                              &OPENCL_CTS_FRAMEWORK};

const Framework *framework_of(const char *program) {
    for (size_t i = 0; i < COUNT_OF(FRAMEWORKS); i++)
        if (FRAMEWORKS[i]->recognises(program))
            return FRAMEWORKS[i];
    return NULL;
}

const Framework *framework_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(FRAMEWORKS); i++)
        if (str_equal(FRAMEWORKS[i]->name, name))
            return FRAMEWORKS[i];
    return NULL;
}
