/* The files that make up a toolchain, and what the sources in this folder offer one another. */
#pragma once

#include "base/json.h"
#include "base/map.h"
#include "build/toolchain/toolchain.h"

typedef enum { ROLE_COMPILE, ROLE_LINK, ROLE_COUNT } Role;

/* One way in which the build runs a compiler, a linker or an archiver. */
typedef struct {
    Role role;
    StrList words;     /* from the program on, over scratch files */
    StrList launchers; /* the programs before it */
    char *input;       /* the scratch file that it reads */
} Invocation;

typedef VEC(Invocation) Invocations;

/* A file that an invocation runs or reads, or else something that a driver said. */
typedef struct {
    Role role;
    char *driver;
    char *name; /* an absolute path for a file */
    uint64_t identity, contents;
} Tool;

typedef VEC(Tool) Tools;

typedef struct Inventory {
    Tools tools;
    Map listed;
    cJSON *versions;
    bool cached;    /* compiles go through ccache or sccache */
    bool unsettled; /* the same files may give another answer, so it must be asked for again */
    char *seen;     /* a file that is touched whenever the tools are found unchanged */
} Inventory;

static inline bool tool_is_file(const Tool *tool) {
    return *tool->name == '/';
}

/* invocations.c */
/* Fails if a compiler is missing. */
bool invocations_find(const NinjaGraph *graph, const ToolchainQuery *query,
                      Invocations *invocations, Error *error);
void invocations_free(Invocations *invocations);

/* inventory.c */
bool matches_any(const char *globs, const char *text);
/* False if it is there already. */
bool inventory_add(Inventory *inventory, Tool tool);
/* Reads the files, but for those whose identity `known` has. */
void inventory_fingerprint(Inventory *inventory, const Tools *known);
cJSON *tools_to_json(const Tools *tools) NEVER_NULL;
Tools tools_from_json(const cJSON *array);
void tools_add_copy(Tools *tools, const Tool *tool);
void tools_free(Tools *tools);
void inventory_clear(Inventory *inventory);

/* discover.c */
bool inventory_discover(Task *task, const Invocations *invocations, const ToolchainQuery *query,
                        Inventory *inventory, Error *error);

/* trace.c */
/* The programs and libraries that `-###` or nvcc's `--dryrun` names. Returns a digest of their
 * names and of the macros that the driver adds, or 0 if the output shows no job. */
uint64_t trace_files(char *output, const char *search, StrList *files);
bool file_starts_with(const char *path, const char *magic);

/* staleness.c */
typedef struct {
    int64_t proven;   /* outputs up to this time were made by other tools */
    int64_t presumed; /* up to this one they are older than tools that we meet for the first time */
    const char *culprit; /* what moved one of them just now, or NULL */
} Staleness;

typedef struct {
    const Tools *before, *today;
    const char *build;
    int64_t last_seen, now;
} Comparison;

/* Advances `staleness`, and adds to `kept` the earlier tools that are merely not in use today. */
void staleness_update(const Comparison *comparison, Role role, Staleness *staleness, Tools *kept);
