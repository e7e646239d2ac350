/* The commands of a build step as lists of words, so that they can be changed and run elsewhere. */
#pragma once

#include "base/strlist.h"

typedef VEC(StrList) Commands;

/* Takes apart the script of a step that runs in `folder`. Response files are written out. Compiler
 * caches, dependency files and CMake's own housekeeping are left out, since they change no output.
 * There are none if the script needs a shell for more than running one command after another. */
Commands commands_parse(const char *script, const char *folder);
void commands_free(Commands *commands);

/* Makes the paths among the words absolute, where they lead to something from `folder`. */
void command_make_absolute(StrList *words, const char *folder);
/* The word after the last that equals `option`, or NULL. */
const char *command_value(const StrList *words, const char *option);
/* Whether the word is one of `choices`, which spaces separate. */
bool word_is_among(const char *word, const char *choices);
/* Whether the word starts with one of `prefixes`, which spaces separate. */
bool word_starts_among(const char *word, const char *prefixes);
