#include "bisect/regression/given_failures.h"

#include "base/str.h"

static bool may_share_a_category(const Finding *one, const Finding *other) {
    vec_each (name, &one->categories)
        if (strlist_has(&other->categories, *name))
            return true;
    return !one->categories.count || !other->categories.count;
}

/* Another machine, or a log that was cut, can word a failure differently. So for a failure that did
 * not show with its own signature, whatever fails in its category is traced. */
FindingRefs given_failures_select(const Findings *given, const FindingRefs *seen) {
    Map shown = {0}, asked = {0};
    FindingRefs missing = {0}, selected = {0};
    vec_each_pointer (finding, seen)
        map_put(&shown, finding_identity(finding), (void *)finding);
    for (size_t i = 0; given && i < given->count; i++) {
        map_put(&asked, finding_identity(given->items[i]), given->items[i]);
        if (!map_get(&shown, finding_identity(given->items[i])))
            vec_push(&missing, given->items[i]);
    }
    vec_each_pointer (finding, seen) {
        bool wanted = !given || map_get(&asked, finding_identity(finding));
        for (size_t i = 0; !wanted && i < missing.count; i++)
            wanted = may_share_a_category(finding, missing.items[i]);
        if (wanted)
            vec_push(&selected, finding);
    }
    vec_free(&missing);
    map_free(&asked, NULL);
    map_free(&shown, NULL);
    return selected;
}

StrList given_failures_categories(const Findings *given, const Suite *suite) {
    StrList names = {0};
    for (size_t i = 0; given && i < given->count; i++) {
        size_t before = names.count;
        vec_each (name, &given->items[i]->categories)
            if (suite_find_unit(suite, *name) != NO_UNIT)
                strlist_add(&names, *name);
        if (names.count == before) {
            strlist_free(&names);
            break;
        }
    }
    strlist_sort(&names);
    return names;
}

bool given_failures_name_targets(const Findings *given) {
    for (size_t i = 0; given && i < given->count; i++)
        if (!given->items[i]->reproduce)
            return false;
    return given != NULL;
}

bool given_failures_need_running(const Findings *given) {
    for (size_t i = 0; given && i < given->count; i++)
        if (given->items[i]->stage == STAGE_RUN)
            return true;
    return false;
}

void given_failures_note_missing(Result *result, const Findings *given, const Map *signatures) {
    for (size_t i = 0; given && i < given->count; i++)
        if (!map_get(signatures, finding_identity(given->items[i])))
            result_add_note(result, "This did not show again in the same words: %.300s",
                            str_or(given->items[i]->message, finding_identity(given->items[i])));
}

FindingRefs first_of_each_signature(const Findings *findings) {
    FindingRefs firsts = {0};
    Map signatures = {0};
    vec_each_pointer (finding, findings)
        if (!map_put(&signatures, str_or(finding->signature, ""), finding))
            vec_push(&firsts, finding);
    map_free(&signatures, NULL);
    return firsts;
}
