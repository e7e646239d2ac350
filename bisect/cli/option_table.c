/* The table of all options, and ways to look one up. */
#include "bisect/cli/option_table.h"

#include <stdio.h>

#include "base/str.h"
#include "bisect/cli/options.h"

enum {
    CATEGORIES = 1 << COMMAND_CATEGORIES,
    EXCLUDE = 1 << COMMAND_EXCLUDE,
    COMMITS = 1 << COMMAND_COMMITS,
    TOOLCHAINS = 1 << COMMAND_TOOLCHAINS,
    NARROW = 1 << COMMAND_NARROW,
    CLASSIFY = 1 << COMMAND_CLASSIFY,
    LIST = 1 << COMMAND_LIST,
    REPORT = 1 << COMMAND_REPORT,
    CLEAN = 1 << COMMAND_CLEAN,
    TRIAGE = 1 << COMMAND_TRIAGE,
    HISTORY = 1 << COMMAND_HISTORY,
    GATES = 1 << COMMAND_GATE | TRIAGE,
    LISTS = EXCLUDE | GATES, /* the commands that read the exclude file and the expectations */
    SETS = CATEGORIES | LISTS,
    HUNTS = COMMITS | TOOLCHAINS,
    PROBING = SETS | HUNTS | NARROW,
    SUITES = PROBING | LIST,
    FINDINGS = PROBING | CLASSIFY | REPORT,
    EVERY = FINDINGS | LIST | HISTORY | CLEAN,
    /* The names by which the rows of REPORT_FORMATS choose their commands. */
    ANY_RESULT = FINDINGS | LIST | HISTORY,
    ANY_PAGE = FINDINGS | HISTORY,
    ANY_FINDINGS = FINDINGS,
    EXCLUDE_LISTS = SETS | REPORT,
};

/* The last arguments are the help, then any other members by name. */
#define OPTION(long_name, field, value_kind, value_name, command_set, ...)                         \
    {                                                                                              \
        .name = (long_name), .member = offsetof(Options, field), .kind = VALUE_##value_kind,       \
        .placeholder = (value_name), .commands = (command_set), .help = __VA_ARGS__                \
    }

#define REPORT_OPTION(format, long_name, command_set, syntax, meaning)                             \
    OPTION(long_name, report.format, OUTPUT, "FILE", command_set, meaning),

const OptionSpec OPTION_TABLE[] = {
    OPTION("source", suite.source, FOLDER, "DIR", SUITES,
           "A CMake suite to configure, with the arguments after --", .letter = 'S',
           .suite = NAMES_CMAKE, .carried = true, .heading = "The suite"),
    OPTION("build", suite.build, FOLDER, "DIR", SUITES,
           "A configured build to reuse; with -S, where to build", .letter = 'B',
           .suite = NAMES_CMAKE, .carried = true),
    OPTION("binaries", suite.binaries, FOLDER, "DIR", SUITES,
           "Prebuilt test programs, which are only run", .suite = NAMES_BINARIES, .carried = true),
    OPTION("lit", suite.lit, FOLDER, "DIR", SUITES, "A lit suite, with lit's arguments after --",
           .suite = NAMES_LIT, .carried = true),
    OPTION("command", suite.probe_command, TEXT, "CMD", SUITES,
           "A shell command as the probe: 0 is a pass, 125 cannot tell", .suite = NAMES_COMMAND,
           .carried = true),
    OPTION("units", suite.units, FILE, "FILE", SUITES,
           "Names for --command, which tries those in the file $CTSBISECT_INCLUDED",
           .carried = true),
    OPTION("arguments", suite.arguments, WORD, "ARG", SUITES, "For CMake or lit", .repeats = true,
           .place = PLACE_FILE, .carried = true),
    OPTION("categories-dir", suite.categories_dir, TEXT, "DIR", SUITES,
           "The folder of the source that holds the categories", .carried = true),
    OPTION("programs", suite.programs, TEXT, "GLOB", SUITES, "What the test programs are called",
           .carried = true),
    OPTION("combined", suite.combined, TEXT, "TARGET", SUITES,
           "The program that links all categories", .carried = true),
    OPTION("exclude-variable", suite.exclude_variable, TEXT, "NAME", SUITES,
           "The CMake variable that takes the exclude file", .carried = true),
    OPTION("test-list", suite.test_list, FILE, "CSV", SUITES,
           "Start the programs as this list of the OpenCL-CTS says", .carried = true),
    OPTION("only", suite.only, NAMES, "A,B", SUITES, "Just these categories", .repeats = true,
           .carried = true),
    OPTION("features", suite.features, NAMES, "A,B", SETS,
           "Features of this configuration that lit does not list", .repeats = true,
           .carried = true),
    OPTION("env", suite.env, VARIABLE, "NAME=VALUE", SUITES,
           "Set for every probe, and recorded in reproducers", .repeats = true, .carried = true),
    OPTION("run-env", suite.run_env, VARIABLE, "NAME=VALUE", SUITES, "As --env, for test runs only",
           .repeats = true, .carried = true),
    OPTION("trust-build", suite.trust_build, FLAG, NULL, SUITES,
           "Reuse the objects of -B even if the compiler changed since", .carried = true),

    OPTION("jobs", run.jobs, COUNT, "N", PROBING,
           "Jobs at once (default: the cores; 1 with --command)", .letter = 'j', .carried = true,
           .tolerated = true, .heading = "Probes"),
    OPTION("run", probe.run, FLAG, NULL, PROBING, "Run the tests as well as build them",
           .carried = true),
    OPTION("test-jobs", run.test_jobs, COUNT, "N", PROBING, "Test programs at once on the device",
           .carried = true),
    OPTION("test-arg", suite.test_arguments, WORD, "ARG", PROBING,
           "An argument for each test program", .repeats = true, .carried = true),
    OPTION("all-errors", probe.all_errors, FLAG, NULL, SETS | HUNTS,
           "Go on compiling a category after its first failure"),
    OPTION("step-timeout", probe.step_timeout, DURATION, "TIME", SUITES,
           "Limit one compile or link: 90s, 20m, 2h", .carried = true),
    OPTION("test-timeout", probe.test_timeout, DURATION, "TIME", PROBING,
           "Limit one test program (default: 1h) or --command (default: none)", .carried = true),
    OPTION("case-timeout", probe.case_timeout, DURATION, "TIME", PROBING,
           "Limit one test case; its program goes on with the next", .carried = true),
    OPTION("budget", run.budget, DURATION, "TIME", PROBING,
           "Stop by then with the best answer so far"),
    OPTION("max-test-time", probe.max_test_time, DURATION, "TIME", SETS,
           "Exclude categories whose tests take longer", .carried = true),
    OPTION("max-build-time", probe.max_build_time, DURATION, "TIME", SETS,
           "Exclude categories that take longer to build", .carried = true),
    OPTION("memory", run.memory, SIZE, "SIZE", PROBING,
           "Memory for all jobs together, such as 16G (default: what is free)", .carried = true),
    OPTION("flaky", probe.flaky, FLAG, NULL, PROBING,
           "A pass may be luck: repeat probes until sure", .carried = true),
    OPTION("confidence", probe.confidence, PROBABILITY, "P", PROBING | HISTORY, "How sure that is",
           .initial = "0.99", .carried = true),
    OPTION("strategy", probe.ddmin, STRATEGY, "NAME", SETS | NARROW,
           "How to search sets: adaptive, or the textbook's ddmin", .initial = "adaptive"),

    OPTION("check", exclude.check, FLAG, NULL, EXCLUDE, "Print the difference, and change nothing",
           .heading = "The exclude file"),
    OPTION("lint", exclude.lint, FLAG, NULL, EXCLUDE,
           "Look for mistakes in the file, with no build"),
    OPTION("expectations", exclude.expectations, FILE, "FILE", LISTS,
           "The cases that are known to fail, whose categories stay in the run", .carried = true),
    OPTION("compile-exclude", exclude.compile_file, FILE, "FILE", LISTS,
           "Keep build failures in a file of their own", .carried = true),
    OPTION("from", exclude.from, FILE, "FILE", EXCLUDE | COMMITS | TOOLCHAINS,
           "Take the failures from these JSON results or CI logs", .repeats = true),
    OPTION("exclude-file", exclude.file, FILE, "FILE", LISTS, "In place of the operand",
           .place = PLACE_FILE),

    OPTION("repo", regression.repo, FOLDER, "DIR", HUNTS | TRIAGE,
           "The repository to search (default: the suite's source)", .carried = true,
           .heading = "Commits and toolchains"),
    OPTION("toolchain-build", regression.toolchain_build, TEXT, "CMD", HUNTS | TRIAGE,
           "Build a checkout of a compiler, and install it into $CTSBISECT_PREFIX",
           .carried = true),
    OPTION("toolchain-fetch", regression.toolchain_fetch, TEXT, "CMD", TOOLCHAINS,
           "Operands are names; install $CTSBISECT_NAME into $CTSBISECT_PREFIX", .carried = true),
    OPTION("toolchain-cache", regression.toolchain_cache, SIZE, "SIZE", HUNTS | TRIAGE,
           "Keep this much of built and fetched toolchains", .initial = "50G", .carried = true),
    OPTION("path", regression.paths, TEXT, "PATH", COMMITS, "Only commits that touch this path",
           .repeats = true),
    OPTION("skip", regression.skips, TEXT, "REV", HUNTS, "Never probe this commit, range or prefix",
           .repeats = true),
    OPTION("first-parent", regression.first_parent, FLAG, NULL, COMMITS,
           "Do not search inside merges"),
    OPTION("match", regression.match, WORD, "REGEX", HUNTS, "Trace only the failure that matches",
           .carried = true),
    OPTION("any-failure", regression.any_failure, FLAG, NULL, HUNTS,
           "Count every failure as the same one", .carried = true),
    OPTION("find-fix", regression.find_fix, FLAG, NULL, HUNTS, "Look for where a failure went away",
           .carried = true),
    OPTION("verify-revert", regression.verify_revert, FLAG, NULL, COMMITS,
           "Probe BAD with the culprit reverted"),
    OPTION("suspects", regression.suspects, FLAG, NULL, COMMITS,
           "Rank the commits by what they share with the failure; build nothing"),
    OPTION("crossed", regression.crossed, TEXT, "OLD,NEW", COMMITS,
           "The compiler moved too, from prefix OLD to NEW: say which to bisect"),
    OPTION("inside", regression.inside, TEXT, "COMMIT:PATH", COMMITS,
           "GOOD..BAD is of the submodule at PATH; probe it within COMMIT"),

    OPTION("bundle", narrow.bundle, FOLDER, "DIR", NARROW | TRIAGE,
           "Write a reproducer and a bug report here", .heading = "Narrowing"),
    OPTION("reduce", narrow.reduce, FLAG, NULL, NARROW | TRIAGE,
           "Make the input of the failing tool small"),

    OPTION("slurm", run.slurm, OPTIONAL, "ARGS", PROBING,
           "Run probes as Slurm jobs, with these arguments for srun", .carried = true,
           .heading = "Many machines"),
    OPTION("slurm-test", run.slurm_test, WORD, "ARGS", PROBING, "srun's arguments for test runs",
           .carried = true),
    OPTION("workers", run.workers, COUNT, "N", PROBING, "Slurm jobs at once (default: 4)",
           .carried = true),
    OPTION("shard", suite.shard, SHARD, "I/N", CATEGORIES | LIST,
           "Only the Ith of N balanced parts of the suite"),

    OPTION("output", output, OUTPUT, "FILE", CATEGORIES | REPORT, "Also write the list to exclude",
           .letter = 'o', .heading = "Reports"),
    REPORT_FORMATS(REPORT_OPTION) /* an option for each format */
    OPTION("logs", report.logs, FOLDER, "DIR", FINDINGS,
           "Copy the findings' logs here, to upload them with the reports"),
    OPTION("baseline", report.baseline, FILE, "RESULT", FINDINGS,
           "Say what is new, mended and unchanged since this JSON result"),
    OPTION("rules", run.rules, FILE, "FILE", SUITES | CLASSIFY, "More classifier rules",
           .repeats = true, .carried = true),
    OPTION("explain", explain, FLAG, NULL, CLASSIFY, "Show which rule fired, and which lost"),
    OPTION("quiet", run.quiet, FLAG, NULL, SUITES, "Show no progress", .tolerated = true),

    OPTION("state", run.state, FOLDER, "DIR", SUITES | REPORT | CLEAN, "Where work is kept",
           .initial = ".ctsbisect", .carried = true, .tolerated = true, .heading = "State"),
    OPTION("history", history, FILE, "DB", SETS | LIST | HISTORY,
           "Record the run in this SQLite file, and use what it knows", .carried = true),
    OPTION("fresh", run.fresh, FLAG, NULL, SUITES, "Forget earlier verdicts"),
    OPTION("max-log-size", run.max_log_size, SIZE, "SIZE", SUITES,
           "Keep this much of each step's log, its head and tail", .initial = "8M",
           .carried = true),
    OPTION("max-state-size", run.max_state_size, SIZE, "SIZE", SUITES,
           "Stop when the state folder outgrows this", .initial = "100G", .carried = true),

    OPTION("config", config, FILE, "FILE", EVERY,
           "Options from a JSON file (default: ctsbisect.json, if it is there)",
           .place = PLACE_COMMAND_LINE, .carried = true, .heading = "Configuration and help"),
    OPTION("configuration", run.configuration, TEXT, "NAME", EVERY,
           "Use this named configuration of the file", .place = PLACE_NOT_IN_CONFIGURATIONS,
           .carried = true),
    OPTION("matrix", matrix, FLAG, NULL, SETS, "Run every configuration of the file",
           .place = PLACE_NOT_IN_CONFIGURATIONS, .carried = true),
    OPTION("help", help, FLAG, NULL, EVERY, "Show the options and examples", .letter = 'h',
           .place = PLACE_COMMAND_LINE),
    OPTION("version", version, FLAG, NULL, EVERY, "Show the version", .place = PLACE_COMMAND_LINE),
    {0},
};

const OptionSpec *option_named(const char *name) {
    option_each (spec)
        if (str_equal(spec->name, name))
            return spec;
    return NULL;
}

const OptionSpec *option_typed_as(const char *word) {
    if (!str_starts(word, "--")) {
        option_each (spec)
            if (spec->letter && spec->letter == word[1] && !word[2])
                return spec;
        return NULL;
    }
    bool negated = str_starts(word, "--no-");
    const OptionSpec *spec = option_named(word + strlen(negated ? "--no-" : "--"));
    bool typable = spec && spec->place != PLACE_FILE && (!negated || option_has_negation(spec));
    return typable ? spec : NULL;
}

bool option_has_negation(const OptionSpec *spec) {
    return spec->place != PLACE_COMMAND_LINE &&
           (spec->kind == VALUE_FLAG || spec->kind == VALUE_OPTIONAL);
}

bool option_applies(const OptionSpec *spec, const CommandSpec *command) {
    return spec->commands >> command->id & 1;
}

const char *option_closest(const char *typed, Place elsewhere) {
    StrList names = {0};
    const char *meant = NULL;
    option_each (spec) {
        if (spec->place == elsewhere)
            continue;
        strlist_add(&names, spec->name);
        if (str_equal(spec->name, typed) ||
            (!meant && strlen(typed) > 1 && str_starts(spec->name, typed)))
            meant = spec->name;
    }
    const OptionSpec *closest = option_named(strlist_closest(&names, typed));
    strlist_free(&names);
    return meant || !closest ? meant : closest->name;
}
