/* Turns a commit or a prefix into a suite that is ready to be probed. */
#include "bisect/regression/workspaces.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/git/checkout.h"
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

static bool check_placeholder(const Subject *subject, const SuiteSpec *spec, Error *error) {
    if (!subject->prefixes.count && !subject->options->toolchain_build)
        return !has_placeholder(spec) ||
               fail_input(error, "nothing stands for {toolchain} here; add --toolchain-build or "
                                 "--crossed, or write the prefix out");
    return has_placeholder(spec) || (spec->command && reads_prefix_variable(spec->command)) ||
           fail_input(error, "every probe would use the same compiler; write {toolchain} for its "
                             "prefix in a CMake argument, the --command or an --env value, as in "
                             "-DCMAKE_CXX_COMPILER={toolchain}/bin/clang++");
}

/* Commands share lanes, as they would share the user's checkout under `git bisect`. */
static char *lanes_folder(const Run *run, const Subject *subject, const SuiteSpec *spec) {
    const char *root = subject->repo ? subject_root(subject)->top : spec->source;
    Digester digester = digester_new();
    digester_add(&digester, root);
    digester_add(&digester, subject->options->toolchain_build ? "compiler" : spec->kind->name);
    return str_format("%s/lanes/%.10s", run->state, digester_finish(&digester).hex);
}

static void note_carried(Lanes *lanes) {
    StrList names = {0};
    strlist_add_all(&names, &lanes->command.names);
    strlist_add_all(&names, &lanes->recipe.names);
    strlist_sort(&names);
    char *joined = strlist_join(&names, ", ");
    if (names.count)
        strlist_take(&lanes->notes,
                     str_format("Untracked, and copied into every checkout: %s.", joined));
    free(joined);
    strlist_free(&names);
}

bool lanes_open(Lanes *lanes, Run *run, const Subject *subject, const SuiteSpec *spec) {
    *lanes = (Lanes){run, subject, spec, .folder = lanes_folder(run, subject, spec)};
    const char *recipe = run->options->toolchain_build;
    if (!check_placeholder(subject, spec, run->error) ||
        !script_read(&lanes->command, subject, spec->command, run->error) ||
        !script_read(&lanes->recipe, subject, recipe, run->error))
        return false;
    lanes->cache = (ToolchainCache){path_join(run->state, "toolchains"), recipe_digest(lanes),
                                    .cap = run->options->toolchain_cache};
    note_carried(lanes);
    if (spec->as_found && subject_moves_suite(subject))
        strlist_add(&lanes->notes,
                    "Every commit got all the cached options of the build. Where a default may "
                    "have changed, give -S and your CMake arguments instead.");
    return true;
}

void lanes_free(Lanes *lanes) {
    free(lanes->folder);
    script_free(&lanes->command);
    script_free(&lanes->recipe);
    toolchain_cache_free(&lanes->cache);
    strlist_free(&lanes->notes);
}

size_t lanes_builders(const Lanes *lanes) {
    const Options *options = lanes->run->options;
    return options->slurm && options->workers ? options->workers : 1;
}

void lanes_keep_toolchain(Lanes *lanes, const Point *point) {
    char *entry = toolchain_cache_entry(&lanes->cache, commit_name(&point->commit).text);
    toolchain_cache_hold(&lanes->cache, entry);
    free(entry);
}

static char *lane_path(const Lanes *lanes, Lane lane, const char *part) {
    return lane.home ? str_format("%s/end/%s", lanes->folder, part)
                     : str_format("%s/%zu/%s", lanes->folder, lane.slot, part);
}

/* A compiler is built in the slot's checkout even for the failing end: only its prefix must last.
 */
static char *checkout_path(const Lanes *lanes, Lane lane) {
    lane.home &= subject_moves_suite(lanes->subject);
    return lane_path(lanes, lane, "checkout");
}

static bool switch_to(const Checkout *checkout, const Point *point, git_oid *commit, Setup *setup,
                      CheckoutGaps *gaps, Error *error) {
    *commit = point->commit;
    if (git_oid_is_zero(&point->reverted))
        return checkout_switch(checkout, commit, gaps, error);
    return checkout_make_revert(checkout, &point->reverted, &point->commit, commit,
                                &setup->conflicts, error) &&
           (setup->conflicts.count || checkout_switch(checkout, commit, gaps, error));
}

static void hear_of_gaps(Lanes *lanes, Setup *setup, const CheckoutGaps *gaps) {
    vec_each (path, &gaps->empty) {
        char *note = str_format("The submodule %s is not cloned, so it was empty in every probe; "
                                "`git submodule update --init --recursive` clones it.",
                                *path);
        strlist_add_once(&lanes->notes, note);
        free(note);
    }
    if (setup->conflicts.count) {
        char *paths = strlist_join(&setup->conflicts, ", ");
        setup->note = str_format("the revert conflicts with later changes in %s", paths);
        free(paths);
    } else {
        setup->note = str_dup(gaps->lacking);
    }
}

/* `commit` becomes what was checked out, which for a revert is a new commit. */
static bool check_out(Lanes *lanes, const Point *point, git_oid *commit, Setup *setup) {
    const Subject *subject = lanes->subject;
    Error *error = lanes->run->error;
    /* Carried files have no times that would tell a build of their change. */
    char *purpose = str_format("%s %s", lanes->cache.recipe.hex, lanes->command.files.hex);
    char *inner = subject->outer ? path_join(setup->checkout, subject->inner_path) : NULL;
    Checkout outer = {subject->outer, setup->checkout, purpose, subject->inner_path},
             own = {subject->repo, inner ? inner : setup->checkout, purpose, NULL};
    CheckoutGaps gaps = {0};
    bool done = (!inner || checkout_switch(&outer, &subject->outer_commit, &gaps, error)) &&
                switch_to(&own, point, commit, setup, &gaps, error) &&
                script_carry(&lanes->command, setup->checkout, error) &&
                script_carry(&lanes->recipe, setup->checkout, error);
    hear_of_gaps(lanes, setup, &gaps);
    checkout_gaps_free(&gaps);
    free(inner);
    free(purpose);
    if (!done || setup->note)
        setup->verdict.outcome = done ? OUTCOME_UNKNOWN : OUTCOME_BROKEN;
    return done && !setup->note;
}

bool lanes_mark_busy(const Lanes *lanes, const Setup *setup, bool busy) {
    if (!setup->checkout)
        return true;
    const Subject *subject = lanes->subject;
    Error *error = lanes->run->error;
    char *inner = subject->outer ? path_join(setup->checkout, subject->inner_path) : NULL;
    bool marked = checkout_mark_busy(setup->checkout, busy, error) &&
                  (!inner || checkout_mark_busy(inner, busy, error));
    free(inner);
    return marked;
}

bool lanes_park(Lanes *lanes, Lane lane, const Point *point) {
    Setup setup = {.checkout = checkout_path(lanes, lane)};
    bool parked = check_out(lanes, point, &(git_oid){0}, &setup);
    setup_free(lanes, &setup);
    return parked;
}

/* Each path in the user's repository that the commit has too. The rest, such as a compiler or a
 * filter that is not tracked, stay the user's. */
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

static void move_to_checkout(SuiteSpec *spec, const Subject *subject, const char *checkout) {
    const char *top = subject_root(subject)->top;
    if (spec->command) {
        str_set(&spec->source, str_dup(checkout));
        return;
    }
    str_set(&spec->source, path_join(checkout, path_below(spec->source, top)));
    path_normalise(spec->source);
    vec_each (argument, &spec->arguments)
        str_set(argument, point_at_checkout(*argument, top, checkout));
}

static SuiteSpec spec_for(const Lanes *lanes, Lane lane, const char *checkout, const char *prefix) {
    SuiteSpec spec = suite_spec_copy(lanes->spec);
    str_set(&spec.build, NULL);
    spec.as_found = false;
    str_set(&spec.work, lane_path(lanes, lane, spec.kind->name));
    if (checkout && (spec.command || subject_moves_suite(lanes->subject)))
        move_to_checkout(&spec, lanes->subject, checkout);
    if (checkout)
        unset_git_variables(&spec.env);
    if (prefix)
        suite_spec_set_toolchain(&spec, prefix);
    if (prefix && spec.command)
        strlist_take(&spec.env, str_format(PREFIX_VARIABLE "=%s", prefix));
    return spec;
}

/* None unless all that is sought are compiles, whose commands owe nothing to other categories. */
static StrList focus_of(const cJSON *sought) {
    StrList focus = {0};
    json_each (finding, sought) {
        const cJSON *category = json_first(json_get(finding, "categories"));
        if (!category || !str_equal(json_text(finding, "stage"), "compile") ||
            json_flag(finding, "together")) {
            strlist_free(&focus);
            break;
        }
        strlist_add(&focus, category->valuestring);
    }
    return focus;
}

static bool has_targets(Suite *suite, const cJSON *sought) {
    bool all = true;
    json_each (finding, sought) {
        StrList files = suite->spec.kind->dependencies(suite, json_text_or(finding, "target", ""));
        all = all && files.count;
        strlist_free(&files);
    }
    return all;
}

/* What is missing from a part of the suite may be elsewhere in it, so then the whole is opened. */
static Suite *open_focused(Task *task, Run *run, SuiteSpec *spec, const cJSON *sought) {
    spec->focus = focus_of(spec->kind->builds ? sought : NULL);
    Verdict verdict = {0};
    Suite *suite = spec->focus.count ? probe_open(task, run, spec, &verdict) : NULL;
    verdict_free(&verdict);
    strlist_free(&spec->focus);
    if (suite && has_targets(suite, sought))
        return suite;
    suite_free(suite);
    return NULL;
}

static void open_suite(Task *task, Lanes *lanes, Lane lane, const char *prefix, Setup *setup) {
    SuiteSpec spec = spec_for(lanes, lane, setup->checkout, prefix);
    if (!path_is_folder(spec.source)) {
        setup->verdict.outcome = OUTCOME_PASS;
        setup->note = str_dup("the suite does not exist there");
    } else if (!(setup->suite = open_focused(task, lanes->run, &spec, lane.sought))) {
        setup->suite = probe_open(task, lanes->run, &spec, &setup->verdict);
    }
    suite_spec_free(&spec);
}

static bool is_installed(const Lanes *lanes, const Point *point) {
    char *entry = toolchain_cache_entry(&lanes->cache, commit_name(&point->commit).text);
    bool installed = toolchain_cache_status(&lanes->cache, entry) == TOOLCHAIN_INSTALLED;
    free(entry);
    return installed;
}

Setup lanes_set_up(Task *task, Lanes *lanes, Lane lane, const Point *point) {
    Setup setup = {.commit = point->commit};
    bool builds_compiler = lanes->run->options->toolchain_build;
    git_oid commit = point->commit;
    bool needs_files =
        lanes->subject->repo && (!builds_compiler || lanes->spec->command ||
                                 !git_oid_is_zero(&point->reverted) || !is_installed(lanes, point));
    if (needs_files) {
        setup.checkout = checkout_path(lanes, lane);
        if (!check_out(lanes, point, &commit, &setup))
            return setup;
    }
    if (!builds_compiler) {
        open_suite(task, lanes, lane, point->prefix, &setup);
    } else if (recipe_install(task, lanes, &commit, &setup)) {
        char *prefix = toolchain_cache_prefix(&lanes->cache, setup.entry);
        open_suite(task, lanes, lane, prefix, &setup);
        free(prefix);
    }
    return setup;
}

void setup_free(Lanes *lanes, Setup *setup) {
    if (setup->entry)
        toolchain_cache_release(&lanes->cache, setup->entry);
    suite_free(setup->suite);
    verdict_free(&setup->verdict);
    strlist_free(&setup->conflicts);
    free(setup->note);
    free(setup->checkout);
    free(setup->entry);
    *setup = (Setup){0};
}
