/* A step waits for the objects, libraries and precompiled headers that its commands name. Anything
 * else that the build generates is taken as it is, like a source. */
#include "bisect/narrow/build_steps.h"

#include "base/path.h"
#include "base/str.h"
#include "build/suites/cmake/single_steps.h"

typedef struct {
    const Suite *suite;
    BuildSteps steps;
    Map seen; /* from an output to the depth of the steps that wait for it */
} Walk;

static bool is_compiled_code(const char *path) {
    return strstr(path_name(path), ".so.") ||
           word_is_among(str_or(strrchr(path_name(path), '.'), ""), ".o .obj .a .so .bc .pch .gch");
}

static size_t add_step(Walk *walk, const char *output, char *script);

/* Returns the depth that a step has at least, if one of its words is this. */
static size_t follow(Walk *walk, const char *word) {
    const char *name = str_or(path_below(word, single_step_folder(walk->suite)), word);
    if (*name == '-' || !is_compiled_code(name) || !single_step_exists(walk->suite, name))
        return 0;
    const size_t *known = map_get(&walk->seen, name);
    return known ? *known : add_step(walk, name, single_step_script(walk->suite, name));
}

/* Takes ownership of the script. Returns the depth of the steps that wait for this one. */
static size_t add_step(Walk *walk, const char *output, char *script) {
    size_t *next_depth = mem_alloc(1, sizeof *next_depth);
    map_put(&walk->seen, output, next_depth);
    Commands commands = commands_parse(script, single_step_folder(walk->suite));
    free(script);
    size_t depth = 0;
    vec_each (command, &commands)
        vec_each_pointer (word, command) {
            size_t least = follow(walk, word);
            depth = least > depth ? least : depth;
        }
    if (commands.count) {
        vec_push(&walk->steps, (BuildStep){str_dup(output), commands,
                                           single_step_source(walk->suite, output), depth});
        *next_depth = depth + 1;
    }
    return *next_depth;
}

static int compare_steps(const void *left, const void *right) {
    const BuildStep *first = left, *second = right;
    return first->depth != second->depth ? first->depth < second->depth ? -1 : 1
                                         : strcmp(first->output, second->output);
}

static char *script_of_target(const Narrowing *narrowing) {
    const Suite *suite = narrowing->session->suite;
    if (narrowing->finding->stage == STAGE_COMPILE)
        return single_step_script(suite, narrowing->target);
    StrList objects = single_step_with_shared(suite, narrowing->target, &narrowing->linked);
    char *output = path_join(single_step_folder(suite), narrowing->target);
    char *script = single_step_link_script(suite, narrowing->target, &objects, output);
    free(output);
    strlist_free(&objects);
    return script;
}

BuildSteps build_steps_for(const Narrowing *narrowing) {
    Walk walk = {.suite = narrowing->session->suite};
    if (add_step(&walk, narrowing->target, script_of_target(narrowing)) && walk.steps.items)
        qsort(walk.steps.items, walk.steps.count, sizeof *walk.steps.items, compare_steps);
    map_free(&walk.seen, free);
    return walk.steps;
}

bool build_steps_make(const BuildSteps *steps, const char *build, const char *path) {
    const char *name = path_below(path, build);
    vec_each (step, steps)
        if (str_equal(step->output, name) || str_equal(step->output, path))
            return true;
    return false;
}

const char *build_step_soname(const BuildStep *step) {
    vec_each (command, &step->commands)
        vec_each_pointer (word, command)
            if (str_starts(word, "-Wl,-soname,"))
                return strrchr(word, ',') + 1;
    return NULL;
}

void build_steps_free(BuildSteps *steps) {
    vec_each (step, steps) {
        free(step->output);
        commands_free(&step->commands);
        free(step->source);
    }
    vec_free(steps);
}
