/* A log is a row of sections: a failed edge, a test, or the loose text between them. Each gives the
 * finding of its strongest evidence, or one for each failed case in it. */
#pragma once

#include "classify/finding_builder.h"
#include "classify/finding_set.h"
#include "classify/rules.h"

typedef enum { SECTION_LOOSE, SECTION_EDGE, SECTION_TEST, SECTION_EXPECTED } SectionKind;

typedef struct {
    Finding *finding;
    int priority;
} FailedCase;

typedef struct {
    SectionKind kind;
    char *name;    /* of the edge's target or the test */
    char *running; /* the case that was announced before it began */
    char *heading; /* the case that was last named, which says nothing of a later crash */
    char *tool;
    int status;
    bool saw_run;   /* so all evidence in hand comes from one run of one program */
    bool has_cause; /* and not symptoms alone */
    bool reported, reported_fatal;
    bool holds_sought; /* as its best evidence */
    Evidence best, hint;
    Evidence verdict; /* the line that says that the whole section failed */
    size_t tail_count;
    VEC(RuleMatch) fired;  /* for --explain */
    VEC(FailedCase) cases; /* held back, as the run's summary may say that they were expected */
} Section;

enum { TAIL_LINES = 5 };

typedef struct {
    Text text;
    size_t number;
} TailLine;

typedef struct {
    Matcher *matcher;
    const LogContext *context;
    Section section;
    TailLine tail[TAIL_LINES]; /* a ring of the last lines that no rule matched */
    FindingSet findings;
    FailedCase weak;    /* the best that loose symptoms gave: it stands only if nothing else does */
    bool only_symptoms; /* after sections_finish: that is what happened */
    bool saw_framework; /* a test program or one of its cases was seen to start */
} Sections;

void sections_init(Sections *sections, Matcher *matcher, const LogContext *context);
/* What a rule's frame does before its line is weighed, and after the lines that it quotes. */
void sections_enter(Sections *sections, const Evidence *evidence);
void sections_leave(Sections *sections, Frame frame);
/* A build's progress line ends what was said of the step before it. */
void sections_progress(Sections *sections);
/* Ends the current section, because something else begins. */
void sections_break(Sections *sections);
/* Whether the rule may speak here. What a compiler prints is never a test's failure. */
bool sections_hear(const Sections *sections, const Rule *rule);
/* Takes ownership of a finding that was made elsewhere. Unless it is `proven`, it counts as a loose
 * symptom. */
void sections_adopt(Sections *sections, Finding *finding, bool proven);
/* Takes the evidence over. It is of the reader's line, unless it has its excerpt already. */
void sections_weigh(Sections *sections, Evidence *evidence, Reader *reader, const Line *line);
void sections_note_unmatched(Sections *sections, const Line *line);
void sections_note_rule(Sections *sections, const Rule *rule, size_t line);
/* Takes account of how the process ended, and returns the findings. Frees everything else. */
Findings sections_finish(Sections *sections);
