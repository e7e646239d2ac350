/* Sums up the parts of a run, which are either its shards or its configurations. */
#pragma once

#include "bisect/result/query.h"

/* A result with the parts' worst status, their findings, files and notes, and the union of their
 * exclude lists. `name_of` says what sentences call a part, in a string that is then freed. */
Result *merge_parts(const ResultRefs *parts, char *(*name_of)(const Result *part)) NEVER_NULL;
