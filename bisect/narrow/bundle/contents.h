/* What a bundle turned out to hold, which its report describes. */
#pragma once

#include "bisect/narrow/bundle/folder.h"

typedef struct {
    BundleFolder folder;
    bool proven;      /* reproduce.sh showed the failure */
    bool standalone;  /* it needs the tools, and nothing of the suite */
    bool from_source; /* from-source.sh is there, and showed it too */
    /* The failing tool's call as one would type it in the bundle, on the smallest input so far,
     * and that input. NULL if the failure takes more than one tool. */
    char *command, *input;
    char *disassembly; /* of that input, if it is SPIR-V; else NULL */
    char *source_log;  /* what from-source.sh printed, or NULL */
    char *log_changes; /* how that differs from what it prints with the last good toolchain */
} Bundle;
