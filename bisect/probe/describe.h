/* What a result says of its suite, its categories and the machine. */
#pragma once

#include "bisect/probe/probe.h"

/* Its suite, configuration and notes, and an entry in `categories` for each unit, in their order.
 */
void describe_suite(cJSON *result, const Run *run, const Suite *suite);
/* The tools' versions, the variables that are safe to record, and, where tests run, the devices. */
void describe_environment(Task *task, cJSON *result, const Suite *suite, bool ran);
/* Its `shard`, by which shards of different inputs are told apart. */
void describe_shard(cJSON *result, const Run *run, const Suite *suite);
/* Drops the entries of all other categories. */
void describe_only(cJSON *result, const Bitset *own);
