/* The options that every command with probes shares. One that was not given is zero. */
#pragma once

#include <stdint.h>

#include "base/strlist.h"

/* Where work is kept, and what it may use. */
typedef struct {
    const char *command; /* categories, exclude, ... */
    StrList typed;       /* the whole command line, program first */
    char *configuration; /* the name of the one in force, from the configuration file */
    char *state;
    StrList rules;
    size_t jobs, test_jobs, workers;
    char *slurm, *slurm_test; /* srun's arguments; "" for a bare --slurm */
    double budget;
    uint64_t memory, max_log_size, max_state_size;
    bool fresh, quiet;
} RunSettings;

/* What a probe tries, and what counts as its failure. */
typedef struct {
    double step_timeout, test_timeout, case_timeout, max_test_time, max_build_time;
    double confidence;
    bool run, all_errors, flaky;
    bool no_run; /* --no-run was given outright, so the exclude file is about building alone */
    bool ddmin;  /* --strategy */
    /* What the expectations say, or NULL without them. It is no option, but read from one. */
    const struct KnownCases *known_cases;
} ProbeSettings;
