#include "bisect/nightly/moves.h"

#include "base/str.h"
#include "bisect/result/query.h"

static bool differ(const char *before, const char *after) {
    return before && after && !str_equal(before, after);
}

const char *value_in(const StrList *pairs, const char *variable) {
    size_t length = strcspn(variable, "=");
    vec_each (pair, pairs)
        if (!strncmp(*pair, variable, length) && (*pair)[length] == '=')
            return *pair + length + 1;
    return NULL;
}

/* A path leads to files whose contents are compared instead, and a scheduler hands out other
 * device numbers each night. */
static bool is_a_setting(const char *variable) {
    return !strchr(variable, '/') && !strstr(variable, "_VISIBLE_DEVICES=");
}

/* The names of the pairs that only one list has, or that have another value there. */
static StrList changed_names(const StrList *before, const StrList *after, bool settings_only) {
    const StrList *lists[] = {before, after};
    StrList names = {0};
    for (size_t side = 0; side < 2; side++)
        vec_each (pair, lists[side])
            if ((!settings_only || is_a_setting(*pair)) && !strlist_has(lists[!side], *pair))
                strlist_take(&names, str_slice(*pair, strcspn(*pair, "=")));
    strlist_sort(&names);
    return names;
}

/* An option that only one of the runs has came or went with a commit of the suite. */
static StrList changed_options(const Circumstances *before, const Circumstances *after) {
    StrList names = {0};
    vec_each (option, &after->options)
        if (!strlist_has(&before->options, *option) && value_in(&before->options, *option))
            strlist_take(&names, str_slice(*option, strcspn(*option, "=")));
    return names;
}

/* A device's listing includes the version of its driver, so it counts only when that stayed. */
unsigned moves_between(const Circumstances *before, const Circumstances *after) {
    bool driver = differ(before->driver_id, after->driver_id) ||
                  differ(before->driver_version, after->driver_version);
    StrList variables = changed_names(&before->variables, &after->variables, true);
    StrList options = changed_options(before, after);
    unsigned moves =
        (differ(before->suite_id, after->suite_id) ? MOVED_SUITE : 0) |
        (differ(before->compiler_id, after->compiler_id) ? MOVED_COMPILER : 0) |
        (driver ? MOVED_DRIVER : 0) |
        (!driver && differ(before->shown->device, after->shown->device) ? MOVED_DEVICE : 0) |
        (variables.count ? MOVED_VARIABLES : 0) | (options.count ? MOVED_OPTIONS : 0);
    strlist_free(&options);
    strlist_free(&variables);
    return moves;
}

static char *describe(const char *what, const char *before, const char *after) {
    if (differ(before, after))
        return str_format("The %s changed from %s to %s.", what, before, after);
    if (before && after)
        return str_format("The %s's files changed, though it is still %s.", what, after);
    return str_format("The %s's files changed.", what);
}

static char *describe_suite_move(const Circumstances *before, const Circumstances *after) {
    const char *old = before->shown->commit, *new = after->shown->commit;
    if (differ(old, new))
        return str_format("The suite moved from %.*s to %.*s.", short_id_length(old), old,
                          short_id_length(new), new);
    return str_dup(before->modified || after->modified
                       ? "The suite differs in changes that were not committed."
                       : "The suite's files changed.");
}

static void describe_pairs(const char *kind, const StrList *before, const StrList *after,
                           bool settings_only, StrList *sentences) {
    StrList names = changed_names(before, after, settings_only);
    vec_each (name, &names)
        strlist_take(sentences, str_format("The %s %s changed from %s to %s.", kind, *name,
                                           str_or(value_in(before, *name), "nothing"),
                                           str_or(value_in(after, *name), "nothing")));
    strlist_free(&names);
}

void moves_describe(const Circumstances *before, const Circumstances *after, unsigned moves,
                    StrList *sentences) {
    const PastRun *old = before->shown, *new = after->shown;
    if (moves & MOVED_SUITE)
        strlist_take(sentences, describe_suite_move(before, after));
    if (moves & MOVED_COMPILER)
        strlist_take(sentences, describe("compiler", old->toolchain, new->toolchain));
    if (moves & MOVED_COMPILER && !differ(old->toolchain, new->toolchain))
        describe_pairs("tool", &before->tools, &after->tools, false, sentences);
    if (moves & MOVED_DRIVER)
        strlist_take(sentences, describe("driver", old->driver, new->driver));
    if (moves & MOVED_DEVICE)
        strlist_take(sentences, describe("device", old->device, new->device));
    if (moves & MOVED_VARIABLES)
        describe_pairs("variable", &before->variables, &after->variables, true, sentences);
    StrList options = moves & MOVED_OPTIONS ? changed_options(before, after) : (StrList){0};
    vec_each (name, &options)
        strlist_take(sentences, str_format("The CMake option %s changed.", *name));
    strlist_free(&options);
}
