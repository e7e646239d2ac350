#include "bisect/result/merge_parts.h"

#include "base/str.h"

static void merge_status(Result *whole, const Result *part, const char *name) {
    if (part->status == RESULT_INCONCLUSIVE)
        result_set_inconclusive(whole, "%s: %s", name, str_or(part->reason, "it is inconclusive"));
    else if (whole->status != RESULT_INCONCLUSIVE && part->status != RESULT_CLEAN)
        whole->status = RESULT_ISOLATED;
}

static bool all_have_note(const ResultRefs *parts, const char *note) {
    vec_each_pointer (part, parts)
        if (!strlist_has(&part->notes, note))
            return false;
    return true;
}

/* A note that every part makes stands once. Any other says which part it is from. */
static void merge_notes(Result *whole, const ResultRefs *parts, const Result *part,
                        const char *name) {
    vec_each (note, &part->notes) {
        if (!all_have_note(parts, *note))
            result_add_note(whole, "%s: %s", name, *note);
        else if (part == parts->items[0])
            result_add_note(whole, "%s", *note);
    }
}

static void merge_cases(Result *whole, const Result *part) {
    vec_each_pointer (stored, &part->cases) {
        CaseResult *copy = struct_copy(&CASE_RESULT_TYPE, stored);
        str_set(&copy->configuration, str_dup(part->configuration));
        vec_push(&whole->cases, copy);
    }
    whole->cases_listed |= part->cases_listed;
    strlist_add_all(&whole->passing_again, &part->passing_again);
    strlist_add_all(&whole->not_started, &part->not_started);
    strlist_add_all(&whole->only, &part->only);
}

Result *merge_parts(const ResultRefs *parts, char *(*name_of)(const Result *part)) {
    Result *whole =
        result_new(str_or(parts->count ? parts->items[0]->command : NULL, "categories"));
    bool verified = parts->count, ran = parts->count;
    double confidence = 1;
    vec_each_pointer (part, parts) {
        char *name = name_of(part);
        merge_status(whole, part, name);
        merge_notes(whole, parts, part, name);
        free(name);
        findings_add_copies(&whole->findings, &part->findings);
        merge_cases(whole, part);
        vec_each_pointer (file, &part->files)
            vec_push(&whole->files, struct_copy(&FILE_UPDATE_TYPE, file));
        strlist_add_all(&whole->exclude, &part->exclude);
        if (part->confidence > 0 && part->confidence < 1)
            confidence *= part->confidence;
        verified &= part->verified;
        ran &= part->ran == FLAG_TRUE;
    }
    strlist_sort(&whole->exclude);
    strlist_sort(&whole->passing_again);
    strlist_sort(&whole->not_started);
    strlist_sort(&whole->only);
    whole->verified = verified && whole->status != RESULT_INCONCLUSIVE;
    whole->ran = optional_flag(ran);
    whole->confidence = confidence < 1 ? confidence : 0;
    return whole;
}

static char *name_configuration(const Result *part) {
    return str_dup(str_or(part->configuration, "?"));
}

/* The findings of the whole are copies of those of the parts, in the same order. */
static void label_findings(Result *whole, const ResultRefs *parts) {
    size_t next = 0;
    vec_each_pointer (part, parts)
        for (size_t i = 0; i < part->findings.count; i++)
            str_set(&whole->findings.items[next++]->configuration, str_dup(part->configuration));
}

static void merge_next_commands(Result *whole, const ResultRefs *parts) {
    Map seen = {0};
    vec_each_pointer (part, parts)
        vec_each_pointer (next, &part->next)
            if (!map_put(&seen, str_or(next->command, ""), next))
                vec_push(&whole->next, struct_copy(&NEXT_COMMAND_TYPE, next));
    map_free(&seen, NULL);
}

Result *result_merge_configurations(Results *results) {
    ResultRefs parts = {0};
    vec_each_pointer (result, results)
        vec_push(&parts, result);
    Result *whole = merge_parts(&parts, name_configuration);
    label_findings(whole, &parts);
    merge_next_commands(whole, &parts);
    vec_each_pointer (part, &parts)
        whole->seconds += part->seconds;
    if (parts.count)
        whole->shard = struct_copy(&SHARD_TYPE, parts.items[0]->shard);
    whole->configurations = *results;
    *results = (Results){0};
    vec_free(&parts);
    return whole;
}
