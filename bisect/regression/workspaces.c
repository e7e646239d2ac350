/* Turns a commit or a prefix into a suite that is ready to be probed. */
#include "bisect/regression/workspaces.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/regression/toolchain_build.h"

static bool any_mentions(const StrList *words, const char *text) {
    vec_each (word, words)
        if (strstr(*word, text))
            return true;
    return false;
}

static bool has_placeholder(const SuiteSpec *spec) {
    const char *mark = "{toolchain}";
    return (spec->command && strstr(spec->command, mark)) || any_mentions(&spec->arguments, mark) ||
           any_mentions(&spec->env, mark) || any_mentions(&spec->run_env, mark) ||
           any_mentions(&spec->test_arguments, mark);
}

static bool reads_prefix_variable(const char *command) {
    StrList words = {0};
    strlist_add_shell_words(&words, command);
    bool reads = any_mentions(&words, PREFIX_VARIABLE);
    vec_each (word, &words)
        reads = reads || (strchr(*word, '/') && !str_starts(*word, "/dev/") &&
                          file_mentions(*word, PREFIX_VARIABLE));
    strlist_free(&words);
    return reads;
}

static bool check_placeholder(const Candidates *candidates, const SuiteSpec *spec, Error *error) {
    if (!candidates->prefixes.count && !candidates->settings->toolchain_build)
        return !has_placeholder(spec) ||
               fail_input(error, "nothing stands for {toolchain} here; add --toolchain-build or "
                                 "--crossed, or write the prefix out");
    return has_placeholder(spec) || (spec->command && reads_prefix_variable(spec->command)) ||
           fail_input(error, "every probe would use the same compiler; write {toolchain} for its "
                             "prefix in a CMake argument, the --command or an --env value, as in "
                             "-DCMAKE_CXX_COMPILER={toolchain}/bin/clang++");
}

/* Commands share workspaces, as they would share the user's checkout under `git bisect`. */
static char *workspaces_folder(const Run *run, const Candidates *candidates,
                               const SuiteSpec *spec) {
    const char *root = candidates->repo ? candidates_root(candidates)->top : spec->source;
    const char *kind = candidates->settings->toolchain_build ? "compiler" : spec->kind->name;
    return str_format("%s/lanes/%.10s", run->state, DIGEST(key_text(root), key_text(kind)).hex);
}

static void note_carried(Workspaces *workspaces) {
    StrList names = {0};
    strlist_add_all(&names, &workspaces->command.names);
    strlist_add_all(&names, &workspaces->recipe.names);
    strlist_sort(&names);
    char *joined = strlist_join(&names, ", ");
    if (names.count)
        strlist_take(&workspaces->notes,
                     str_format("Untracked, and copied into every checkout: %s.", joined));
    free(joined);
    strlist_free(&names);
}

bool workspaces_open(Workspaces *workspaces, Run *run, const Candidates *candidates,
                     const SuiteSpec *spec) {
    *workspaces =
        (Workspaces){run, candidates, spec, .folder = workspaces_folder(run, candidates, spec)};
    const char *recipe = candidates->settings->toolchain_build;
    if (!check_placeholder(candidates, spec, run->error) ||
        !script_read(&workspaces->command, candidates, spec->command, run->error) ||
        !script_read(&workspaces->recipe, candidates, recipe, run->error))
        return false;
    workspaces->cache =
        (ToolchainCache){path_join(run->state, "toolchains"), recipe_digest(workspaces),
                         .cap = candidates->settings->toolchain_cache};
    note_carried(workspaces);
    if (spec->as_found && candidates_moves_suite(candidates))
        strlist_add(&workspaces->notes,
                    "Every commit got all the cached options of the build. Where a default may "
                    "have changed, give -S and your CMake arguments instead.");
    return true;
}

void workspaces_free(Workspaces *workspaces) {
    free(workspaces->folder);
    script_free(&workspaces->command);
    script_free(&workspaces->recipe);
    toolchain_cache_free(&workspaces->cache);
    strlist_free(&workspaces->notes);
}

void workspaces_keep_toolchain(Workspaces *workspaces, const Point *point) {
    char *entry = toolchain_cache_entry(&workspaces->cache, commit_name(&point->commit).text);
    toolchain_cache_hold(&workspaces->cache, entry);
    free(entry);
}

static char *workspace_path(const Workspaces *workspaces, Workspace workspace, const char *part) {
    return workspace.is_failing_end
               ? str_format("%s/end/%s", workspaces->folder, part)
               : str_format("%s/%zu/%s", workspaces->folder, workspace.slot, part);
}

/* A compiler is built in the slot's checkout even for the failing end: only its prefix must last.
 */
static char *checkout_path(const Workspaces *workspaces, Workspace workspace) {
    workspace.is_failing_end &= candidates_moves_suite(workspaces->candidates);
    return workspace_path(workspaces, workspace, "checkout");
}

bool workspaces_return_to(Workspaces *workspaces, Workspace workspace, const Point *point) {
    Setup setup = {.checkout = checkout_path(workspaces, workspace)};
    bool checked_out = workspace_check_out(workspaces, point, &(git_oid){0}, &setup);
    setup_free(workspaces, &setup);
    return checked_out;
}

/* Moves each path in the user's repository that the commit has too. The rest, such as a compiler or
 * a filter that is not tracked, stay the user's. */
static char *point_at_checkout(const char *argument, const char *top, const char *checkout) {
    Text out = {0};
    for (const char *at; (at = strstr(argument, top));) {
        const char *rest = at + strlen(top);
        char *whole = str_format("%s%s", checkout, rest);
        char *first = str_format("%s%.*s", checkout, (int)strcspn(rest, " ;:,\"'"), rest);
        bool moves = strchr("/ ;:,\"'", *rest) && (path_exists(whole) || path_exists(first));
        text_printf(&out, "%.*s%s", (int)(at - argument), argument, moves ? checkout : top);
        argument = rest;
        free(first);
        free(whole);
    }
    text_add(&out, argument);
    return text_take(&out);
}

static void move_to_checkout(SuiteSpec *spec, const Candidates *candidates, const char *checkout) {
    const char *top = candidates_root(candidates)->top;
    if (spec->command) {
        str_set(&spec->source, str_dup(checkout));
        return;
    }
    str_set(&spec->source, path_join(checkout, path_below(spec->source, top)));
    path_normalise(spec->source);
    vec_each (argument, &spec->arguments)
        str_set(argument, point_at_checkout(*argument, top, checkout));
}

static SuiteSpec spec_for(const Workspaces *workspaces, Workspace workspace, const char *checkout,
                          const char *prefix) {
    SuiteSpec spec = suite_spec_copy(workspaces->spec);
    str_set(&spec.build, NULL);
    spec.as_found = false;
    str_set(&spec.work, workspace_path(workspaces, workspace, spec.kind->name));
    if (checkout && (spec.command || candidates_moves_suite(workspaces->candidates)))
        move_to_checkout(&spec, workspaces->candidates, checkout);
    if (checkout)
        unset_git_variables(&spec.env);
    if (prefix)
        suite_spec_set_toolchain(&spec, prefix);
    if (prefix && spec.command)
        strlist_take(&spec.env, str_format(PREFIX_VARIABLE "=%s", prefix));
    return spec;
}

/* The categories that are enough to configure. There are none unless every sought finding is a
 * compile, since only a compile's command does not depend on the other categories. */
static StrList focus_of(const FindingRefs *sought) {
    StrList focus = {0};
    vec_each_pointer (finding, sought) {
        if (!finding->categories.count || finding->stage != STAGE_COMPILE || finding->together) {
            strlist_free(&focus);
            break;
        }
        strlist_add(&focus, finding->categories.items[0]);
    }
    return focus;
}

static bool has_targets(Suite *suite, const FindingRefs *sought) {
    bool all = true;
    vec_each_pointer (finding, sought) {
        StrList files = suite->spec.kind->dependencies(suite, str_or(finding->target, ""));
        all = all && files.count;
        strlist_free(&files);
    }
    return all;
}

/* What is missing from a part of the suite may be elsewhere in it, so then the whole is opened. */
static Suite *open_focused(Task *task, Run *run, SuiteSpec *spec, const FindingRefs *sought) {
    spec->focus = spec->kind->builds && sought ? focus_of(sought) : (StrList){0};
    Verdict verdict = {0};
    Suite *suite = spec->focus.count ? probe_open(task, run, spec, &verdict) : NULL;
    verdict_free(&verdict);
    strlist_free(&spec->focus);
    if (suite && has_targets(suite, sought))
        return suite;
    suite_free(suite);
    return NULL;
}

static void open_suite(Task *task, Workspaces *workspaces, Workspace workspace, const char *prefix,
                       Setup *setup) {
    SuiteSpec spec = spec_for(workspaces, workspace, setup->checkout, prefix);
    if (!path_is_folder(spec.source)) {
        setup->verdict.outcome = OUTCOME_PASS;
        setup->note = str_dup("the suite does not exist there");
    } else if (!(setup->suite = open_focused(task, workspaces->run, &spec, workspace.sought))) {
        setup->suite = probe_open(task, workspaces->run, &spec, &setup->verdict);
    }
    suite_spec_free(&spec);
}

static bool is_installed(const Workspaces *workspaces, const Point *point) {
    char *entry = toolchain_cache_entry(&workspaces->cache, commit_name(&point->commit).text);
    bool installed = toolchain_cache_status(&workspaces->cache, entry) == TOOLCHAIN_INSTALLED;
    free(entry);
    return installed;
}

Setup workspaces_set_up(Task *task, Workspaces *workspaces, Workspace workspace,
                        const Point *point) {
    Setup setup = {.commit = point->commit};
    bool builds_compiler = workspaces->candidates->settings->toolchain_build;
    git_oid commit = point->commit;
    bool needs_files = workspaces->candidates->repo &&
                       (!builds_compiler || workspaces->spec->command ||
                        !git_oid_is_zero(&point->reverted) || !is_installed(workspaces, point));
    if (needs_files) {
        setup.checkout = checkout_path(workspaces, workspace);
        if (!workspace_check_out(workspaces, point, &commit, &setup))
            return setup;
    }
    if (!builds_compiler) {
        open_suite(task, workspaces, workspace, point->prefix, &setup);
    } else if (recipe_install(task, workspaces, &commit, &setup)) {
        char *prefix = toolchain_cache_prefix(&workspaces->cache, setup.entry);
        open_suite(task, workspaces, workspace, prefix, &setup);
        free(prefix);
    }
    return setup;
}

void setup_free(Workspaces *workspaces, Setup *setup) {
    if (setup->entry)
        toolchain_cache_release(&workspaces->cache, setup->entry);
    suite_free(setup->suite);
    verdict_free(&setup->verdict);
    strlist_free(&setup->conflicts);
    free(setup->note);
    free(setup->checkout);
    free(setup->entry);
    *setup = (Setup){0};
}
