/* Turns a commit or a prefix into a suite that is ready to be probed. */
#include "bisect/regression/workspaces.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/regression/edited_files.h"
#include "bisect/regression/toolchain_build.h"
#include "bisect/regression/toolchain_fetch.h"
#include "bisect/regression/workspace_paths.h"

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

static void list_carried(Workspaces *workspaces) {
    strlist_add_all(&workspaces->carried, &workspaces->command.names);
    strlist_add_all(&workspaces->carried, &workspaces->recipe.names);
    strlist_sort(&workspaces->carried);
    char *joined = strlist_join(&workspaces->carried, ", ");
    if (workspaces->carried.count)
        strlist_take(&workspaces->notes,
                     str_format("Copied from your working tree into every checkout: %s.", joined));
    free(joined);
}

/* CMake writes this file once, when it first configures a folder. */
static int64_t first_configured(const char *build) {
    int64_t first = INT64_MAX;
    char *folder = build ? path_join(build, "CMakeFiles") : NULL;
    StrList versions = folder ? folder_list(folder) : (StrList){0};
    vec_each (version, &versions) {
        char *path = str_format("%s/%s/CMakeSystem.cmake", folder, *version);
        if (file_time(path) && file_time(path) < first)
            first = file_time(path);
        free(path);
    }
    strlist_free(&versions);
    free(folder);
    return first;
}

bool workspaces_open(Workspaces *workspaces, Run *run, const Candidates *candidates,
                     const SuiteSpec *spec) {
    const RegressionSettings *settings = candidates->settings;
    *workspaces = (Workspaces){run, candidates, spec, workspaces_folder(run, candidates, spec),
                               .first_configured = first_configured(spec->build)};
    const char *recipe =
        settings->toolchain_fetch ? settings->toolchain_fetch : settings->toolchain_build;
    if (!check_placeholder(candidates, spec, run->error) ||
        !script_read(&workspaces->command, candidates, spec->command, run->error) ||
        !script_read(&workspaces->recipe, candidates, recipe, run->error))
        return false;
    workspaces->cache =
        (ToolchainCache){path_join(run->state, "toolchains"), recipe_digest(workspaces),
                         .cap = settings->toolchain_cache};
    list_carried(workspaces);
    return true;
}

void workspaces_free(Workspaces *workspaces) {
    free(workspaces->folder);
    script_free(&workspaces->command);
    script_free(&workspaces->recipe);
    toolchain_cache_free(&workspaces->cache);
    strlist_free(&workspaces->carried);
    map_free(&workspaces->only_point, free);
    strlist_free(&workspaces->uncloned);
    strlist_free(&workspaces->notes);
}

void workspaces_keep_toolchain(Workspaces *workspaces, const Point *point) {
    char *entry = toolchain_cache_entry(&workspaces->cache,
                                        point->prefix ? toolchain_fetch_id(point->prefix).hex
                                                      : commit_name(&point->commit).text);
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

void workspaces_name_users_files(const Workspaces *workspaces, size_t slot, Finding *finding) {
    const Repo *repo = workspaces->candidates->repo;
    if (!repo)
        return;
    char *checkout = checkout_path(workspaces, (Workspace){.slot = slot, .is_failing_end = true});
    char **texts[] = {&finding->location, &finding->message, &finding->excerpt};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (*texts[i])
            str_set(texts[i], str_replace(*texts[i], checkout, repo->top));
    free(checkout);
}

static char *point_id(const Point *point) {
    return str_format("%s %s %s", commit_name(&point->commit).text,
                      commit_name(&point->reverted).text, str_or(point->prefix, ""));
}

/* Whether the folder has held only this point since it was clean. That is forgotten until
 * keep_as_clean says so again. */
static bool take_clean_mark(Workspaces *workspaces, const char *folder, const Point *point) {
    char *held = map_put(&workspaces->only_point, folder, NULL), *id = point_id(point);
    bool same = str_equal(held, id);
    free(held);
    free(id);
    return same;
}

static void keep_as_clean(Workspaces *workspaces, const char *folder, const Point *point) {
    free(map_put(&workspaces->only_point, folder, point_id(point)));
}

bool workspaces_check_out(Workspaces *workspaces, Workspace workspace, const Point *point,
                          Setup *setup) {
    setup->checkout = checkout_path(workspaces, workspace);
    bool is_clean = take_clean_mark(workspaces, setup->checkout, point);
    bool done = workspace_write_files(workspaces, point, workspace.clean && !is_clean, setup);
    setup->has_leftovers &= !is_clean;
    if (done && !setup->has_leftovers)
        keep_as_clean(workspaces, setup->checkout, point);
    return done;
}

static SuiteSpec spec_for(const Workspaces *workspaces, Workspace workspace, const Setup *setup,
                          const char *prefix) {
    const char *checkout = setup->checkout;
    SuiteSpec spec = suite_spec_copy(workspaces->spec);
    str_set(&spec.build, NULL);
    spec.as_found = false;
    str_set(&spec.work, workspace_path(workspaces, workspace, spec.kind->name));
    if (checkout && (spec.command || candidates_moves_suite(workspaces->candidates)))
        workspace_move_spec(workspaces, setup, &spec);
    if (checkout && workspace.is_failing_end && candidates_moves_suite(workspaces->candidates))
        spec.edited = edited_files(workspaces->candidates, checkout);
    if (checkout)
        unset_git_variables(&spec.env);
    if (prefix)
        suite_spec_set_toolchain(&spec, prefix);
    if (prefix && spec.command)
        strlist_take(&spec.env, str_format(PREFIX_VARIABLE "=%s", prefix));
    return spec;
}

/* The categories that are enough to configure. There are none unless every sought finding is a
 * compile, since a compile's command seldom depends on the other categories. */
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

static void open_in_folder(Task *task, Run *run, SuiteSpec *spec, const FindingRefs *focus,
                           Setup *setup) {
    setup->suite = open_focused(task, run, spec, focus);
    setup->has_leftovers |= setup->suite != NULL;
    if (!setup->suite)
        setup->suite = probe_open(task, run, spec, &setup->verdict);
}

static void open_suite(Task *task, Workspaces *workspaces, Workspace workspace, const Point *point,
                       const char *prefix, Setup *setup) {
    Run *run = workspaces->run;
    SuiteSpec spec = spec_for(workspaces, workspace, setup, prefix);
    bool is_clean = take_clean_mark(workspaces, spec.work, point);
    if (!path_is_folder(spec.source)) {
        setup->verdict.outcome = OUTCOME_PASS;
        setup->note = str_dup("the suite does not exist there");
    } else if (workspace.clean && !is_clean && !folder_remove(spec.work, run->error)) {
        setup->verdict.outcome = OUTCOME_BROKEN;
    } else {
        setup->has_leftovers |= spec.kind->builds && !is_clean && path_exists(spec.work);
        open_in_folder(task, run, &spec, workspace.clean || is_clean ? NULL : workspace.sought,
                       setup);
        if (setup->suite && !setup->has_leftovers)
            keep_as_clean(workspaces, spec.work, point);
    }
    suite_spec_free(&spec);
}

static bool is_installed(const Workspaces *workspaces, const Point *point, bool clean) {
    char *entry = toolchain_cache_entry(&workspaces->cache, commit_name(&point->commit).text);
    bool installed = toolchain_cache_status(&workspaces->cache, entry) == TOOLCHAIN_INSTALLED &&
                     (!clean || toolchain_cache_is_clean(&workspaces->cache, entry));
    free(entry);
    return installed;
}

static Setup set_up(Task *task, Workspaces *workspaces, Workspace workspace, const Point *point) {
    const RegressionSettings *settings = workspaces->candidates->settings;
    Setup setup = {.commit = point->commit};
    bool needs_files =
        workspaces->candidates->repo &&
        (!settings->toolchain_build || workspaces->spec->command ||
         !git_oid_is_zero(&point->reverted) || !is_installed(workspaces, point, workspace.clean));
    if (needs_files && !workspaces_check_out(workspaces, workspace, point, &setup))
        return setup;
    char *prefix = NULL;
    if (settings->toolchain_fetch)
        prefix = toolchain_fetch(task, workspaces, point->prefix, &setup);
    else if (!settings->toolchain_build)
        prefix = str_dup(point->prefix);
    else if (recipe_install(task, workspaces, &setup.commit, workspace.clean, &setup))
        prefix = toolchain_cache_prefix(&workspaces->cache, setup.entry);
    if (setup.verdict.outcome == OUTCOME_PASS)
        open_suite(task, workspaces, workspace, point, prefix, &setup);
    free(prefix);
    return setup;
}

/* Leftovers often break a configure or a compiler's build, and would go on doing so for every later
 * probe. So such a failure is tried again at once without them. */
Setup workspaces_set_up(Task *task, Workspaces *workspaces, Workspace workspace,
                        const Point *point) {
    Setup setup = set_up(task, workspaces, workspace, point);
    bool failed_to_build = setup.verdict.outcome == OUTCOME_FAIL ||
                           (setup.verdict.outcome == OUTCOME_UNKNOWN && setup.entry);
    if (!failed_to_build || !setup.has_leftovers)
        return setup;
    setup_free(workspaces, &setup);
    workspace.clean = true;
    return set_up(task, workspaces, workspace, point);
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
