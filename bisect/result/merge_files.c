/* Makes one result of several files. The shards of each configuration are joined first, and the
 * configurations then make a matrix. */
#include "base/str.h"
#include "bisect/result/merge_shards.h"
#include "bisect/result/query.h"

/* The inputs that are about one configuration. */
typedef struct {
    const char *name; /* NULL for the shards of a run without configurations */
    MergeInputs inputs;
} Group;
typedef VEC(Group) Groups;

/* A whole result that names no configuration goes by the name of its file. */
static void add_to_group(Groups *groups, MergeInput input) {
    const char *name = input.result->configuration;
    if (!name && !input.shard)
        name = input.path;
    size_t index = 0;
    while (index < groups->count && !str_equal(groups->items[index].name, name))
        index++;
    if (index == groups->count)
        vec_push(groups, (Group){.name = name});
    vec_push(&groups->items[index].inputs, input);
}

static void add_to_groups(Groups *groups, const Result *result, const char *path) {
    ResultRefs parts = configurations_of(result);
    vec_each_pointer (part, &parts)
        add_to_group(groups, (MergeInput){path, part, part->shard ? part->shard : result->shard});
    vec_free(&parts);
}

static bool check_one_whole_run(const Group *group, Error *error) {
    const MergeInput *inputs = group->inputs.items;
    return group->inputs.count == 1 ||
           fail_input(error,
                      "%s and %s are both results for %s, and not both shards; give one of them, "
                      "or compare them with --baseline",
                      inputs[0].path, inputs[1].path, group->name);
}

static Result *merge_group(Group *group, Error *error) {
    bool sharded = true;
    vec_each (input, &group->inputs)
        sharded &= input->shard != NULL;
    Result *merged = NULL;
    if (sharded)
        merged = merge_shards(&group->inputs, error);
    else if (check_one_whole_run(group, error))
        merged = result_copy(group->inputs.items[0].result);
    if (merged)
        str_set(&merged->configuration, str_dup(group->name));
    return merged;
}

/* Shards that name no configuration cannot be a part of a matrix. */
static bool check_named(const Group *group, const Groups *groups, Error *error) {
    const Group *other = group == groups->items ? group + 1 : groups->items;
    return group->name ||
           fail_input(error, "%s is a shard of another run than %s; merge each run's shards apart",
                      group->inputs.items[0].path, other->inputs.items[0].path);
}

static Result *merge_groups(Groups *groups, Error *error) {
    if (groups->count == 1)
        return merge_group(groups->items, error);
    Results merged = {0};
    vec_each (group, groups) {
        Result *result = check_named(group, groups, error) ? merge_group(group, error) : NULL;
        if (!result) {
            results_free(&merged);
            return NULL;
        }
        vec_push(&merged, result);
    }
    return result_merge_configurations(&merged);
}

static bool read_all(const StrList *paths, Results *results, Groups *groups, Error *error) {
    vec_each (path, paths) {
        Result *result = result_read(*path, error);
        if (!result)
            return false;
        vec_push(results, result);
        add_to_groups(groups, result, *path);
        const char *command = str_or(results->items[0]->command, "categories");
        if (!command_is(result, command))
            return fail_input(error, "%s is a result of `%s` and %s is not; report each apart",
                              paths->items[0], command, *path);
    }
    return true;
}

static bool holds_shards(const Groups *groups) {
    vec_each (group, groups)
        if (group->inputs.items[0].shard)
            return true;
    return false;
}

Result *result_merge_files(const StrList *paths, Error *error) {
    Results results = {0};
    Groups groups = {0};
    Result *merged = NULL;
    if (read_all(paths, &results, &groups, error))
        merged = results.count == 1 && !holds_shards(&groups) ? result_copy(results.items[0])
                                                              : merge_groups(&groups, error);
    vec_each (group, &groups)
        vec_free(&group->inputs);
    vec_free(&groups);
    results_free(&results);
    return merged;
}
