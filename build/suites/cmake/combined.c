#include "build/suites/cmake/combined.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/suites/cmake/drive.h"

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
    StrList all = ninja_edge_inputs(model->tree.graph, model->combined.edge);
    StrList libraries = ninja_edge_prerequisites(model->tree.graph, model->combined.edge);
    strlist_add_all(&all, &libraries);
    strlist_free(&libraries);
    return paths_for(model, all, units);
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
            vec_push(&goals, (Goal){edge, model->owners[edge]});
    }
    bool built = drive_goals(task, probing, &goals, NULL);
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

static char *script_for(const NinjaCommand *command, const char *folder) {
    char *quoted = str_shell_word(folder), *link = drive_script(command);
    char *script = str_format("mkdir -p %s\n%s", quoted, link);
    free(link);
    free(quoted);
    return script;
}

static void run_linked(Task *task, const Probing *probing, const char *path, const char *link) {
    CmakeSuite *model = probing->suite->own;
    char *build = str_shell_word(model->tree.folder);
    char *making = str_format("(cd %s\n%s\n) || exit\n", build, link);
    Program program = {NO_UNIT, probing->suite->combined, path, model->combined.folder,
                       .making = making};
    Step step;
    program_run(task, probing, &model->device, &program, &step);
    free(making);
    free(build);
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
    NinjaCommand command =
        ninja_relink_command(model->tree.graph, model->combined.edge, &objects, path);
    char *script = script_for(&command, relink->folder);
    if (!relink->linked && folder_make(relink->folder, error) &&
        (!command.response_file || file_write(command.response_file, command.response, error))) {
        Step step = {STAGE_LINK,
                     NO_UNIT,
                     suite->combined,
                     .script = script,
                     .folder = model->tree.folder,
                     .env = &model->env};
        step_run(task, &probing, &step,
                 (JobSpec){JOB_BUILD, .script = command.text, .timeout = suite->spec.step_timeout},
                 NULL);
        relink->linked = step_passed(&step);
    }
    if (relink->linked && run)
        run_linked(task, &probing, path, script);
    relink->users--;
    combined_tidy(model, relink);
    free(script);
    ninja_command_free(&command);
    free(path);
    strlist_free(&objects);
    return !error->status;
}

Digest combined_fingerprint(Suite *suite, const Bitset *units) {
    const CmakeSuite *model = suite->own;
    StrList inputs = inputs_for(model, units);
    NinjaCommand command =
        ninja_relink_command(model->tree.graph, model->combined.edge, &(StrList){0}, "program");
    Digester digester = {0};
    DIGEST_ADD(&digester, key_text(suite->toolchain.hex), key_text(command.text),
               key_text(command.response));
    vec_each (input, &inputs) {
        char *path = path_join(model->tree.folder, *input);
        DIGEST_ADD(&digester, key_identity(path));
        free(path);
    }
    ninja_command_free(&command);
    strlist_free(&inputs);
    return digester_finish(&digester);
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
