/* A suite lists its units and turns a probe into processes. It judges nothing: each finished
 * process goes to an observer, which says what to do next. A kind of suite is one SuiteKind. */
#pragma once

#include "base/bitset.h"
#include "base/digest.h"
#include "base/map.h"
#include "base/secrets.h"
#include "base/stage.h"
#include "build/process/job.h"
#include "build/suites/description.h"
#include "build/suites/test_list.h"

#define NO_UNIT SIZE_MAX
enum { MOST_UNITS = 100000 };

typedef struct Suite Suite;
typedef struct SuiteKind SuiteKind;
struct CaseProgram;

/* Where a CMake suite keeps things. A NULL member comes from the preset that fits the tree. */
typedef struct {
    const char *categories; /* the folder that holds them, relative to the source */
    const char *programs;   /* a glob for the names of test programs */
    const char *combined;   /* the target that links all categories */
    const char *exclude_variable;
} Layout;

/* Where all the builds of one state folder keep their steps' outputs for one another. */
typedef struct {
    const char *state; /* the state folder, which outlasts every suite */
    int64_t started;   /* when this run began, in seconds since 1970 */
} StepStore;

/* Owns its strings and lists, but for those of `layout` and `store`. Paths are absolute. */
typedef struct {
    const SuiteKind *kind;
    char *source;  /* of a CMake or lit suite; the programs' folder; where a command starts */
    char *build;   /* the user's build folder, or NULL for one of ours in `work` */
    char *command; /* with its file of units, or NULL for none */
    char *units_file;
    char *test_list; /* or NULL */
    char *work;      /* a folder of ours, which lasts between runs and serves one suite at a time */
    char *logs;
    StepStore store;
    StrList arguments;      /* for CMake or lit */
    StrList env;            /* for every process */
    StrList run_env;        /* for tests only */
    StrList test_arguments; /* for each test program */
    StrList focus;          /* if any, the other categories need not be configured */
    StrList edited;         /* files that were changed lately, the likeliest to be broken first */
    Layout layout;
    double step_timeout, test_timeout, case_timeout;
    bool unfiltered; /* also the categories that its configuration excludes */
    bool as_found;   /* `source` and `arguments` only describe the user's build */
    bool trust_build;
} SuiteSpec;

typedef struct {
    char *name;
    StrList programs;
    StrList data; /* the paths outside the build that its tests name, and so may read */
    size_t sources;
    const char
        *mark; /* static: what a lit test says of itself, "xfail" or "unsupported"; or NULL */
    double build_seconds; /* as far as the build folder knows; else 0 */
    /* From earlier runs, or 0: how long its tests take, and the cost by which shards are balanced.
     */
    double test_seconds, shard_seconds;
} Unit;

/* What lit says of a failed test beyond its output. Each may be NULL. */
typedef struct {
    char *outcome; /* in lit's own word, such as XPASS */
    char *advice;
    char *run_line; /* the RUN line that failed */
} LitFacts;

/* One finished process. */
typedef struct {
    Stage stage;
    size_t unit;        /* NO_UNIT for shared code, and for units together */
    const char *target; /* the object or program, relative to the build */
    const char *source; /* of a compile */
    const char *script; /* sh commands that repeat it in `folder` */
    const char *folder;
    const StrList *env;
    const char *log; /* removed unless the step failed */
    JobResult job;
    bool failed;
    bool skipped; /* it did not fail, but it is no pass either */
    bool cannot_tell;
    bool headers_unknown;   /* a compile that failed before it could list what it read */
    bool device_check;      /* only asks whether there is a device to run on */
    const StrList *cases;   /* those at fault, where the program could be made to say */
    const LitFacts *lit;    /* may be NULL */
    const StrList *excused; /* cases that it allows to fail; may be NULL */
    bool may_name_case;     /* on a second attempt */
    const char *sought;     /* a signature that is to win over any other in the log; may be NULL */
    unsigned attempt;       /* from 0 */
    bool alone;
    const char *test; /* the name of a run in ctest, or NULL; one program may serve several */
    const char *run;  /* the arguments of its line in a test list, or NULL */
    bool of_one_case; /* the failure is that of the first of `cases` */
} Step;

typedef enum {
    REACT_GO_ON,
    REACT_RETRY,
    REACT_RETRY_ALONE,
    REACT_DROP_UNIT, /* spend nothing more on this step's unit */
    REACT_STOP,
} Reaction;

typedef struct {
    void *self;
    Reaction (*step_finished)(Task *task, void *self, const Step *step);
    /* The unit has its verdict. Not called for one that was cut short. lit calls it for a pass
     * before the step that says how long that took, and again after it. */
    void (*unit_finished)(void *self, size_t unit);
    void (*steps_left)(void *self, size_t count);
    /* The most memory that this target was seen to take, or 0. */
    uint64_t (*peak_memory)(void *self, Stage stage, const char *target);
    /* Starts and judges a unit's program case by case, and sets how the step ended. May be NULL. */
    Reaction (*run_cases)(Task *task, void *self, struct CaseProgram *program, Step *step);
} Observer;

typedef struct {
    const Bitset *units;
    /* Only these objects or programs, where the suite has them; NULL for all of each unit.
     * With no units, they are tried whoever owns them. */
    const StrList *targets;
    const Bitset *hurried; /* likely to fail, so tried first; may be NULL */
    /* The tests that a chosen test depends on are run before it, unless they are of these units. */
    const Bitset *left_out; /* may be NULL */
    const Bitset *doubted;  /* a pass from before a resume does not count for these; may be NULL */
    bool run;
    unsigned passes; /* how often each test must pass, where one pass may be luck; 0 means 1 */
} SurveyPlan;

/* False means that the suite itself could not go on. A failing step is no such error. */
struct SuiteKind {
    const char *name;
    bool builds; /* else there is nothing to do but run it, --run or not */
    /* Configures, and fills in the suite. A failed step leaves `ready` false. */
    bool (*prepare)(Task *task, Suite *suite, const Observer *observer, Error *error);
    void (*release)(Suite *suite);
    /* The rest may be NULL. Tries each unit alone. */
    bool (*survey)(Task *task, Suite *suite, const SurveyPlan *plan, const Observer *observer,
                   Error *error);
    /* Tries these units as one. Several such calls may be under way at once. */
    bool (*together)(Task *task, Suite *suite, const Bitset *units, bool run,
                     const Observer *observer, Error *error);
    /* Of all that linking these units together reads. */
    Digest (*fingerprint)(Suite *suite, const Bitset *units);
    /* The units that own the objects or use the symbols that a message names. */
    Bitset *(*suspects)(Suite *suite, const StrList *mentions);
    /* Adds the objects that these units compile (all there are, for NULL), and beside each the
     * absolute path of its source. */
    void (*compiles)(Suite *suite, const Bitset *units, StrList *objects, StrList *sources);
    /* The absolute paths of the sources and headers behind an object or a program. */
    StrList (*dependencies)(Suite *suite, const char *target);
    /* False, as the machine's fault, when the tools have changed under us. */
    bool (*intact)(const Suite *suite, Error *error);
};

struct Suite {
    SuiteSpec spec;
    bool ready;
    VEC(Unit) units; /* sorted by name */
    Map by_name;
    char *combined;    /* the program that holds all units, or NULL */
    char *indivisible; /* or one that takes them as libraries, and links only as a whole */
    StrList filtered;  /* categories that its configuration leaves out */
    StrList notes;     /* what the user should hear of */
    SuiteDescription description;
    Secrets secrets;     /* those that it gives to its own commands */
    StrList devices;     /* as the device check listed them */
    StrList tools;       /* NAME=VERSION */
    Digest inputs;       /* changes with the suite's own files and with the tools */
    uint64_t generation; /* with the other files that its build has read */
    Digest toolchain;    /* with the tools alone */
    Digest runtime;      /* with what only running depends on */
    TestList test_list;
    StrList set_aside; /* cases that runs of the combined program leave out */
    void *own;         /* the kind's */
};

extern const SuiteKind CMAKE_SUITE, COMMAND_SUITE, BINARIES_SUITE, LIT_SUITE;

SuiteSpec suite_spec_copy(const SuiteSpec *spec);
/* Puts `prefix` for {toolchain} in the arguments, the command and the variables. */
void suite_spec_set_toolchain(SuiteSpec *spec, const char *prefix);
void suite_spec_free(SuiteSpec *spec);

/* Copies the spec. */
Suite *suite_new(const SuiteSpec *spec) NEVER_NULL;
void suite_free(Suite *suite);
/* For kinds: add every unit, in order of name. */
Unit *suite_add_unit(Suite *suite, const char *name) NEVER_NULL;
size_t suite_find_unit(const Suite *suite, const char *name);
StrList suite_unit_names(const Suite *suite, const Bitset *units);
/* The variables that tests get. */
StrList suite_run_env(const Suite *suite);
/* Makes a new, empty file in the spec's `logs`, named after `subject`. NULL on error. */
char *suite_new_log(const Suite *suite, const char *subject, Error *error);
