#include "bisect/probe/known_cases.h"

#include <stdint.h>

#include "base/str.h"
#include "bisect/result/case_result.h"

/* Of two lines for one case, the one that allows more holds. */
static bool outranks(const KnownCase *entry, const KnownCase *other) {
    if (!other || entry->pinned != other->pinned)
        return !other || entry->pinned;
    return other->status != CASE_FLAKE &&
           (entry->status == CASE_FLAKE || entry->status > other->status);
}

void known_cases_add(KnownCases *known, const KnownCase *entry) {
    KnownCase *own = mem_alloc(1, sizeof *own);
    *own = *entry;
    own->pattern = str_dup(entry->pattern);
    vec_push(&known->all, own);
    if (own->wildcards)
        vec_push(&known->with_wildcards, own);
    else if (outranks(own, map_get(&known->exact, own->pattern)))
        map_put(&known->exact, own->pattern, own);
}

void known_cases_free(KnownCases *known) {
    vec_each_pointer (entry, &known->all) {
        free(entry->pattern);
        free(entry);
    }
    vec_free(&known->all);
    vec_free(&known->with_wildcards);
    map_free(&known->exact, NULL);
}

Digest known_cases_digest(const KnownCases *known) {
    Digester digester = {0};
    for (size_t i = 0; known && i < known->all.count; i++) {
        const KnownCase *entry = known->all.items[i];
        DIGEST_ADD(&digester, key_text(entry->pattern), key_number(entry->status),
                   key_number(entry->wildcards + 2 * entry->pinned + 4 * entry->damages +
                              8 * known->gates));
    }
    return digester_finish(&digester);
}

/* After a mismatch only the last star needs to take in one more character, so this takes no more
 * than the product of the two lengths. */
bool wildcard_matches(const char *pattern, const char *text) {
    const char *after_star = NULL, *taken = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            taken = text;
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++taken;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

static const KnownCase *find_path(const KnownCases *known, const char *path,
                                  const KnownCase *found) {
    const KnownCase *exact = map_get(&known->exact, path);
    if (exact && !(found && found->pinned))
        found = exact;
    vec_each_pointer (entry, &known->with_wildcards)
        if ((!found || (entry->pinned && !found->pinned)) && wildcard_matches(entry->pattern, path))
            found = entry;
    return found;
}

const KnownCase *known_case_find(const KnownCases *known, const char *category, const char *name) {
    if (!known || !known->all.count)
        return NULL;
    char *path = case_path(category, name);
    const KnownCase *found = find_path(known, path, NULL);
    free(path);
    return known->bare_names && category ? find_path(known, name, found) : found;
}

bool known_case_concerns(const KnownCase *entry, const char *category) {
    size_t fixed = entry->wildcards ? strcspn(entry->pattern, "*") : SIZE_MAX;
    size_t length = strlen(category);
    return fixed <= length ? strncmp(entry->pattern, category, fixed) == 0
                           : str_starts(entry->pattern, category) && entry->pattern[length] == '/';
}

bool known_cases_concern(const KnownCases *known, const char *category) {
    for (size_t i = 0; known && i < known->all.count; i++)
        if (known->bare_names || known_case_concerns(known->all.items[i], category))
            return true;
    return false;
}

bool known_case_is_held_back(const KnownCases *known, const KnownCase *entry) {
    return entry &&
           (entry->pinned || (known->gates && (entry->status == CASE_TIMEOUT || entry->damages)));
}

bool known_case_allows(const KnownCase *entry, CaseStatus status) {
    if (!entry || status == CASE_SKIP)
        return entry && entry->status == CASE_SKIP;
    return entry->status == CASE_FLAKE || status <= entry->status;
}
