/* Tells a diagnostic that a commit has reworded from another diagnostic. */
#pragma once

#include "classify/finding.h"

/* Whether two findings with different signatures are one diagnostic in other words: one static
 * assertion with a new text, say, or a compiler's message about the same names on the same line.
 * They must have the same class, file and test case. Another condition, another name or another
 * kind of complaint is another failure, and so is anything that cannot be compared. */
bool finding_is_reworded(const Finding *left, const Finding *right);
