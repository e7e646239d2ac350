/* The options of `commits` and `toolchains`. */
#pragma once

#include <stdint.h>

#include "base/strlist.h"

typedef struct {
    char *repo, *toolchain_build, *toolchain_fetch, *match, *crossed, *inside;
    uint64_t toolchain_cache;
    StrList paths, skips;
    bool first_parent, any_failure, find_fix, verify_revert, suspects;
} RegressionSettings;
