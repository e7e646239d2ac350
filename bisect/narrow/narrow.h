/* Takes the findings of an earlier result down to the fewest objects, cases or flags that still
 * show the same signature. */
#pragma once
#include "bisect/narrow/compile_line.h"
#include "bisect/probe/probe.h"

typedef struct Narrowed Narrowed;
typedef VEC(Narrowed *) NarrowedList;

/* The work on one suite. */
typedef struct {
    Run *run;
    Suite *suite;
    cJSON *result;
    NarrowedList all;
    size_t benches;
} Narrowing;

/* One finding, and how far it has got. */
struct Narrowed {
    Narrowing *narrowing;
    cJSON *
        finding; /* in the result: the earlier one, with the log and reproducer of each step down */
    Bitset *units;
    char *target;     /* NULL where there is nothing to take apart */
    StrList objects;  /* the fewest, or the one that does not compile */
    CompileLine line; /* of that one, with the fewest flags */
    bool tried;
};

/* Adds a copy of the finding to the result, and to the work. */
Narrowed *narrowed_add(Narrowing *narrowing, const cJSON *finding) NEVER_NULL;
void narrowed_free(Narrowed *narrowed);
/* The finding of the verdict that is this failure, or NULL. */
const cJSON *narrowed_match(const Narrowed *narrowed, const Verdict *verdict);
/* Takes the log and the reproducer of a later sighting. */
void narrowed_update(Narrowed *narrowed, const cJSON *sighting);
void narrowed_note(Narrowed *narrowed, const char *format, ...) PRINTF_LIKE(2);
bool narrowed_is(const Narrowed *narrowed, const char *key, const char *value);
/* Builds the target, or only what it reads. If that fails in another way, the finding says so. */
bool narrowed_prepare(Task *task, Narrowed *narrowed, bool whole);

/* A folder for one probe's files, which its script makes again when it serves as a reproducer. */
typedef struct {
    char *folder;
    char *opening; /* sh commands that make it, and keep the tools' temporary files in it */
} Bench;
Bench bench_new(Narrowing *narrowing);
void bench_free(Bench *bench);

/* One compile or link by these commands, judged as if it made the finding's target. */
Verdict narrowed_try(Task *task, Narrowed *narrowed, const char *script, const char *folder);

/* Each sets the finding's "narrowed" if it gets to a minimal set. */
void narrow_compile(Task *task, Narrowed *narrowed);
void narrow_objects(Task *task, Narrowed *narrowed);
/* Does all findings of the same program. False if it is no Catch2 program. */
bool narrow_cases(Task *task, Narrowed *narrowed);

/* The script that links the finding's target from these of its objects, into the bench. */
char *narrow_link_script(const Narrowed *narrowed, const StrList *objects, const Bench *bench,
                         char **program) NEVER_NULL;

/* Narrows the findings of `earlier` that name one of the options' operands. NULL for bad input. */
cJSON *narrow_result(Task *task, Run *run, const cJSON *earlier, const char *bundle);
