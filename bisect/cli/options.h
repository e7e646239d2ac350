/* What the user asked for, on the command line and in the configuration file. An option that was
 * not given is zero, unless a default is named. Paths are usable from the working folder. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/strlist.h"

typedef struct Options Options;

struct Options {
    const char *command; /* categories, exclude, ... */
    StrList operands;
    StrList typed; /* the whole command line, program first */

    /* The suite */
    char *source, *build, *binaries, *lit, *probe_command, *units;
    StrList arguments; /* after -- */
    char *categories_dir, *programs, *combined, *exclude_variable;
    StrList only, features;
    StrList env, run_env; /* NAME=VALUE */

    /* Probes */
    size_t jobs, test_jobs;
    StrList test_arguments;
    double step_timeout, budget;
    double test_timeout; /* an hour for test programs, and none for a --command */
    double max_test_time, max_build_time;
    uint64_t memory, max_log_size, max_state_size;
    double confidence; /* default 0.99 */
    StrList rules;

    /* State and reports */
    char *state;                                             /* default .ctsbisect */
    char *json, *junit, *markdown, *html, *github, *lit_env; /* a file, or "-" */
    char *baseline;
    char *output; /* -o, the exclude list */

    /* The configuration file */
    char *config;
    char *configuration;         /* the name of the one in force */
    VEC(Options) configurations; /* under --matrix, each complete in itself */

    /* exclude */
    char *exclude_file; /* the operand, or the configuration's */
    char *compile_exclude;
    StrList from; /* results to take, in place of a run */

    /* commits and toolchains */
    char *repo, *toolchain_build, *match, *crossed, *inside;
    uint64_t toolchain_cache;
    StrList paths, skips;

    /* narrow */
    char *bundle;

    /* Many machines */
    char *slurm, *slurm_test; /* srun's arguments; "" for a bare --slurm */
    size_t workers;
    size_t shard, shard_count; /* from 1 */

    /* Switches */
    bool help, version, matrix, fresh, quiet, explain;
    bool trust_build, run, all_errors, flaky;
    bool ddmin; /* --strategy */
    bool check, lint;
    bool first_parent, any_failure, find_fix, verify_revert;
    bool reduce;
};
