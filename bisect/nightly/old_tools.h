/* Turns the user's suite into one that a hunt can run with another compiler or driver. */
#pragma once

#include "bisect/nightly/inquiry.h"

typedef struct {
    SuiteSettings suite; /* with {toolchain} in place of today's; it borrows all but three lists */
    StrList prefixes;    /* the old one, if it is at hand, and today's */
    bool whole;          /* all of the tool is swapped, so a failure with the old one clears it */
} Swap;

/* Each returns false, with nothing to free, if the last good run's tool is no longer installed. */
bool swap_compiler(Swap *swap, const TriageRequest *request, const Circumstances *good);
bool swap_driver(Swap *swap, const TriageRequest *request, const Circumstances *good);
/* For compilers that a hunt builds itself. False if today's has no prefix of its own. */
bool swap_any_compiler(Swap *swap, const TriageRequest *request);
void swap_free(Swap *swap);
