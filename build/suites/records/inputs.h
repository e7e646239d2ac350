/* What one edge reads and writes, as far as the manifest and its command show. */
#pragma once

#include "base/map.h"
#include "build/suites/records/files.h"
#include "build/suites/records/record.h"
#include "build/toolchain/toolchain.h"

/* What all the steps of one build share. */
typedef struct {
    const NinjaGraph *graph;
    const Toolchain *toolchain;
    const StrList *env;
    const char *source, *folder;
    FileTable *files;
    Map tools;          /* by path and by bare name */
    uint64_t variables; /* of those that can change what a step makes */
} BuildContext;

typedef struct {
    uint64_t command; /* the same in every folder where the step would make the same outputs */
    bool runs_tools;  /* as every compile and link does */
    /* Running it has no effect but its outputs, so those of an earlier run can stand in for it. */
    bool replayable;
    KnownFiles outputs, declared;
    KnownFiles named;   /* the other files that its command names */
    KnownFiles folders; /* those that it searches for headers */
} StepFiles;

StepFiles step_files_of(BuildContext *build, size_t edge);
/* What `record->inputs` would be now, given the lists of files in the record. */
uint64_t step_files_hash(BuildContext *build, const StepFiles *step, const StepRecord *record);
/* Whether a compile reads files that its record cannot name, so that the record never holds. */
bool step_files_incomplete(BuildContext *build, const StepFiles *step, const StepRecord *record);
/* Ties the record to this source folder if the object may read files by a path into that folder. */
void step_files_tie(const BuildContext *build, const StepFiles *step, StepRecord *record);
void step_files_free(StepFiles *step);
