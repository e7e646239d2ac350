/* What a result says of its suite, its categories and the machine. */
#pragma once

#include "bisect/probe/probe.h"

/* Its suite, configuration and notes, and an entry in `categories` for each unit, in their order.
 */
void describe_suite(Result *result, const Run *run, const SuiteSettings *settings,
                    const Suite *suite);
/* The tools' versions, the variables that are safe to record, and, where tests run, the devices.
 * Also how many steps were reused so far. */
void describe_environment(Task *task, Result *result, const Suite *suite, bool ran);
/* Its `shard`, by which shards of different inputs are told apart. */
void describe_shard(Result *result, const Run *run, const SuiteSettings *settings,
                    const Suite *suite);
/* Drops the entries of all other categories. */
void describe_only(Result *result, const Bitset *own);
/* The result for a suite that probe_open could not open; NULL for bad input. */
Result *describe_unopened(Run *run, const Verdict *verdict);
