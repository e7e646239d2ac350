/* Toolchains that were built from commits, kept by commit and recipe under a size cap. */
#pragma once

#include <stdint.h>

#include "base/digest.h"
#include "base/error.h"

typedef struct {
    char *folder;
    Digest recipe;
    uint64_t cap;
    StrList held; /* the entries in use, once for each user; never evicted */
    StrList building;
} ToolchainCache;

typedef enum {
    TOOLCHAIN_ABSENT,
    TOOLCHAIN_BUILDING,
    TOOLCHAIN_INSTALLED,
    TOOLCHAIN_UNBUILDABLE
} ToolchainStatus;

/* `entry` is the name of one commit's place in the cache. */
char *toolchain_cache_entry(const ToolchainCache *cache, const char *commit) NEVER_NULL;
char *toolchain_cache_prefix(const ToolchainCache *cache, const char *entry) NEVER_NULL;
/* One whose files have changed since it was installed is absent. */
ToolchainStatus toolchain_cache_status(const ToolchainCache *cache, const char *entry);
/* Whether the entry's build began in a checkout that held nothing of another commit's. */
bool toolchain_cache_is_clean(const ToolchainCache *cache, const char *entry);
/* The commits that this recipe has built, or failed to. */
StrList toolchain_cache_commits(const ToolchainCache *cache);

/* Holding an entry also makes it the most recently used. */
void toolchain_cache_hold(ToolchainCache *cache, const char *entry);
void toolchain_cache_release(ToolchainCache *cache, const char *entry);
/* Leaves an empty prefix. Even when it fails, toolchain_cache_finish must follow. */
bool toolchain_cache_begin(ToolchainCache *cache, const char *entry, Error *error);
/* Marks the entry, unless it is left absent, and trims the cache. */
bool toolchain_cache_finish(ToolchainCache *cache, const char *entry, ToolchainStatus status,
                            bool clean, Error *error);
/* Evicts the least recently used down to the cap, and removes what killed builds left. */
bool toolchain_cache_trim(const ToolchainCache *cache, Error *error);
void toolchain_cache_free(ToolchainCache *cache);

/* Changes when a file of the installation does; `exact` also sees through kept time stamps, but
 * does not survive a copy. */
Digest installation_digest(const char *prefix, bool exact);
