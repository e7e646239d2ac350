/* What each command is called, takes and does, for the parser, --help and the completions. */
#pragma once

#include <stddef.h>

#include "base/strlist.h"

typedef enum {
    COMMAND_CATEGORIES,
    COMMAND_EXCLUDE,
    COMMAND_GATE,
    COMMAND_TRIAGE,
    COMMAND_HISTORY,
    COMMAND_COMMITS,
    COMMAND_TOOLCHAINS,
    COMMAND_NARROW,
    COMMAND_CLASSIFY,
    COMMAND_LIST,
    COMMAND_REPORT,
    COMMAND_CLEAN,
    COMMAND_COUNT,
} CommandId;

typedef struct {
    CommandId id;
    bool gates; /* its operand is the exclude file, and it runs the tests unasked */
    const char *name, *synopsis, *summary;
    size_t least_operands, most_operands;
    const char *operand_advice; /* shown when there are too few or too many */
    const char *statuses;       /* its own exit statuses */
    const char *examples;       /* shell lines */
} CommandSpec;

extern const CommandSpec COMMAND_TABLE[COMMAND_COUNT];

/* NULL if there is none, or `name` is NULL. */
const CommandSpec *command_named(const char *name);
StrList command_names(void);
