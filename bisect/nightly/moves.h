/* What differs between the circumstances of two runs. */
#pragma once

#include "bisect/nightly/circumstances.h"

/* Sets of these are bits in an unsigned. */
enum {
    MOVED_SUITE = 1,
    MOVED_COMPILER = 2,
    MOVED_DRIVER = 4,
    MOVED_DEVICE = 8,
    MOVED_VARIABLES = 16,
    MOVED_OPTIONS = 32,
};

/* Only what both runs could see counts. */
unsigned moves_between(const Circumstances *before, const Circumstances *after);
/* Adds a sentence for each member of `moves`. */
void moves_describe(const Circumstances *before, const Circumstances *after, unsigned moves,
                    StrList *sentences);
/* The value in a list of NAME=VALUE for the name that `variable` starts with, or NULL. */
const char *value_in(const StrList *pairs, const char *variable);
