/* What the user asked for, on the command line and in the configuration file. Only cli/ sees the
 * whole; each other room is handed its own part. An option that was not given is zero unless the
 * option table has a default for it. Paths are usable from the working folder. */
#pragma once

#include "base/error.h"
#include "bisect/engine/settings.h"
#include "bisect/exclude/settings.h"
#include "bisect/narrow/settings.h"
#include "bisect/probe/settings.h"
#include "bisect/regression/settings.h"
#include "bisect/report/settings.h"

typedef struct Options Options;

struct Options {
    StrList operands;
    RunSettings run;
    SuiteSettings suite;
    ProbeSettings probe;
    ReportSettings report;
    ExcludeSettings exclude;
    RegressionSettings regression;
    NarrowSettings narrow;

    char *config;                /* the configuration file */
    VEC(Options) configurations; /* under --matrix, each complete in itself */
    char *history;
    char *output; /* -o, the exclude list */
    bool help, version, matrix, explain;
};
