#include "base/outcome.h"

const char *const OUTCOME_NAMES[] = {"pass", "fail", "unknown", "broken", "cancelled"};
