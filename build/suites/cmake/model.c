/* Finds the folders of a layout. A target belongs to a category by its folder and not by
 * its name, since one category may have dozens of programs. */
#include "build/suites/cmake/model.h"

#include <fnmatch.h>

#include "base/path.h"
#include "base/str.h"
#include "build/suites/cmake/layout.h"

static bool is_test_program(const Target *target, const Layout *layout) {
    return target->kind == TARGET_PROGRAM && fnmatch(layout->programs, target->name, 0) == 0 &&
           !str_equal(target->name, layout->combined);
}

static char *absolute_folder(const CmakeSuite *model, const Target *target) {
    char *folder = path_join(model->tree.folder, target->folder);
    path_normalise(folder);
    return folder;
}

/* The caller frees it. NULL unless the target is a test program in a folder of the layout. */
static char *category_of(const CmakeSuite *model, const Target *target, char **sources) {
    if (!is_test_program(target, &model->layout))
        return NULL;
    const char *top = cache_get(&model->tree.cache, "CMAKE_HOME_DIRECTORY");
    char *folder = absolute_folder(model, target);
    str_set(sources, targets_source_folder(top, model->tree.folder, folder));
    free(folder);
    const char *below = path_below(*sources, top);
    return below ? str_dup(layout_category_of(&model->layout, below)) : NULL;
}

static void add_layout_folders(CmakeSuite *model, bool only_defaults) {
    char *sources = NULL;
    vec_each (target, &model->targets) {
        char *name =
            target->by_default || !only_defaults ? category_of(model, target, &sources) : NULL;
        if (!name)
            continue;
        char *folder = absolute_folder(model, target);
        free(map_put(&model->folders, folder, str_dup(name)));
        free(map_put(&model->folders, sources, name));
        target->is_test = true;
        free(folder);
    }
    free(sources);
}

void model_read_targets(CmakeSuite *model) {
    size_t count = ninja_edge_count(model->tree.graph);
    model->targets = targets_read(model->tree.graph);
    model->programs = mem_alloc(count + 1, sizeof(const Target *));
    model->owners = mem_alloc(count + 1, sizeof *model->owners);
    for (size_t edge = 0; edge < count; edge++)
        model->owners[edge] = NO_UNIT;
    model->archives = bitset_new(count);
    vec_each (target, &model->targets) {
        if (target->kind == TARGET_ARCHIVE)
            bitset_add(model->archives, target->edge);
        if (target->kind == TARGET_PROGRAM)
            model->programs[target->edge] = target;
        if (target->kind == TARGET_PROGRAM && str_equal(target->name, model->layout.combined))
            model->combined.edge = target->edge;
    }
    add_layout_folders(model, true);
    if (!model->folders.entries)
        add_layout_folders(model, false);
}

/* The nearest folder decides. */
const char *model_category_at(const CmakeSuite *model, const char *path) {
    char *whole = path_join(model->tree.folder, path);
    path_normalise(whole);
    const char *name = map_get(&model->folders, whole);
    for (char *slash; !name && (slash = strrchr(whole, '/'));) {
        *slash = '\0';
        name = map_get(&model->folders, whole);
    }
    free(whole);
    return name;
}

void model_free(CmakeSuite *model) {
    strlist_free(&model->custom.before);
    strlist_free(&model->custom.after);
    targets_free(&model->targets);
    map_free(&model->folders, free);
    vec_free(&model->goals);
    vec_free(&model->extras);
    vec_free(&model->relinks);
    free((void *)model->programs);
    free(model->archives);
    free(model->discovered);
    free(model->owners);
    free(model->peers);
    free(model->linkable);
    tree_close(&model->tree);
    free(model);
}

size_t model_owner(const CmakeSuite *model, const char *path) {
    size_t edge = ninja_edge_making(model->tree.graph, path);
    return edge == NO_EDGE ? NO_UNIT : model->owners[edge];
}

bool model_group_has(const CmakeSuite *model, size_t group, const Bitset *units) {
    while (group != NO_UNIT && !bitset_has(units, group))
        group = model->peers[group].next;
    return group != NO_UNIT;
}
