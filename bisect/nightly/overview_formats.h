/* The reports of `history`, beside its JSON. */
#pragma once

#include "bisect/nightly/overview.h"

char *overview_text(const Overview *overview) NEVER_NULL;
/* One page that needs nothing else. */
char *overview_page(const Overview *overview) NEVER_NULL;
