/* The journal keeps what probes showed, so that a killed run loses only the probes in flight. Each
 * verdict belongs to a search, whose key must change with anything that could change a verdict. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "bisect/engine/verdict.h"
#include "classify/classify.h"

typedef struct Journal Journal;

enum { JOURNAL_FORMAT = 1 };

typedef struct {
    char *question; /* what was probed */
    Verdict verdict;
} JournalEntry;

typedef VEC(JournalEntry) JournalEntries;

/* `fresh` forgets the verdicts, and keeps the facts. Refuses a newer format. */
Journal *journal_open(const char *path, bool fresh, Error *error);
void journal_close(Journal *journal);
/* Forgets each question whose answer holds a finding that today's rules would sign otherwise. A
 * search would take that finding and today's for two failures. */
void journal_forget_misread(Journal *journal, Rules *rules);
/* A sentence on the lines that could not be read, or NULL. */
const char *journal_damage(const Journal *journal);

/* The search's entries from earlier runs, oldest first. `details_type` may be NULL. */
JournalEntries journal_entries(Journal *journal, const char *search,
                               const StructType *details_type);
void journal_entries_free(JournalEntries *entries);
/* The entry is on the disk when this returns. Only `lasting` entries outlive journal_finish. */
bool journal_record(Journal *journal, const char *search, const char *question,
                    const Verdict *verdict, bool lasting, Error *error);
/* Ends the searches that this run read or added to, so that the next run asks again. */
bool journal_finish(Journal *journal, Error *error);

/* Facts are measurements, such as costs and peaks of memory. They guide the order of work, and
 * never decide a verdict. An unknown fact is 0. */
double journal_fact(const Journal *journal, const char *key);
bool journal_learn(Journal *journal, const char *key, double value, Error *error);

/* Appends a line as the journal spells it, with its checksum. `object` is the JSON text of an
 * object that has members, on one line. */
void journal_add_line(Text *lines, const char *object);
