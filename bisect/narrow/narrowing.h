/* What the files of this folder share: the state of one finding while it is being narrowed. */
#pragma once

#include "bisect/narrow/compile_line.h"
#include "bisect/narrow/settings.h"
#include "bisect/probe/probe.h"

typedef struct Narrowing Narrowing;
typedef VEC(Narrowing *) NarrowingList;

/* The work on one suite. */
typedef struct {
    Run *run;
    Suite *suite;
    const NarrowSettings *settings;
    Result *result;
    NarrowingList all;
    size_t scratch_count;
} NarrowSession;

/* One finding, and how far it has been narrowed. */
struct Narrowing {
    NarrowSession *session;
    /* The result owns it. Its log and reproducer are those of the smallest failing probe so far. */
    Finding *finding;
    Bitset *units;
    char *target;     /* NULL where there is nothing to take apart */
    StrList objects;  /* the fewest that fail, or the one that does not compile */
    StrList linked;   /* those, and the categories' other objects that a link of them needs */
    CompileLine line; /* of the object that does not compile */
    bool by_cases;    /* the finding's cases are minimal, and only they are run from now on */
    bool tried;
};

/* Adds a copy of the finding to the session's result, and to its work. */
Narrowing *narrowing_add(NarrowSession *session, const Finding *finding) NEVER_NULL;
void narrowing_free(Narrowing *narrowing);
/* Whether a minimal set of parts has been found. */
bool narrowing_done(const Narrowing *narrowing);
/* The finding's class. A stored result may name any, so one that we do not know is "unknown". */
const char *narrowing_class(const Narrowing *narrowing) NEVER_NULL;
/* Whether a compiler, an assembler or a linker is at fault, and not what it was given. */
bool narrowing_blames_tool(const Narrowing *narrowing);
/* How often something must pass to count as passing. It is 1 unless the failure may be flaky. */
unsigned narrowing_repeats(const Narrowing *narrowing);
/* How many processes one job of ours may run side by side. */
size_t narrowing_slots(const Task *task, const Narrowing *narrowing);
/* The journal's key for one search on this failure. */
Digest narrowing_key(const Narrowing *narrowing, Digest purpose);
/* An object's source as results name it, or else the object. */
char *narrowing_source_name(const Narrowing *narrowing, const char *object) NEVER_NULL;
bool narrowing_is(const Narrowing *narrowing, const Finding *observed);
/* The finding of the verdict that is this failure, or NULL. */
const Finding *narrowing_match(const Narrowing *narrowing, const Verdict *verdict);
/* Takes the message, the log and the reproducer from a later observation of the same failure. */
void narrowing_update(Narrowing *narrowing, const Finding *observed);
void narrowing_note(Narrowing *narrowing, const char *format, ...) PRINTF_LIKE(2);
/* Builds the target, or only what it reads. If that fails, the finding gets a note that says so. */
bool narrowing_prepare(Task *task, Narrowing *narrowing, bool whole);
/* Runs one compile or link by these commands, and judges it as if it made the finding's target. */
Verdict narrowing_try(Task *task, Narrowing *narrowing, const char *script, const char *folder);

/* A folder for one probe's files. It is removed after the probe, so a script that will serve as a
 * reproducer starts with `setup`, which makes it again. */
typedef struct {
    char *folder;
    char *setup; /* sh commands that make the folder, and keep the tools' temporary files in it */
} Scratch;
Scratch scratch_new(NarrowSession *session);
void scratch_free(Scratch *scratch);

/* Each of these marks the finding as narrowed if it gets to a minimal set. */
void narrow_compile(Task *task, Narrowing *narrowing);
void narrow_objects(Task *task, Narrowing *narrowing);
/* For a finding whose cases are known, finds the objects that they need. */
void narrow_objects_of_cases(Task *task, Narrowing *narrowing);
/* Narrows all findings of the same program. False if its framework is not known. */
bool narrow_cases(Task *task, Narrowing *narrowing);
