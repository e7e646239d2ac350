/* One line of Markdown that names the tool, the failure, and the kernel or the case. */
#pragma once

#include "classify/finding.h"

/* `compiler` is the tool to name where the finding has none of its own, and may be NULL. */
char *issue_title(const Finding *finding, const char *compiler) NEVER_NULL;
/* A linker name as the source spells it. Any other name stays as it is. */
char *issue_readable_name(const char *name) NEVER_NULL;
