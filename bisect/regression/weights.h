/* Tells the search which commits are likelier guilty, and which are cheaper to probe. A wrong hint
 * costs probes, never the answer. */
#pragma once

#include "bisect/git/changes.h"
#include "bisect/regression/hunt.h"

/* Called once, as the failure joins the search. Weighs by --path, and by the culprit at another
 * site. */
void weights_start(Hunt *hunt, const TrackedFailure *tracked);
/* Adds the files behind the observation, which may be NULL, to those of the failure. */
void weights_add_files(TrackedFailure *tracked, const Observation *observation);
/* Favours the commits that share clues with a failure or touch its files, once few enough are left
 * to read them all. */
void weights_update(Hunt *hunt);
/* Adds why the culprit was suspected, if it was. */
void weights_explain(const TrackedFailure *tracked, size_t culprit, StrList *sentences);
/* Toolchains that are built already cost next to nothing. */
void weights_price_toolchains(Hunt *hunt);
/* The files of the searched repository that the failure is known to depend on. */
PathSet weights_files(const Hunt *hunt, const TrackedFailure *tracked);
