/* The pictures of the HTML page. Each adds a section, unless the result has nothing to draw. Colour
 * never carries a meaning alone: there is always a mark or a word too. */
#pragma once

#include "base/text.h"
#include "bisect/result/result.h"

/* Every category's status, by configuration under a matrix. */
void chart_grid(Text *out, const Result *result);
/* The rest draw one configuration. This one shows which categories each probe included. */
void chart_set_search(Text *out, const Result *result);
/* Probes along the range of commits or toolchains. */
void chart_history_search(Text *out, const Result *result);
/* Where the time went. */
void chart_time(Text *out, const Result *result);
