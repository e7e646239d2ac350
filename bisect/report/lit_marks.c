/* Finds a condition that holds on each configuration where a test fails and on none where it
 * passes. Greedily: for a failing configuration, features or their negations are joined until no
 * passing one fits; the terms of all failing configurations are then alternatives. */
#include "bisect/report/lit.h"
#include "bisect/result/query.h"

#include "base/bitset.h"
#include "base/str.h"
#include "base/text.h"

typedef struct {
    StrList features;
    VEC(Bitset *) holders; /* for each feature, the configurations that have it */
    VEC(Map) categories, findings;
    size_t count;
} Matrix;

typedef struct {
    size_t feature;
    bool negated;
    size_t passing, failing; /* how many of each it leaves in */
} Literal;

static const StrList *features_of(const Result *part) {
    static const StrList NONE = {0};
    return part->suite ? &part->suite->features : &NONE;
}

static Matrix matrix_of(const Results *parts) {
    Matrix matrix = {.count = parts->count};
    vec_each_pointer (part, parts) {
        strlist_add_all(&matrix.features, features_of(part));
        vec_push(&matrix.categories, categories_by_name(part));
        vec_push(&matrix.findings, findings_by_category(part));
    }
    strlist_sort(&matrix.features);
    vec_each (feature, &matrix.features) {
        Bitset *holders = bitset_new(matrix.count);
        size_t index = 0;
        vec_each_pointer (part, parts) {
            if (strlist_has(features_of(part), *feature))
                bitset_add(holders, index);
            index++;
        }
        vec_push(&matrix.holders, holders);
    }
    return matrix;
}

static void matrix_free(Matrix *matrix) {
    vec_each (holders, &matrix->holders)
        free(*holders);
    vec_each (categories, &matrix->categories)
        map_free(categories, NULL);
    vec_each (findings, &matrix->findings)
        findings_by_category_free(findings);
    vec_free(&matrix->holders);
    vec_free(&matrix->categories);
    vec_free(&matrix->findings);
    strlist_free(&matrix->features);
}

static size_t count_fitting(const Bitset *holders, bool negated, const Bitset *among) {
    size_t count = 0;
    bitset_each (index, among)
        count += bitset_has(holders, index) != negated;
    return count;
}

static bool is_better(Literal one, Literal other) {
    if (one.passing != other.passing)
        return one.passing < other.passing;
    return one.negated != other.negated ? other.negated : one.failing > other.failing;
}

static void restrict_to(Bitset *set, const Bitset *holders, bool negated) {
    if (negated)
        bitset_subtract(set, holders);
    else
        bitset_intersect(set, holders);
}

/* Adds the term for the first of `failing`, and takes those that it covers out. */
static bool add_term(Text *line, const Matrix *matrix, Bitset *failing, const Bitset *passing) {
    size_t first = bitset_next(failing, 0), left = bitset_count(passing);
    Bitset *covered = bitset_copy(failing), *wrongly = bitset_copy(passing);
    for (const char *joint = ""; left; joint = " && ") {
        Literal best = {.passing = SIZE_MAX};
        for (size_t feature = 0; feature < matrix->holders.count; feature++) {
            const Bitset *holders = matrix->holders.items[feature];
            bool negated = !bitset_has(holders, first);
            Literal literal = {feature, negated, count_fitting(holders, negated, wrongly),
                               count_fitting(holders, negated, covered)};
            best = is_better(literal, best) ? literal : best;
        }
        if (best.passing >= left)
            break;
        text_printf(line, "%s%s%s", joint, best.negated ? "!" : "",
                    matrix->features.items[best.feature]);
        restrict_to(covered, matrix->holders.items[best.feature], best.negated);
        restrict_to(wrongly, matrix->holders.items[best.feature], best.negated);
        left = best.passing;
    }
    bitset_subtract(failing, covered);
    free(covered);
    free(wrongly);
    return !left;
}

static void add_mark(Result *result, const Matrix *matrix, const char *test) {
    Bitset *failing = bitset_new(matrix->count), *passing = bitset_new(matrix->count);
    bool steady = true;
    for (size_t index = 0; index < matrix->count; index++) {
        const Category *category = map_get(&matrix->categories.items[index], test);
        const FindingRefs *findings = map_get(&matrix->findings.items[index], test);
        if (category && category->mark) /* the test says what it expects there already */
            continue;
        if (findings && findings->items[0]->lit) {
            bitset_add(failing, index);
            steady &= lit_fails_steadily(findings);
        } else if (category && category->status == CATEGORY_PASSED) {
            bitset_add(passing, index);
        }
    }
    if (bitset_count(failing) && bitset_count(passing)) {
        Text line = {0};
        bool told_apart = true;
        for (const char *joint = steady ? "XFAIL: " : "UNSUPPORTED: ";
             told_apart && bitset_count(failing); joint = " || ") {
            text_add(&line, joint);
            told_apart = add_term(&line, matrix, failing, passing);
        }
        const LitMark mark = {(char *)test, told_apart ? line.bytes : NULL};
        vec_push(&result->marks, struct_copy(&LIT_MARK_TYPE, &mark));
        text_free(&line);
    }
    free(failing);
    free(passing);
}

void lit_add_marks(Result *result) {
    if (!result->configurations.count || !suite_kind_is(result->configurations.items[0], "lit"))
        return;
    vec_each_pointer (mark, &result->marks)
        struct_free(&LIT_MARK_TYPE, mark);
    vec_free(&result->marks);
    result->marks_listed = true;
    Matrix matrix = matrix_of(&result->configurations);
    vec_each (name, &result->exclude)
        add_mark(result, &matrix, *name);
    matrix_free(&matrix);
}
