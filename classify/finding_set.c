#include "classify/finding_set.h"

#include "base/str.h"

enum { LONGEST_LIST = 200 };

static void add_new_items(StrList *list, const StrList *more) {
    vec_each (item, more)
        if (list->count < LONGEST_LIST)
            strlist_add_once(list, *item);
}

static void add_repeat(Finding *known, const Finding *repeat) {
    known->count += repeat->count;
    add_new_items(&known->sources, &repeat->sources);
    add_new_items(&known->cases, &repeat->cases);
    add_new_items(&known->mentions, &repeat->mentions);
}

/* Drops the latest finding of a class that has others, so that every class keeps one. */
static void drop_one(Findings *group) {
    for (size_t last = group->count - 1; last > 0; last--)
        for (size_t earlier = 0; earlier < last; earlier++)
            if (finding_is(group->items[earlier], group->items[last]->class)) {
                finding_free(group->items[last]);
                vec_remove(group, last);
                return;
            }
}

/* NULL if there is no room for another category. */
static Findings *group_for(FindingSet *set, const Finding *finding) {
    const char *category = finding->categories.count ? finding->categories.items[0] : "";
    Findings *group = map_get(&set->by_category, category);
    if (group || set->groups.count == MOST_FAILED_CATEGORIES)
        return group;
    group = mem_alloc(1, sizeof *group);
    map_put(&set->by_category, category, group);
    vec_push(&set->groups, group);
    return group;
}

void finding_set_add(FindingSet *set, Finding *finding) {
    Findings *group = group_for(set, finding);
    if (!group) {
        set->dropped++;
        finding_free(finding);
        return;
    }
    vec_each_pointer (known, group)
        if (str_equal(known->signature, finding->signature)) {
            add_repeat(known, finding);
            finding_free(finding);
            return;
        }
    vec_push(group, finding);
    if (group->count > MOST_FINDINGS) {
        drop_one(group);
        set->dropped++;
    }
}

bool finding_set_has_category(const FindingSet *set, const char *category) {
    return map_get(&set->by_category, category) != NULL;
}

Findings finding_set_take(FindingSet *set) {
    Findings known = {0}, unknown = {0};
    vec_each_pointer (group, &set->groups) {
        vec_each_pointer (finding, group) {
            Findings *list = finding_is(finding, "unknown") ? &unknown : &known;
            vec_push(list, finding);
        }
        vec_free(group);
    }
    vec_free(&set->groups);
    map_free(&set->by_category, free);
    findings_move(&known, &unknown);
    return known;
}
