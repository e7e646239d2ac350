/* Environment variables: which of them matter, and which are safe to write down. `extra` is a
 * list of NAME=VALUE laid over our own environment, or NULL. */
#pragma once

#include "base/strlist.h"
#include "base/text.h"

const char *environment_get(const StrList *extra, const char *name);
/* Our environment with `extra` laid over it. A bare NAME in `extra` unsets that variable. */
StrList environment_merged(const StrList *extra);
/* The variables that results may show, sorted: those of SYCL, CUDA and the loader, and all of
 * `extra`. Any other could hold a secret. */
StrList environment_recorded(const StrList *extra);
/* Those that can change what a compiler or linker makes, sorted. An unknown name in `extra` is
 * taken to be one; device selectors and search paths for programs and libraries are not. */
StrList environment_for_build(const StrList *extra);
/* The recorded ones, as lines for sh. */
void environment_add_exports(Text *script, const StrList *extra);
