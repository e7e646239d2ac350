/* CMakeCache.txt: how a build was configured. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

typedef struct {
    const char *name, *type, *value;
} CacheEntry;

typedef struct {
    char *text;
    VEC(CacheEntry) entries;
} CmakeCache;

/* Empty where the folder is no build. */
CmakeCache cache_read(const char *build);
/* NULL when it is absent or empty. */
const char *cache_get(const CmakeCache *cache, const char *name);
/* Refuses a folder that is no CMake build, was moved, or is not ninja's. */
bool cache_check(const CmakeCache *cache, const char *build, Error *error);
/* Adds the -D options that configure another folder in the same way. */
void cache_add_definitions(const CmakeCache *cache, StrList *arguments);
void cache_free(CmakeCache *cache);
