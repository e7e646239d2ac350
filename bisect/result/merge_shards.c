#include "bisect/result/merge_shards.h"

#include <math.h>

#include "base/str.h"
#include "bisect/result/blame.h"
#include "bisect/result/merge_parts.h"

static size_t index_of(const MergeInput *input) {
    return input->shard->index;
}

static int by_index(const void *left, const void *right) {
    return (index_of(left) > index_of(right)) - (index_of(left) < index_of(right));
}

static bool check_belongs(const MergeInput *input, const MergeInput *first, Error *error) {
    size_t count = input->shard->count;
    if (!index_of(input) || index_of(input) > count)
        return fail_input(error, "%s does not say which shard it is; run that shard again",
                          input->path);
    if (count != first->shard->count)
        return fail_input(
            error, "%s is one of %zu shards, but %s is one of %zu; give the shards of one run",
            input->path, count, first->path, first->shard->count);
    if (!str_equal(input->shard->inputs, first->shard->inputs))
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
    size_t count = first->shard->count, present = 0;
    while (present < inputs->count && index_of(first + present) == present + 1)
        present++;
    const char *configuration = first->result->configuration;
    return present == count ||
           fail_input(error,
                      "shard %zu of %zu%s%s is missing (%zu given); give every shard's result",
                      present + 1, count, configuration ? " for " : "", str_or(configuration, ""),
                      inputs->count);
}

static char *name_shard(const Result *part) {
    return part->shard ? str_format("shard %zu", part->shard->index) : str_dup("a shard");
}

/* Where several shards list a category, the entry of the one that tried it is kept. */
static void merge_categories(Result *whole, const ResultRefs *parts) {
    Map chosen = {0};
    StrList names = {0};
    vec_each_pointer (part, parts)
        vec_each_pointer (category, &part->categories) {
            const Category *earlier = category->name ? map_get(&chosen, category->name) : NULL;
            if (category->name && (!earlier || earlier->status == CATEGORY_UNTRIED)) {
                map_put(&chosen, category->name, category);
                strlist_add(&names, category->name);
            }
        }
    strlist_sort(&names);
    vec_each (name, &names)
        vec_push(&whole->categories, struct_copy(&CATEGORY_TYPE, map_get(&chosen, *name)));
    map_free(&chosen, NULL);
    strlist_free(&names);
}

/* The weakest claim among the shards that exclude anything. */
static Minimality weakest_minimality(const ResultRefs *parts) {
    Minimality weakest = MINIMAL_SMALLEST;
    vec_each_pointer (part, parts) {
        if (part->minimal == MINIMAL_IRREDUCIBLE)
            weakest = MINIMAL_IRREDUCIBLE;
        else if (part->minimal != MINIMAL_SMALLEST && part->exclude.count)
            return MINIMAL_UNPROVEN;
    }
    return weakest;
}

/* The program that links all categories, or NULL if the suite has none. */
static const char *combined_program(const ResultRefs *parts) {
    vec_each_pointer (part, parts)
        if (part->suite && (part->suite->combined || part->suite->indivisible))
            return part->suite->combined ? part->suite->combined : part->suite->indivisible;
    return NULL;
}

/* Categories of different shards were never tried together, so where that matters the whole is not
 * verified. */
static void withdraw_verification(Result *whole, const ResultRefs *parts) {
    const char *combined = combined_program(parts);
    if (parts->count < 2 || !(combined || suite_kind_is(whole, "command")))
        return;
    whole->verified = false;
    result_add_note(whole,
                    "No shard %s %s, so categories that fail only together may be missing; "
                    "a run without --shard settles that.",
                    combined ? "linked" : "tried", str_or(combined, "all units"));
}

Result *merge_shards(MergeInputs *inputs, Error *error) {
    qsort(inputs->items, inputs->count, sizeof *inputs->items, by_index);
    if (!check_complete(inputs, error))
        return NULL;
    ResultRefs parts = {0};
    vec_each (input, inputs)
        vec_push(&parts, input->result);
    Result *whole = merge_parts(&parts, name_shard);
    const Result *first = inputs->items[0].result;
    whole->suite = struct_copy(&SUITE_DESCRIPTION_TYPE, first->suite);
    whole->environment = struct_copy(&ENVIRONMENT_TYPE, first->environment);
    merge_categories(whole, &parts);
    vec_each_pointer (part, &parts)
        whole->seconds = fmax(whole->seconds, part->seconds);
    whole->minimal =
        whole->status == RESULT_INCONCLUSIVE ? MINIMAL_UNPROVEN : weakest_minimality(&parts);
    withdraw_verification(whole, &parts);
    blame_review(whole);
    vec_free(&parts);
    return whole;
}
