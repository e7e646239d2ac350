#include "bisect/regression/next.h"

#include <stdarg.h>

#include "base/path.h"
#include "base/str.h"

#include "bisect/regression/answer.h"
#include "bisect/regression/toolchain_fetch.h"

/* Another command on the same suite, with the words up to a NULL. */
static char *command_line(const Hunt *hunt, const char *command, ...) {
    StrList words = {0};
    va_list more;
    va_start(more, command);
    for (const char *word; (word = va_arg(more, const char *));)
        strlist_add(&words, word);
    va_end(more);
    char *text = hunt->request->command_line(hunt->request->context, command, &words);
    strlist_free(&words);
    return text;
}

/* Frees both strings. */
static void offer(Hunt *hunt, char *why, char *command) {
    bool known = false;
    vec_each_pointer (step, &hunt->result->next)
        known |= str_equal(step->command, command);
    if (!known)
        result_add_next(hunt->result, why, command);
    free(why);
    free(command);
}

static char *range_text(const git_oid *from, const git_oid *to) {
    return str_format("%s..%s", commit_name(from).text, commit_name(to).text);
}

void next_inside_submodule(Hunt *hunt, const git_oid *bump, const Change *change,
                           Finding *finding) {
    char *range = range_text(&change->from, &change->to);
    char *inside = str_format("%s:%s", commit_name(bump).text, change->path);
    answer_say(&finding->notes, str_format("It moves the submodule %s from %s to %s.", change->path,
                                           commit_short_name(&change->from).text,
                                           commit_short_name(&change->to).text));
    if (!hunt->candidates->outer)
        offer(hunt, str_format("Search inside the submodule %s", change->path),
              command_line(hunt, "commits", range, "--inside", inside, NULL));
    free(inside);
    free(range);
}

void next_inside_merge(Hunt *hunt, size_t culprit) {
    const Candidates *candidates = hunt->candidates;
    git_commit *merge =
        repo_commit(candidates->repo, &candidates->range->ids[culprit], &(Error){0});
    if (candidates->range->first_parent && merge && git_commit_parentcount(merge) > 1) {
        char *range = range_text(git_commit_parent_id(merge, 0), git_commit_id(merge));
        offer(hunt, str_dup("Search inside the merge"),
              command_line(hunt, "commits", range, candidates->outer ? "--inside" : NULL,
                           hunt->settings->inside, NULL));
        free(range);
    }
    git_commit_free(merge);
}

void next_find_fix(Hunt *hunt, const git_oid *from, const git_oid *to) {
    char *range = range_text(from, to);
    offer(hunt, str_dup("Find the fix that the bad end lacks"),
          command_line(hunt, "commits", range, "--find-fix",
                       hunt->candidates->outer ? "--inside" : NULL, hunt->settings->inside, NULL));
    free(range);
}

/* The command as it was typed, with a flag added, an option dropped or {toolchain} filled in. */
static char *retyped(const RunSettings *settings, const char *added, const char *dropped,
                     const char *prefix) {
    StrList words = {0};
    char *joined = str_format("%s=", dropped ? dropped : "");
    for (size_t at = 0; at < settings->typed.count; at++) {
        const char *word = settings->typed.items[at];
        if (dropped && (str_equal(word, dropped) || str_starts(word, joined)))
            at += str_equal(word, dropped);
        else
            strlist_take(&words, prefix ? str_replace(word, "{toolchain}", prefix) : str_dup(word));
        if (added && str_equal(word, settings->command)) {
            strlist_add(&words, added);
            added = NULL;
        }
    }
    char *command = strlist_command(&words);
    free(joined);
    strlist_free(&words);
    return command;
}

void next_any_failure(Hunt *hunt) {
    offer(hunt,
          str_dup("Some candidates fail in another way; if that is the same breakage, count it"),
          retyped(hunt->run->settings, "--any-failure", NULL, NULL));
}

void next_in_suite(Hunt *hunt) {
    offer(hunt, str_dup("Search the suite's history, with the new toolchain"),
          retyped(hunt->run->settings, NULL, "--crossed", hunt->candidates->prefixes.items[1]));
}

/* LLVM prints its full id after the address of its repository. */
static char *commit_in(const char *version) {
    for (const char *at = version; *at; at++) {
        size_t digits = strspn(at, "0123456789abcdef");
        if (digits == ID_LENGTH)
            return str_slice(at, digits);
        at += digits ? digits - 1 : 0;
    }
    return NULL;
}

static char *commit_at_prefix(Task *task, const Hunt *hunt, const char *prefix) {
    const char *programs[] = {"",         "bin/clang++", "bin/clang", "bin/icpx",
                              "bin/acpp", "bin/c++",     "bin/cc"};
    SuiteSpec spec = suite_spec_copy(hunt->workspaces.spec);
    suite_spec_set_toolchain(&spec, prefix);
    char *commit = NULL;
    for (size_t i = 0; i < COUNT_OF(programs) && !commit; i++) {
        StrList words = {0};
        strlist_take(&words, i ? path_join(prefix, programs[i]) : str_dup(prefix));
        strlist_add(&words, "--version");
        if (path_is_program(words.items[0])) {
            JobResult ended;
            char *version = job_output(
                task, &(JobSpec){JOB_QUERY, &words, .env = &spec.env, .timeout = 60}, &ended);
            /* The toolchain's path is left out, since a folder's name may look like a commit id. */
            str_set(&version, str_replace(version, prefix, ""));
            commit = commit_in(version);
            free(version);
        }
        strlist_free(&words);
    }
    suite_spec_free(&spec);
    return commit;
}

static char *commit_of_toolchain(Task *task, Hunt *hunt, const char *name) {
    if (!hunt->settings->toolchain_fetch)
        return commit_at_prefix(task, hunt, name);
    Setup setup = {0};
    char *prefix = toolchain_fetch(task, &hunt->workspaces, name, &setup);
    char *commit = prefix ? commit_at_prefix(task, hunt, prefix) : NULL;
    free(prefix);
    setup_free(&hunt->workspaces, &setup);
    return commit;
}

bool next_between_toolchains(Task *task, Hunt *hunt, size_t old, size_t new) {
    const RegressionSettings *settings = hunt->settings;
    char *from = commit_of_toolchain(task, hunt, hunt->candidates->prefixes.items[old]);
    char *to = from ? commit_of_toolchain(task, hunt, hunt->candidates->prefixes.items[new]) : NULL;
    bool named = to && !str_equal(from, to), has_repo = settings->repo && !settings->crossed;
    if (named) {
        char *range = str_format("%s..%s", from, to);
        if (!settings->crossed)
            free(map_put(&hunt->compiler_ranges, hunt->candidates->operands->items[new],
                         str_dup(range)));
        offer(
            hunt,
            str_format("Search the compiler's commits; fill in %sthe RECIPE that installs one into "
                       "$CTSBISECT_PREFIX",
                       has_repo ? "" : "its REPOSITORY, and "),
            command_line(hunt, "commits", range, "--repo", has_repo ? settings->repo : "REPOSITORY",
                         "--toolchain-build", "RECIPE", NULL));
        free(range);
    }
    free(from);
    free(to);
    return named;
}

void next_in_compiler(Task *task, Hunt *hunt) {
    const StrList *prefixes = &hunt->candidates->prefixes;
    if (!next_between_toolchains(task, hunt, 0, 1))
        offer(hunt, str_dup("Search the toolchains; put those that you have between these two"),
              command_line(hunt, "toolchains", prefixes->items[0], prefixes->items[1], NULL));
}
