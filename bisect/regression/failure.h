/* One failure at one site, and what a probe's sighting says of it. A site is where to look: a
 * target, a set of categories, or the whole --command. Nothing here does I/O.
 *
 * A sighting is JSON, so that the journal can keep it: {"outcome", "findings", "absent": the site
 * does not exist there, "renamed": it does under another name, "depends": the files behind it,
 * relative to the repository}. */
#pragma once

#include "base/json.h"
#include "base/outcome.h"

typedef enum {
    SAME_BY_SIGNATURE,
    SAME_BY_MATCH, /* findings that --match fits are marked "matched" */
    SAME_ALWAYS,
} Sameness;

typedef struct {
    cJSON *finding; /* as seen at the failing end */
    char *site;
    Sameness sameness;
    StrList wordings;   /* the signatures that count as it: its own, then those it drifted from */
    StrList companions; /* signatures seen beside it, which therefore do not hide it */
} Failure;

/* Equal for findings that one look can speak for. */
char *finding_site(const cJSON *finding) NEVER_NULL;

Failure failure_new(const cJSON *finding, Sameness sameness);
void failure_free(Failure *failure);
/* PASS, FAIL or UNKNOWN. */
Outcome failure_judge(const Failure *failure, const cJSON *sighting);
/* Notes what shows beside it. True if that was news, which may change earlier judgements. */
bool failure_meet_companions(Failure *failure, const cJSON *sighting);
/* The finding of a sighting that could be this failure reworded: the same class in the same source.
 * NULL if there is none. */
const cJSON *failure_kin(const Failure *failure, const cJSON *sighting);
