/* The text of a bundle's ISSUE.md. */
#pragma once

#include "bisect/narrow/bundle/contents.h"

char *issue_text(const Bundle *bundle) NEVER_NULL;
