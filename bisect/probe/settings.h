/* The options that name a suite, and choose among its categories. */
#pragma once

#include "base/strlist.h"

typedef struct {
    char *source, *build, *binaries, *lit, *probe_command, *units;
    char *test_list;
    StrList arguments; /* after -- */
    char *categories_dir, *programs, *combined, *exclude_variable;
    StrList only, features;
    StrList env, run_env; /* NAME=VALUE */
    StrList test_arguments;
    size_t shard, shard_count; /* from 1 */
    bool trust_build;
} SuiteSettings;
