/* The conventions by which a CMake suite lays out its categories. */
#pragma once

#include "build/suites/suite.h"

extern const Layout SYCL_CTS_LAYOUT;

/* Fills what `given` leaves open from the preset that fits the tree. */
Layout layout_for(const char *source, const Layout *given);
/* The category that a folder is, or NULL; `folder` is relative to the source. Points into it. */
const char *layout_category_of(const Layout *layout, const char *folder);
/* Every category that the tree's folders hold, whichever a configuration switches on. Sorted. */
StrList layout_folder_categories(const char *source, const Layout *given);
