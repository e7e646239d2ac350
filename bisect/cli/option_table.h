/* Every option, once: the parser, the configuration file, --help and the completions read this. */
#pragma once

#include <stdbool.h>

#include "bisect/cli/command_table.h"

/* How a value is spelt, and so the type of its member of Options. */
typedef enum {
    VALUE_FLAG,
    VALUE_TEXT,
    VALUE_WORD,     /* for another program: it may be empty or start with a dash */
    VALUE_OPTIONAL, /* a word that comes after "=" or not at all */
    VALUE_FILE,
    VALUE_FOLDER,
    VALUE_OUTPUT, /* a file, or "-" */
    VALUE_NAMES,  /* with commas between them */
    VALUE_VARIABLE,
    VALUE_COUNT,
    VALUE_DURATION,
    VALUE_SIZE,
    VALUE_PROBABILITY,
    VALUE_STRATEGY,
    VALUE_SHARD,
} ValueKind;

/* The kind of suite that an option names. */
typedef enum { NAMES_NO_SUITE, NAMES_CMAKE, NAMES_BINARIES, NAMES_LIT, NAMES_COMMAND } SuiteNamed;

/* Where an option may be given. */
typedef enum {
    PLACE_ANY,
    PLACE_NOT_IN_CONFIGURATIONS,
    PLACE_COMMAND_LINE,
    PLACE_FILE,
} Place;

typedef struct {
    const char *name;
    size_t member; /* its offset in Options */
    const char *placeholder, *help;
    const char *initial; /* the default, as it would be typed */
    const char *heading; /* in --help, of the group that starts with this option */
    ValueKind kind;
    unsigned commands; /* a bit for each CommandId that it applies to */
    SuiteNamed suite;
    Place place;
    char letter;
    bool repeats;   /* its member is a StrList */
    bool carried;   /* it is repeated in the commands that reports suggest */
    bool tolerated; /* every command accepts it, since scripts pass it to all of them */
} OptionSpec;

/* Ends with an entry that has no name. */
extern const OptionSpec OPTION_TABLE[];

#define option_each(spec) for (const OptionSpec *(spec) = OPTION_TABLE; (spec)->name; (spec)++)

/* NULL if there is none. */
const OptionSpec *option_named(const char *name);
/* The option that is typed as "--name", "--no-name" or "-x", or NULL. */
const OptionSpec *option_typed_as(const char *word);
bool option_has_negation(const OptionSpec *spec);
bool option_applies(const OptionSpec *spec, const CommandSpec *command);
/* The option that `typed` most likely means, or NULL. Those whose place is `elsewhere` are left
 * out. */
const char *option_closest(const char *typed, Place elsewhere);
