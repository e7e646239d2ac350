/* The history knows where the old compiler and driver were, and what they held. One is at hand if
 * that place still holds the same. */
#include "bisect/nightly/old_tools.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/nightly/moves.h"
#include "bisect/result/query.h"
#include "build/suites/cmake/cache.h"

static const char PLACEHOLDER[] = "{toolchain}";

/* Replaces `path` where it stands whole, or as a folder of a longer path. */
static char *replace_path(const char *word, const char *path, const char *with) {
    Text out = {0};
    for (const char *at; (at = strstr(word, path)); word = at + strlen(path)) {
        bool whole = strchr("/:; ", at[strlen(path)]) != NULL;
        text_printf(&out, "%.*s%s", (int)(at - word), word, whole ? with : path);
    }
    text_add(&out, word);
    return text_take(&out);
}

static void add_replaced(StrList *words, const StrList *given, const char *path, const char *with,
                         bool only_changed) {
    vec_each (word, given) {
        char *replaced = replace_path(*word, path, with);
        if (!only_changed || !str_equal(replaced, *word))
            strlist_add(words, replaced);
        free(replaced);
    }
}

/* CMake may have found the compilers by itself, so they are named outright. */
static void add_compilers(StrList *arguments, const char *build, const char *path) {
    CmakeCache cache = cache_read(build);
    StrList compilers = {0};
    vec_each (entry, &cache.entries) {
        char *program = str_starts(entry->name, "CMAKE_") && str_ends(entry->name, "_COMPILER")
                            ? path_find_program(entry->value, NULL)
                            : NULL;
        if (program)
            strlist_take(&compilers, str_format("-D%s=%s", entry->name, program));
        free(program);
    }
    add_replaced(arguments, &compilers, path, PLACEHOLDER, true);
    strlist_free(&compilers);
    cache_free(&cache);
}

static void begin_swap(Swap *swap, const SuiteSettings *suite) {
    *swap = (Swap){*suite, .whole = true};
    swap->suite.arguments = swap->suite.env = swap->suite.run_env = (StrList){0};
}

static void put_compiler_placeholder(Swap *swap, const TriageRequest *request, const char *path) {
    const SuiteSettings *suite = request->hunt.suite;
    const Result *result = request->result;
    begin_swap(swap, suite);
    swap->suite.source = result->suite->source;
    swap->suite.build = NULL;
    add_replaced(&swap->suite.arguments, &result->suite->arguments, path, PLACEHOLDER, false);
    add_compilers(&swap->suite.arguments, result->suite->build, path);
    add_replaced(&swap->suite.env, &result->environment->variables, path, PLACEHOLDER, true);
    add_replaced(&swap->suite.env, &suite->env, path, PLACEHOLDER, false);
    add_replaced(&swap->suite.run_env, &suite->run_env, path, PLACEHOLDER, false);
}

static bool is_own_prefix(const char *prefix) {
    return path_is_folder(prefix) && !str_equal(prefix, "/usr") && !str_equal(prefix, "/");
}

/* Compilers that share a prefix, as clang++-15 and clang++-16 do, can only be swapped by name. */
bool swap_compiler(Swap *swap, const TriageRequest *request, const Circumstances *good) {
    char *today = good->compiler ? circumstances_compiler(request->result) : NULL;
    bool at_hand = today && path_is_program(good->compiler) &&
                   str_equal(DIGEST(key_contents(good->compiler)).hex, good->compiler_file_id);
    char *old = at_hand ? compiler_prefix(good->compiler) : NULL;
    char *new = at_hand ? compiler_prefix(today) : NULL,
         *resolved = at_hand ? path_absolute(new) : NULL;
    bool same_name = at_hand && str_equal(good->compiler + strlen(old), today + strlen(new));
    at_hand = at_hand && !(same_name && str_equal(old, resolved));
    if (at_hand) {
        bool whole = same_name && is_own_prefix(old) && is_own_prefix(new);
        put_compiler_placeholder(swap, request, whole ? new : today);
        strlist_add_words(&swap->prefixes, whole ? old : good->compiler, whole ? new : today, NULL);
        swap->whole = whole;
    }
    free(resolved);
    free(new);
    free(old);
    free(today);
    return at_hand;
}

bool swap_any_compiler(Swap *swap, const TriageRequest *request) {
    char *today = circumstances_compiler(request->result);
    char *prefix = today ? compiler_prefix(today) : NULL;
    bool swappable = prefix && is_own_prefix(prefix);
    if (swappable)
        put_compiler_placeholder(swap, request, prefix);
    free(prefix);
    free(today);
    return swappable;
}

/* From /opt/a/etc/vendors and /opt/b/etc/vendors, adds /opt/a and /opt/b. */
static void add_differing_parts(StrList *prefixes, const char *old_path, const char *new_path) {
    char *old = str_dup(old_path), *new = str_dup(new_path), *old_end, *new_end;
    while ((old_end = strrchr(old, '/')) && (new_end = strrchr(new, '/')) &&
           str_equal(old_end, new_end))
        *old_end = *new_end = '\0';
    if (*old == '/' && *new == '/' && path_exists(old) && path_exists(new))
        strlist_add_words(prefixes, old, new, NULL);
    free(old);
    free(new);
}

/* Pairs of an old and a new place, from the variables whose paths differ. */
static StrList moved_places(const StrList *before, const StrList *today) {
    StrList places = {0};
    vec_each (variable, today) {
        StrList old = {0}, new = {0};
        strlist_add_split(&old, str_or(value_in(before, *variable), ""), ":");
        strlist_add_split(&new, str_or(value_in(today, *variable), ""), ":");
        for (size_t i = 0; i < old.count && i < new.count; i++)
            if (!str_equal(old.items[i], new.items[i]))
                add_differing_parts(&places, old.items[i], new.items[i]);
        strlist_free(&old);
        strlist_free(&new);
    }
    return places;
}

static bool gives_old_driver(const TriageRequest *request, const Circumstances *good,
                             char *const *pair) {
    StrList env = {0};
    add_replaced(&env, &request->result->environment->variables, pair[1], pair[0], false);
    char *id = circumstances_driver_id(request->result, &env);
    bool same = str_equal(id, good->driver_id);
    free(id);
    strlist_free(&env);
    return same;
}

bool swap_driver(Swap *swap, const TriageRequest *request, const Circumstances *good) {
    const SuiteSettings *suite = request->hunt.suite;
    const StrList *variables = &request->result->environment->variables;
    StrList places = moved_places(&good->variables, variables);
    size_t at = 0;
    while (at < places.count && !gives_old_driver(request, good, places.items + at))
        at += 2;
    bool at_hand = at < places.count;
    if (at_hand) {
        begin_swap(swap, suite);
        strlist_add_all(&swap->suite.arguments, &suite->arguments);
        strlist_add_all(&swap->suite.env, &suite->env);
        strlist_add_all(&swap->suite.run_env, &suite->run_env);
        add_replaced(&swap->suite.run_env, variables, places.items[at + 1], PLACEHOLDER, true);
        strlist_add_words(&swap->prefixes, places.items[at], places.items[at + 1], NULL);
    }
    strlist_free(&places);
    return at_hand;
}

void swap_free(Swap *swap) {
    strlist_free(&swap->suite.arguments);
    strlist_free(&swap->suite.env);
    strlist_free(&swap->suite.run_env);
    strlist_free(&swap->prefixes);
}
