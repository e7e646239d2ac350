/* Joins the shards of one run, claiming no more than they saw between them. */
#include <math.h>

#include "base/str.h"
#include "bisect/categories/blame.h"
#include "bisect/result/merge.h"
#include "bisect/result/result.h"

static size_t index_of(const MergeInput *input) {
    return count_at(input->shard, "index");
}

static int by_index(const void *left, const void *right) {
    return (index_of(left) > index_of(right)) - (index_of(left) < index_of(right));
}

static bool check_belongs(const MergeInput *input, const MergeInput *first, Error *error) {
    size_t count = count_at(input->shard, "count");
    if (!index_of(input) || index_of(input) > count)
        return fail_input(error, "%s does not say which shard it is; run that shard again",
                          input->path);
    if (count != count_at(first->shard, "count"))
        return fail_input(
            error, "%s is one of %zu shards, but %s is one of %zu; give the shards of one run",
            input->path, count, first->path, count_at(first->shard, "count"));
    if (!str_equal(json_text(input->shard, "inputs"), json_text(first->shard, "inputs")))
        return fail_input(error,
                          "%s and %s are shards of different inputs; run every shard on the same "
                          "suite, with the same toolchain and options",
                          first->path, input->path);
    return true;
}

static bool check_complete(const MergeInputs *inputs, Error *error) {
    const MergeInput *first = inputs->items;
    vec_each (input, inputs) {
        if (!check_belongs(input, first, error))
            return false;
        if (input > first && index_of(input) == index_of(input - 1))
            return fail_input(error, "%s and %s are both shard %zu; give each shard once",
                              input[-1].path, input->path, index_of(input));
    }
    size_t count = count_at(first->shard, "count"), present = 0;
    while (present < inputs->count && index_of(first + present) == present + 1)
        present++;
    const char *configuration = json_text(first->result, "configuration");
    return present == count ||
           fail_input(error,
                      "shard %zu of %zu%s%s is missing (%zu given); give every shard's result",
                      present + 1, count, configuration ? " for " : "",
                      configuration ? configuration : "", inputs->count);
}

static char *name_shard(const cJSON *part) {
    const cJSON *shard = json_get(part, "shard");
    return shard ? str_format("shard %zu", count_at(shard, "index")) : str_dup("a shard");
}

/* Where shards list the same category, the one that tried it speaks for it. */
static void merge_categories(cJSON *whole, const JsonList *parts) {
    Map chosen = {0};
    StrList names = {0};
    vec_each (part, parts)
        json_each (category, json_get(*part, "categories")) {
            const char *name = json_text(category, "name");
            const cJSON *rival = name ? map_get(&chosen, name) : NULL;
            if (name && (!rival || str_equal(json_text(rival, "status"), "untried"))) {
                map_put(&chosen, name, category);
                strlist_add(&names, name);
            }
        }
    strlist_sort(&names);
    cJSON *categories = json_array_at(whole, "categories");
    vec_each (name, &names)
        json_push(categories, json_copy(map_get(&chosen, *name)));
    map_free(&chosen, NULL);
    strlist_free(&names);
}

/* The weakest claim among the shards that exclude anything. */
static const char *weakest_minimality(const JsonList *parts) {
    const char *weakest = "smallest";
    vec_each (part, parts) {
        const char *minimal = json_text(*part, "minimal");
        if (str_equal(minimal, "irreducible"))
            weakest = "irreducible";
        else if (!str_equal(minimal, "smallest") && json_count(json_get(*part, "exclude")))
            return "unproven";
    }
    return weakest;
}

static void judge_whole(cJSON *whole, const JsonList *parts) {
    const char *combined = NULL;
    double seconds = 0;
    vec_each (part, parts) {
        const cJSON *suite = json_get(*part, "suite");
        combined = combined
                       ? combined
                       : json_text(suite, json_get(suite, "combined") ? "combined" : "indivisible");
        seconds = fmax(seconds, seconds_at(*part, "seconds"));
    }
    json_set_number(whole, "seconds", seconds);
    json_set_text(whole, "minimal",
                  result_is_inconclusive(whole) ? "unproven" : weakest_minimality(parts));
    bool whole_command = str_equal(json_text(json_get(whole, "suite"), "kind"), "command");
    if ((combined || whole_command) && parts->count > 1) {
        json_set_flag(whole, "verified", false);
        result_add_note(whole,
                        "No shard %s %s, so categories that fail only together may be missing; "
                        "a run without --shard settles that.",
                        combined ? "linked" : "tried", combined ? combined : "all units");
    }
    blame_review(whole);
}

cJSON *merge_shards(MergeInputs *inputs, Error *error) {
    qsort(inputs->items, inputs->count, sizeof *inputs->items, by_index);
    if (!check_complete(inputs, error))
        return NULL;
    JsonList parts = {0};
    vec_each (input, inputs)
        vec_push(&parts, input->result);
    cJSON *whole = merge_common(&parts, name_shard);
    merge_member(whole, inputs->items[0].result, "suite");
    merge_member(whole, inputs->items[0].result, "environment");
    merge_categories(whole, &parts);
    judge_whole(whole, &parts);
    vec_free(&parts);
    return whole;
}
