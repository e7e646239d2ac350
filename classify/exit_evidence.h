/* Evidence that is not in the log: how the process ended. */
#pragma once

#include "classify/classify.h"
#include "classify/evidence.h"

/* Stands in for a rule, and must outlast the evidence. */
typedef struct {
    Rule rule;
    char signature[32];
} ExitRule;

/* What a failed process proves by its signal or exit status alone. */
Evidence exit_evidence(ExitRule *exit_rule, const LogContext *context);
