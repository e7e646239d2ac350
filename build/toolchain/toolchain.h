/* Which tools a build runs, and whether they are still those that made its objects. ninja rebuilds
 * nothing when a compiler is replaced in place, and nightly compilers are. */
#pragma once

#include "base/digest.h"
#include "build/ninja/graph.h"
#include "build/process/job.h"

typedef struct {
    const char *build;  /* the folder of the graph */
    const char *stamps; /* a folder of ours that belongs to this build, for what was seen last */
    const StrList *env;
    bool trust_build; /* objects that were there before us were made by today's tools */
} ToolchainQuery;

typedef struct {
    Digest digest; /* of compilers, linkers, what they run and load, and the build's variables */
    /* The same for compiles and for links apart, by contents alone, and so equal in every folder.
     */
    uint64_t compilers, linkers;
    /* Outputs that have no record, and are no newer than these, were made by other tools. */
    int64_t compiles_stale_until, links_stale_until;
    StrList versions; /* NAME=the first line of its --version */
    StrList files;
    /* For build jobs: makes a compiler cache tell this compiler from one with the same time stamp.
     * Empty without such a cache. */
    StrList env;
    char *change; /* a sentence, if objects or programs went stale just now */
    struct Inventory *inventory;
} Toolchain;

bool toolchain_inspect(Task *task, const NinjaGraph *graph, const ToolchainQuery *query,
                       Toolchain *toolchain, Error *error);
/* False, as the machine's fault, once a tool has vanished or changed since it was inspected. */
bool toolchain_intact(const Toolchain *toolchain, Error *error);
void toolchain_free(Toolchain *toolchain);

/* The programs and scripts that a script names; none for any other file. `search` is PATH. */
void script_files(const char *script, const char *search, StrList *files);

/* Of what test programs load: the libraries on the loader's paths and beside the toolchain, OpenCL
 * drivers and the GPU driver. `toolchain` may be NULL. */
Digest runtime_digest(const Toolchain *toolchain, const StrList *env);

typedef struct {
    StrList drivers;   /* the libraries of OpenCL drivers */
    StrList kernel;    /* files that hold the version of a GPU's kernel driver, if there is one */
    StrList libraries; /* the rest */
} RuntimeFiles;

/* The files behind runtime_digest. */
RuntimeFiles runtime_files(const Toolchain *toolchain, const StrList *env);
void runtime_files_free(RuntimeFiles *files);
