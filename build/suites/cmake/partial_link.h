/* A program's link over a part of its objects, written outside the build. */
#pragma once

#include "build/suites/cmake/model.h"

/* What must be built for any such link: all the objects and libraries, but not the result of a
 * device link, which is done anew for each part. */
StrList partial_link_inputs(const CmakeSuite *model, size_t link);
/* The sh commands that link `output` from these of the link's explicit inputs. */
char *partial_link_script(const CmakeSuite *model, size_t link, const StrList *objects,
                          const char *output) NEVER_NULL;
