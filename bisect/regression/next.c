#include "bisect/regression/next.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/cli/invocation.h"
#include "bisect/regression/answer.h"
#include "bisect/result/result.h"

/* Takes both over. */
static void offer(Trace *trace, char *why, char *command) {
    bool known = false;
    json_each (step, json_get(trace->result, "next"))
        known |= str_equal(json_text(step, "command"), command);
    if (!known)
        result_add_next(trace->result, why, command);
    free(why);
    free(command);
}

static char *range_text(const git_oid *from, const git_oid *to) {
    return str_format("%s..%s", commit_name(from).text, commit_name(to).text);
}

void next_inside_submodule(Trace *trace, const git_oid *bump, const Change *change,
                           cJSON *finding) {
    char *range = range_text(&change->from, &change->to);
    char *inside = str_format("%s:%s", commit_name(bump).text, change->path);
    answer_say(finding, "notes",
               str_format("It moves the submodule %s from %s to %s.", change->path,
                          commit_short_name(&change->from).text,
                          commit_short_name(&change->to).text));
    if (!trace->subject->outer)
        offer(trace, str_format("Search inside the submodule %s", change->path),
              options_command_line(trace->options, "commits", range, "--inside", inside, NULL));
    free(inside);
    free(range);
}

void next_inside_merge(Trace *trace, size_t culprit) {
    const Subject *subject = trace->subject;
    git_commit *merge = repo_commit(subject->repo, &subject->range->ids[culprit], &(Error){0});
    if (subject->range->first_parent && merge && git_commit_parentcount(merge) > 1) {
        char *range = range_text(git_commit_parent_id(merge, 0), git_commit_id(merge));
        offer(trace, str_dup("Search inside the merge"),
              options_command_line(trace->options, "commits", range,
                                   subject->outer ? "--inside" : NULL, trace->options->inside,
                                   NULL));
        free(range);
    }
    git_commit_free(merge);
}

void next_find_fix(Trace *trace, const git_oid *from, const git_oid *to) {
    char *range = range_text(from, to);
    offer(trace, str_dup("Find the fix that the bad end lacks"),
          options_command_line(trace->options, "commits", range, "--find-fix",
                               trace->subject->outer ? "--inside" : NULL, trace->options->inside,
                               NULL));
    free(range);
}

/* The command as it was typed, with a flag added, an option dropped or {toolchain} filled in. */
static char *retyped(const Options *options, const char *added, const char *dropped,
                     const char *prefix) {
    StrList words = {0};
    char *joined = str_format("%s=", dropped ? dropped : "");
    for (size_t at = 0; at < options->typed.count; at++) {
        const char *word = options->typed.items[at];
        if (dropped && (str_equal(word, dropped) || str_starts(word, joined)))
            at += str_equal(word, dropped);
        else
            strlist_take(&words, prefix ? str_replace(word, "{toolchain}", prefix) : str_dup(word));
        if (added && str_equal(word, options->command)) {
            strlist_add(&words, added);
            added = NULL;
        }
    }
    char *command = strlist_command(&words);
    free(joined);
    strlist_free(&words);
    return command;
}

void next_any_failure(Trace *trace) {
    offer(trace,
          str_dup("Some candidates fail in another way; if that is the same breakage, count it"),
          retyped(trace->options, "--any-failure", NULL, NULL));
}

void next_in_suite(Trace *trace) {
    offer(trace, str_dup("Search the suite's history, with the new toolchain"),
          retyped(trace->options, NULL, "--crossed", trace->subject->prefixes.items[1]));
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

static char *commit_of_toolchain(Task *task, const Trace *trace, const char *prefix) {
    const char *programs[] = {"",         "bin/clang++", "bin/clang", "bin/icpx",
                              "bin/acpp", "bin/c++",     "bin/cc"};
    SuiteSpec spec = suite_spec_copy(trace->lanes.spec);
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
            /* Its own folder may be named after anything. */
            str_set(&version, str_replace(version, prefix, ""));
            commit = commit_in(version);
            free(version);
        }
        strlist_free(&words);
    }
    suite_spec_free(&spec);
    return commit;
}

bool next_between_toolchains(Task *task, Trace *trace, size_t old, size_t new) {
    const Options *options = trace->options;
    char *from = commit_of_toolchain(task, trace, trace->subject->prefixes.items[old]);
    char *to = from ? commit_of_toolchain(task, trace, trace->subject->prefixes.items[new]) : NULL;
    bool named = to && !str_equal(from, to), has_repo = options->repo && !options->crossed;
    if (named) {
        char *range = str_format("%s..%s", from, to);
        offer(
            trace,
            str_format("Search the compiler's commits; fill in %sthe RECIPE that installs one into "
                       "$CTSBISECT_PREFIX",
                       has_repo ? "" : "its REPOSITORY, and "),
            options_command_line(options, "commits", range, "--repo",
                                 has_repo ? options->repo : "REPOSITORY", "--toolchain-build",
                                 "RECIPE", NULL));
        free(range);
    }
    free(from);
    free(to);
    return named;
}

void next_in_compiler(Task *task, Trace *trace) {
    const StrList *prefixes = &trace->subject->prefixes;
    if (!next_between_toolchains(task, trace, 0, 1))
        offer(trace, str_dup("Search the toolchains; put those that you have between these two"),
              options_command_line(trace->options, "toolchains", prefixes->items[0],
                                   prefixes->items[1], NULL));
}
