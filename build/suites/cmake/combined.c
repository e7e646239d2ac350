#include "build/suites/cmake/combined.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/suites/cmake/build.h"
#include "build/suites/cmake/partial_link.h"

enum { MOST_SYMBOLS_SOUGHT = 4 };

/* Keeps what is shared, and what belongs to these units. */
static StrList paths_for(const CmakeSuite *model, StrList all, const Bitset *units) {
    StrList kept = {0};
    vec_each (path, &all) {
        size_t owner = model_owner(model, *path);
        if (owner == NO_UNIT || bitset_has(units, owner))
            strlist_add(&kept, *path);
    }
    strlist_free(&all);
    return kept;
}

static StrList objects_for(const CmakeSuite *model, const Bitset *units) {
    return paths_for(model, ninja_edge_inputs(model->tree.graph, model->combined.edge), units);
}

static StrList inputs_for(const CmakeSuite *model, const Bitset *units) {
    return paths_for(model, partial_link_inputs(model, model->combined.edge), units);
}

static bool build_inputs(Task *task, const Probing *probing, const Bitset *units) {
    CmakeSuite *model = probing->suite->own;
    if (model->linkable && bitset_within(units, model->linkable))
        return true;
    StrList inputs = inputs_for(model, units);
    Goals goals = {0};
    vec_each (input, &inputs) {
        size_t edge = ninja_edge_making(model->tree.graph, *input);
        if (edge != NO_EDGE)
            vec_push(&goals, (Goal){edge, .unit = model->owners[edge]});
    }
    bool built = build_goals(task, probing, &goals);
    if (built && !model->linkable)
        model->linkable = bitset_new(units->size);
    if (built)
        bitset_unite(model->linkable, units);
    vec_free(&goals);
    strlist_free(&inputs);
    return built;
}

/* The search at run time starts with the set that the search of links ended with. */
static Relink *claim_relink(const Suite *suite, const Bitset *units, bool reuse) {
    CmakeSuite *model = suite->own;
    char *ranges = bitset_ranges(units);
    vec_each (relink, &model->relinks)
        if (reuse && (*relink)->linked && str_equal((*relink)->units, ranges)) {
            free(ranges);
            (*relink)->users++;
            return *relink;
        }
    Relink *relink = mem_alloc(1, sizeof *relink);
    *relink = (Relink){str_format("%s/links/%zu", suite->spec.work, model->relink_count++), ranges,
                       .users = 1};
    vec_push(&model->relinks, relink);
    return relink;
}

void combined_tidy(CmakeSuite *model, const Relink *latest) {
    size_t count = 0;
    bool superseded = !latest || latest->linked;
    vec_each (slot, &model->relinks) {
        Relink *relink = *slot;
        if (relink->users || (relink->linked && (relink == latest || !superseded))) {
            model->relinks.items[count++] = relink;
            continue;
        }
        folder_remove(relink->folder, &(Error){0});
        free(relink->folder);
        free(relink->units);
        free(relink);
    }
    model->relinks.count = count;
}

static void run_linked(Task *task, const Probing *probing, const char *path, const char *link) {
    CmakeSuite *model = probing->suite->own;
    char *build = str_shell_word(model->tree.folder), *own_path;
    char *making = str_format("(cd %s\n%s\n) || exit\n", build, link);
    Program program = model_test_program(model, &model->combined, &own_path);
    TestSpec test = model->combined.ctest.spec;
    test.command = (StrList){0};
    test.ctest_script = NULL;
    test.ctest_words = (StrList){0};
    vec_each (word, &model->combined.ctest.spec.command)
        strlist_add(&test.command,
                    str_equal(path_name(*word), path_name(path)) && **word == '/' ? path : *word);
    program.path = path;
    program.making = making;
    program.test = program.test ? &test : NULL;
    Step step;
    program_run(task, probing, &model->device, &program, &step);
    strlist_free(&test.command);
    free(own_path);
    free(making);
    free(build);
}

/* Builds limit their links with a pool where each takes much of the machine's memory. */
static bool link_within_pool(Task *task, const Probing *probing, const char *script) {
    CmakeSuite *model = probing->suite->own;
    const NinjaGraph *graph = model->tree.graph;
    size_t depth = ninja_pool_depth(graph, ninja_edge_pool(graph, model->combined.edge));
    while (depth && (model->running_relinks >= depth || model->building) && !task_cancelled(task))
        task_sleep(task, 0.02);
    Step step = {STAGE_LINK,
                 NO_UNIT,
                 probing->suite->combined,
                 .script = script,
                 .folder = model->tree.folder,
                 .env = &model->tree.env};
    model->running_relinks++;
    step_run(task, probing, &step,
             (JobSpec){JOB_BUILD, .timeout = probing->suite->spec.step_timeout}, NULL);
    model->running_relinks--;
    return step_passed(&step);
}

bool combined_try(Task *task, Suite *suite, const Bitset *units, bool run, const Observer *observer,
                  Error *error) {
    CmakeSuite *model = suite->own;
    Probing probing = {suite, observer, error};
    if (!suite->combined)
        return fail_input(error, "%s has no combined program", suite->spec.source);
    if (!build_inputs(task, &probing, units))
        return !error->status;
    Relink *relink = claim_relink(suite, units, run);
    StrList objects = objects_for(model, units);
    char *path = path_join(relink->folder, path_name(suite->combined));
    char *folder = str_shell_word(relink->folder);
    char *script = partial_link_script(model, model->combined.edge, &objects, path);
    str_set(&script, str_format("mkdir -p %s\n%s", folder, script));
    if (!relink->linked && folder_make(relink->folder, error))
        relink->linked = link_within_pool(task, &probing, script);
    if (relink->linked && run)
        run_linked(task, &probing, path, script);
    relink->users--;
    combined_tidy(model, relink);
    free(script);
    free(folder);
    free(path);
    strlist_free(&objects);
    return !error->status;
}

Digest combined_fingerprint(Suite *suite, const Bitset *units) {
    const CmakeSuite *model = suite->own;
    StrList inputs = inputs_for(model, units);
    uint64_t hash = records_hash_inputs(model->tree.records, model->combined.edge, &inputs);
    strlist_free(&inputs);
    return DIGEST(key_text(suite->toolchain.hex), key_number((long long)hash));
}

static bool names_object(const char *mention, const char *object) {
    return strstr(mention, object) || str_equal(mention, path_name(object));
}

static bool is_file_name(const char *mention) {
    return strchr(mention, '/') || str_ends(mention, ".o") || str_ends(mention, ".obj");
}

/* Device code is a blob inside the object, out of nm's sight, so its bytes are searched. */
Bitset *combined_suspects(Suite *suite, const StrList *mentions) {
    const CmakeSuite *model = suite->own;
    Bitset *named = bitset_new(suite->units.count);
    StrList objects = ninja_edge_inputs(model->tree.graph, model->combined.edge);
    vec_each (object, &objects) {
        size_t owner = model_owner(model, *object);
        vec_each (mention, mentions)
            if (owner != NO_UNIT && names_object(*mention, *object))
                bitset_add(named, owner);
    }
    size_t sought = bitset_count(named) ? MOST_SYMBOLS_SOUGHT : 0;
    vec_each (mention, mentions) {
        if (is_file_name(*mention) || sought++ >= MOST_SYMBOLS_SOUGHT)
            continue;
        vec_each (object, &objects) {
            size_t owner = model_owner(model, *object);
            char *path = path_join(model->tree.folder, *object);
            if (owner != NO_UNIT && !bitset_has(named, owner) && file_mentions(path, *mention))
                bitset_add(named, owner);
            free(path);
        }
    }
    strlist_free(&objects);
    return named;
}
