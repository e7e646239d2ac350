/* Tells the search which commits are likelier guilty, and which are cheaper to probe. A wrong hint
 * costs probes, never the answer. */
#pragma once

#include "bisect/git/changes.h"
#include "bisect/regression/hunt.h"

/* Once, as the lead joins the search: --path, and the culprit at another site. */
void weights_start(Trace *trace, const Lead *lead);
/* Takes in the files that a sighting depends on. */
void weights_learn(Lead *lead, const cJSON *sighting);
/* Favours the commits that touch the lead's files, once few enough are left to compare them all. */
void weights_update(Trace *trace, Lead *lead, const HistoryAnswer *answer);
/* Toolchains that are built already cost next to nothing. */
void weights_price_toolchains(Trace *trace);
/* The files of the searched repository that the lead is known to depend on. */
PathSet weights_files(const Trace *trace, const Lead *lead);
