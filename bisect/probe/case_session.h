/* The cases of one test program while they are being judged, and the starts of that program. */
#pragma once

#include "bisect/probe/known_cases.h"
#include "bisect/probe/reruns.h"
#include "build/frameworks/case_program.h"

typedef struct Case Case;
/* Borrows its elements. */
typedef VEC(Case *) CaseRefs;

/* One start in which cases ran for the first time. */
typedef struct {
    CaseRefs ran; /* in order */
    bool replayed;
} Process;

/* The best sighting of a case's failure. */
typedef struct {
    CaseStatus status;
    JobResult job;
    char *log;       /* of a start that showed this failure and no other; or else */
    char *output;    /* the case's part of a start */
    StrList context; /* the cases that must run for it to show, if others are needed too */
    bool out_of_time;
    Finding *cause; /* once it has been classified */
} CaseFailure;

typedef enum {
    CASE_WAITING,   /* it belongs to a later group */
    CASE_HELD_BACK, /* the expectations say not to start it */
    CASE_PENDING,
    CASE_DOUBTED, /* it failed, and has not been run again */
    CASE_SUSPECT, /* it failed, and then passed without the cases that had run before it */
    CASE_SETTLED,
} CaseStage;

struct Case {
    char *name;
    CaseStage stage;
    CaseStatus status; /* of its last run */
    Tally tally;
    const KnownCase *known;
    CaseFailure *failure;
    Process *process; /* in which it failed first, as the `position`th case */
    size_t position;
    bool failed_in_replay;
    bool asked; /* for the start under way */
    StrList victims;
};

typedef struct {
    Task *task;
    Reruns *reruns;
    ProbeRecord *record;
    CaseProgram *program;
    const KnownCases *known; /* NULL without expectations */
    const Step *step;        /* says which program it is */
    CaseRefs cases;          /* owned */
    Map by_name;
    VEC(Process *) processes;
    double seconds;    /* of the starts in which cases ran for the first time */
    bool ended;        /* nothing more is to be started */
    bool incomplete;   /* some cases could not be got to */
    bool failed_whole; /* the program has a finding that is of no case */
    Reaction reaction; /* REACT_STOP once the probe is broken */
} CaseSession;

/* One finished start. */
typedef struct {
    CaseStart start;
    char *log;
    bool single; /* it was of one case */
} SessionStart;

/* The case of this name, which is added as pending if it is new. */
Case *session_case(CaseSession *session, const char *name) NEVER_NULL;
/* Its name in results, which starts with the arguments of its line in a test list. */
char *session_case_name(const CaseSession *session, const char *name) NEVER_NULL;
CaseRefs session_cases_at(const CaseSession *session, CaseStage stage);
void session_free(CaseSession *session);

/* Starts these cases, or all for NULL. A failure of the program as a whole is judged here. Returns
 * false, with nothing to free, if the session has ended. */
bool session_start(CaseSession *session, const CaseRefs *cases, bool alone, SessionStart *started);
/* The same for a start that ran out of time with no case to blame, and may do so again. */
void session_judge_too_long(CaseSession *session, const CaseRefs *cases);
/* Removes the log too, unless a failure has taken it over. */
void session_start_free(SessionStart *started);

/* Counts an outcome, and keeps a failure unless the case has a better sighting of one. */
void session_observe(CaseSession *session, Case *test, const CaseOutcome *outcome,
                     SessionStart *started);
/* Starts the program as often as it takes to observe each of the cases once more. */
void session_rerun(CaseSession *session, const CaseRefs *cases, bool alone);
/* Forgets all that is known of the case's runs, so that it runs again. */
void case_reopen(Case *test);

CaseFailure *case_failure_new(const CaseOutcome *outcome, const SessionStart *started) NEVER_NULL;
void case_failure_free(CaseFailure *failure);
/* The root cause of the case's failure, which the failure owns. NULL on error. */
const Finding *session_classify(CaseSession *session, Case *test);

/* A step that stands for a failure, with a log and a script that shows it. Release it with
 * failure_step_free. The log is NULL on error. */
typedef struct {
    Step step;
    TestCommand command;
    StrList name;
    char *script;
} FailureStep;

void failure_step_make(CaseSession *session, Case *test, FailureStep *made);
void failure_step_free(FailureStep *made);
