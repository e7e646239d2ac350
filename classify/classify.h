/* Names the root causes in a log. */
#pragma once

#include "base/digest.h"
#include "base/error.h"
#include "base/secrets.h"
#include "classify/finding.h"

typedef struct Rules Rules;

/* The built-in rules, with those of `files` laid over them. */
Rules *rules_load(const StrList *files, Error *error);
/* For the keys of stored verdicts. It changes whenever one of the user's rules does, but not with
 * the built-in ones, so that an upgrade keeps the verdicts that it can (older_findings.h). */
Digest rules_digest(const Rules *rules);
/* Changes whenever a built-in rule does. Each finding records it. */
const char *rules_version(const Rules *rules) NEVER_NULL;
void rules_free(Rules *rules);

typedef enum {
    LOG_PASTED,  /* nothing is known of what wrote it, not even that it failed */
    LOG_COMMAND, /* a failed command, which may have built and run many things */
    LOG_EDGE,    /* one failed configure, compile or link: it has one root cause */
    LOG_TEST,    /* one failed test program */
} LogKind;

typedef struct {
    LogKind kind;
    int status, signal;     /* how the process ended; 0 where that is not how */
    bool timed_out;         /* we killed it, so whatever it said as it died is noise */
    const char *test_case;  /* the case that was running at the end, if known from elsewhere */
    const StrList *excused; /* cases that are allowed to fail their checks; may be NULL */
    const char *sought;     /* a signature that wins over any other cause; may be NULL */
    bool explain;           /* give each finding the rules that fired and lost */
    const Secrets *secrets; /* kept out of the findings; may be NULL */
    bool plain_project;     /* a test named test_NAME is not that of a CTS's category NAME */
    StrList *categories;    /* if set, it is given each category that the log shows at work */
} LogContext;

/* Appends the log's findings, the root cause first. Only a LOG_PASTED that shows no failure has
 * none. A `path` of "-" is standard input. */
bool classify_log(Rules *rules, const char *path, const LogContext *context, Findings *findings,
                  Error *error);

/* out-of-memory, disk-full, no-device and infrastructure. */
bool class_blames_machine(const char *name);
/* One line on what the class usually means and what to try; NULL for no such class. */
const char *class_advice(const char *name);
