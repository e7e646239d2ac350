/* The evidence is, from the best to the weakest: which category has the case that failed, in whose
 * folder the failure lies, and which category the log names last. */
#include "bisect/categories/victim.h"

#include <ctype.h>

#include "base/file.h"
#include "base/str.h"

enum { LARGEST_LOG_MB = 64 };

static bool has_the_case(const Finding *finding, const Result *result, const char *name) {
    vec_each_pointer (category, &result->categories)
        if (finding->cases.count && str_equal(category->name, name))
            return strlist_has(&category->passed_cases, finding->cases.items[0]);
    return false;
}

static bool has_the_source(const Finding *finding, const Result *result, const char *name) {
    (void)result;
    char *folder = str_format("/%s/", name);
    bool inside = finding->location && strstr(finding->location, folder);
    free(folder);
    return inside;
}

static const char *only_one_that(bool (*fits)(const Finding *, const Result *, const char *),
                                 const Finding *finding, const Result *result) {
    const char *found = NULL;
    size_t count = 0;
    vec_each_pointer (name, &finding->categories)
        if (fits(finding, result, name)) {
            found = name;
            count++;
        }
    return count == 1 ? found : NULL;
}

static bool is_in_a_word(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

/* Where the log last has the name as a word, or NULL. */
static const char *last_mention(const char *log, const char *name) {
    const char *last = NULL;
    for (const char *at = log; (at = strstr(at, name)); at++)
        if ((at == log || !isalnum((unsigned char)at[-1])) && !is_in_a_word(at[strlen(name)]))
            last = at;
    return last;
}

/* Damage comes before the failure, so the victim is the one that ran last. A category that the log
 * does not name may have run later still, unless the last name comes after the failure itself. */
static const char *named_last(const Finding *finding, const char *log) {
    const char *victim = NULL, *latest = NULL;
    bool all_named = true;
    vec_each_pointer (name, &finding->categories) {
        const char *mention = *name ? last_mention(log, name) : NULL;
        all_named &= mention != NULL;
        if (mention && (!latest || mention > latest)) {
            latest = mention;
            victim = name;
        }
    }
    const char *failure = *str_or(finding->message, "") ? strstr(log, finding->message) : NULL;
    return all_named || (latest && failure && latest >= failure) ? victim : NULL;
}

const char *victim_of(const Finding *finding, const Result *result) {
    if (finding->stage != STAGE_RUN || finding->categories.count < 2)
        return NULL;
    const char *victim = only_one_that(has_the_case, finding, result);
    victim = victim ? victim : only_one_that(has_the_source, finding, result);
    char *log =
        victim || !finding->log ? NULL : file_contents(finding->log, MEGABYTES(LARGEST_LOG_MB));
    victim = log ? named_last(finding, log) : victim;
    free(log);
    return victim;
}
