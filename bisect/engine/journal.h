/* What probes showed, as append-only JSON Lines, so that a killed run loses only those in flight.
 * A verdict belongs to a search, whose key must change with anything that could change it. */
#pragma once

#include "base/json.h"
#include "base/text.h"

typedef struct Journal Journal;

enum { JOURNAL_FORMAT = 1 };

/* `fresh` forgets the verdicts, and keeps the facts. Refuses a newer format. */
Journal *journal_open(const char *path, bool fresh, Error *error);
void journal_close(Journal *journal);
/* A sentence on the lines that could not be read, or NULL. */
const char *journal_damage(const Journal *journal);

/* The search's entries from earlier runs, oldest first, each {"question", "verdict"}; or NULL. */
const cJSON *journal_entries(Journal *journal, const char *search);
/* On the disk when it returns. Only `lasting` entries outlive journal_finish. */
bool journal_record(Journal *journal, const char *search, const char *question,
                    const cJSON *verdict, bool lasting, Error *error);
/* Ends the searches that this run read or added to, so that the next run asks again. */
bool journal_finish(Journal *journal, Error *error);

/* Facts guide the order of work and never a verdict: costs, peaks of memory. NULL if unknown. */
const cJSON *journal_fact(const Journal *journal, const char *key);
/* Takes `value` over. */
bool journal_learn(Journal *journal, const char *key, cJSON *value, Error *error);

/* Appends a non-empty object as the journal spells it, with its checksum. */
void journal_add_line(Text *lines, const cJSON *entry);
