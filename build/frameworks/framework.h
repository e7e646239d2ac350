/* A test framework lists a program's cases, selects some of them, and reads how they ended. Each is
 * one file that defines a Framework, and one row in the table in framework.c. */
#pragma once

#include "build/frameworks/case_reader.h"
#include "build/process/job.h"

/* Owns both lists. The program is the first word, unless a launcher starts it. */
typedef struct {
    StrList words, env;
    size_t first_argument; /* the index of the first word after the program */
} TestCommand;

typedef struct {
    StrList cases;   /* those that the command would run, each once */
    StrList others;  /* those that its filters leave out, where the framework needs to know them */
    StrList excused; /* those that are allowed to fail their checks */
} CaseListing;

/* Where a program is started in order to ask it something. */
typedef struct {
    Task *task;
    const char *folder;
} Query;

/* Members that a framework does not need are NULL. */
typedef struct {
    const char *name;
    bool (*recognises)(const char *program);
    /* Makes the order of the cases the same in every start, also where the user asks to shuffle. */
    void (*fix_order)(TestCommand *command);
    void (*list)(const Query *query, const TestCommand *command, CaseListing *listing);
    /* Replaces the user's filters by these cases, which those filters had chosen. A selection that
     * is too long for a command line is written to `file`. */
    bool (*select)(TestCommand *command, const CaseListing *listing, const StrList *cases,
                   const char *file, Error *error);
    /* The arguments with which a user skips `skipped`, and so runs `rest`. None if no arguments
     * can. */
    StrList (*filter)(const StrList *skipped, const StrList *rest);

    /* Makes the program report in the way that the readers below expect. */
    void (*add_report)(TestCommand *command, const char *report);
    /* Each line of the console, and the report as it grows. */
    void (*read_line)(CaseReader *reader, const char *line);
    void (*read_report)(CaseReader *reader, const char *bytes, size_t length);
    /* Called once the program has ended, if the two above were given all that it wrote. */
    void (*finish)(CaseReader *reader);
    /* Whether an exit status other than 0 only says that no case ran. */
    bool (*ran_nothing)(const JobResult *result, const char *log);
    /* Whether ctest, looking for this pattern, takes the command for skipped just when we do. */
    bool (*skips_alike)(const TestCommand *command, const char *pattern);
    bool needs_listing;       /* the readers must know the names of the cases */
    bool report_hides_output; /* a case that dies while it is reported on loses what it printed */
} Framework;

extern const Framework CATCH2_FRAMEWORK, GOOGLETEST_FRAMEWORK, OPENCL_CTS_FRAMEWORK;

/* The one that this executable is built on, or NULL. */
const Framework *framework_of(const char *program);
/* NULL if there is none. */
const Framework *framework_named(const char *name);

/* The rest is for the frameworks' own use. */

/* The seed of a shuffle for which the user gives none. */
#define FIXED_SEED "1"
/* Linux takes 128 KiB in one argument. */
enum { LONGEST_SELECTION = 1 << 16 };
/* Up to this many cases, `select` works without a listing unless `needs_listing` is set. */
enum { MOST_NAMED_ONE_BY_ONE = 500 };

TestCommand test_command_copy(const TestCommand *command);
/* Removes `count` words from `index` on, as far as there are any. */
void test_command_remove(TestCommand *command, size_t index, size_t count);
void test_command_free(TestCommand *command);
void case_listing_free(CaseListing *listing);
/* Runs the command, and returns all that it printed. */
char *query_output(const Query *query, const TestCommand *command) NEVER_NULL;
