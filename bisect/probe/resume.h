/* Which verdicts of an unfinished survey still count. The journal's key covers what can be seen to
 * change, but a test may read anything. So each old verdict is weighed against the cost of a run.
 */
#pragma once

#include "bisect/probe/record.h"

/* Fills in the units that need not be tried again, and removes them from `units`. Those of them
 * that failed are added to `left_out`. */
void resume_skip_judged(ProbeRecord *record, const SurveyPlan *plan, Bitset *units,
                        Bitset *left_out);
/* For a run in which no test has passed. An old pass says nothing of today's machine, so if a test
 * has failed, this adds the old passes to `units`: all of them, or only the quickest. */
void resume_choose_canaries(const ProbeRecord *record, bool only_quickest, Bitset *units);
