/* One record for each step of a build says when its result still holds: its command, its variables
 * and tools, and the contents of all that it read. Times and paths prove nothing.
 *
 * ninja goes by time stamps, and the records correct it in both directions. An output that is stale
 * although it looks new is removed before ninja starts. A step that ninja asks for although nothing
 * has changed is answered from its record, or from that of another build folder. */
#pragma once

#include "build/ninja/reports.h"
#include "build/suites/suite.h"
#include "build/toolchain/toolchain.h"

typedef struct Records Records;

/* All of it but `own` must outlast the records. */
typedef struct {
    const NinjaGraph *graph;
    const Toolchain *toolchain;
    const Ninja *ninja;
    const char *source;
    const char *own; /* a folder that belongs to this build */
    StepStore store;
    bool distrust; /* outputs that have no record were made with other variables */
} RecordsSpec;

Records *records_open(const RecordsSpec *spec, Error *error);
void records_close(Records *records);

typedef enum {
    STANDING_FAILED,     /* when it was last tried */
    STANDING_MISSING,    /* or stale, and then removed */
    STANDING_UNRECORDED, /* ninja made it without us, and it stands on ninja's word */
    STANDING_CURRENT,
} Standing;

/* Judges these edges, and removes the outputs that are stale. An output that has no record gets one
 * if ninja finds it up to date. Returns an array by edge, which the caller frees. */
Standing *records_review(Task *task, Records *records, const Bitset *edges,
                         Error *error) NEVER_NULL;
/* Gives a record to each of these edges. ninja must have found them up to date. */
bool records_adopt(Task *task, Records *records, const Bitset *edges, Error *error);
/* Offers the objects that are current to other builds, and removes nothing. */
bool records_share(Task *task, Records *records, Error *error);

/* Leaves the outputs and the depfile as running the edge would, if a record allows that. */
bool records_replay(Records *records, size_t edge);
/* These two go around a run of the edge. The outputs of one that did not pass are removed. */
bool records_begin(Records *records, size_t edge, Error *error);
bool records_end(Records *records, size_t edge, bool passed, double seconds, Error *error);
/* Whether the edge's last run should have listed its headers and did not, as when one of them is
 * missing or the compiler crashes. */
bool records_lack_headers(const Records *records, size_t edge);
/* Removes the depfile of an edge whose headers ninja has put into its own log. */
void records_tidy(const Records *records, size_t edge);

/* The number of compiles and links that were found current or replayed, and have not run since. */
size_t records_reused(const Records *records);
/* What the edge took when it last passed, or 0. */
double records_seconds(const Records *records, size_t edge);
/* Every file that no edge makes and that this one depends on, however indirectly, with the headers
 * that its compiles were last seen to read. Absolute and sorted. */
StrList records_dependencies(Records *records, size_t edge);
/* Of the edge's command, and of the contents of these inputs and of the files that it names. */
uint64_t records_hash_inputs(Records *records, size_t edge, const StrList *inputs);
/* Changes when a file outside the source and the build folder, which a step has read, changes. A
 * new build folder knows no such files, and so starts at a number that no earlier one had. */
uint64_t records_generation(const Records *records);
