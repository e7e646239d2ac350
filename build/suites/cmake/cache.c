#include "build/suites/cmake/cache.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

/* NAME:TYPE=VALUE. A name with a colon is in double quotes, and a value that ends in a space is in
 * single ones. */
static bool read_entry(char *line, CacheEntry *entry) {
    if (*line == '#' || str_starts(line, "//"))
        return false;
    bool quoted = *line == '"';
    line += quoted;
    entry->name = strsep(&line, quoted ? "\"" : ":");
    if (line && quoted)
        line += *line == ':';
    entry->type = strsep(&line, "=");
    if (!line)
        return false;
    size_t length = strlen(line);
    if (length >= 2 && *line == '\'' && line[length - 1] == '\'')
        line++ [length - 1] = '\0';
    entry->value = line;
    return true;
}

CmakeCache cache_read(const char *build) {
    char *path = path_join(build, "CMakeCache.txt");
    CmakeCache cache = {.text = file_contents(path, MEGABYTES(64))};
    free(path);
    CacheEntry entry;
    char *cursor = cache.text;
    for (char *line; (line = str_next_line(&cursor));)
        if (read_entry(line, &entry))
            vec_push(&cache.entries, entry);
    return cache;
}

const char *cache_get(const CmakeCache *cache, const char *name) {
    vec_each (entry, &cache->entries)
        if (str_equal(entry->name, name))
            return *entry->value ? entry->value : NULL;
    return NULL;
}

bool cache_check(const CmakeCache *cache, const char *build, Error *error) {
    const char *generator = cache_get(cache, "CMAKE_GENERATOR");
    const char *source = cache_get(cache, "CMAKE_HOME_DIRECTORY");
    const char *made_in = cache_get(cache, "CMAKE_CACHEFILE_DIR");
    if (!generator || !source || !made_in)
        return fail_input(error, "%s is not a configured CMake build; name the source with -S",
                          build);
    if (!str_equal(generator, "Ninja"))
        return fail_input(error,
                          "%s was configured for %s, not for plain ninja; use -S %s without "
                          "-B, or configure a new folder with -G Ninja",
                          build, generator, source);
    char *real = path_absolute(made_in);
    bool moved = !str_equal(real, build);
    free(real);
    if (moved)
        return fail_input(error,
                          "%s was configured as %s, and CMake builds cannot be moved; put it "
                          "back, or use -S without -B",
                          build, made_in);
    return path_is_folder(source) ||
           fail_input(error,
                      "the source of %s, %s, is gone; to only run its programs, use "
                      "--binaries",
                      build, source);
}

void cache_add_definitions(const CmakeCache *cache, StrList *arguments) {
    const char *build = cache_get(cache, "CMAKE_CACHEFILE_DIR");
    vec_each (entry, &cache->entries) {
        bool derived = str_equal(entry->type, "INTERNAL") || str_equal(entry->type, "STATIC");
        /* Another build must not write into this one. */
        bool inside = build && path_below(entry->value, build) &&
                      (str_equal(entry->type, "PATH") || path_is_folder(entry->value));
        if (derived || inside || str_ends(entry->value, "-NOTFOUND"))
            continue;
        bool typed = !str_equal(entry->type, "UNINITIALIZED");
        strlist_take(arguments, str_format("-D%s%s%s=%s", entry->name, typed ? ":" : "",
                                           typed ? entry->type : "", entry->value));
    }
}

void cache_free(CmakeCache *cache) {
    free(cache->text);
    vec_free(&cache->entries);
}
