/* Every built-in rule against its own example, and against lines made to be slow. */
#include "base/str.h"
#include "classify/reader.h"
#include "classify/rules.h"
#include "tests/unit/check.h"
#include "tests/unit/classifying.h"

static const char *example_of(const Rule *rule) {
    return json_text_or(rule->json, "example", "");
}

static void every_rule_is_sound_and_has_an_example(void **state) {
    Rules *rules = *state;
    Map names = {0};
    vec_each (rule, &rules->list) {
        Error error = {0};
        assert_true(*example_of(rule));
        assert_null(map_put(&names, rule->name, rule));
        rule_verify(rule, &rules->matcher, &error);
        assert_string_equal(error.message, "");
    }
    map_free(&names, NULL);
}

static bool lists_rule(const Findings *findings, const Rule *rule, bool as_winner) {
    if (!findings->count)
        return false;
    vec_each_pointer (match, &findings->items[0]->rules)
        if (str_equal(match->name, rule->name))
            return !as_winner || match->won;
    return false;
}

static void a_rule_with_a_class_wins_its_example(void **state) {
    Rules *rules = *state;
    size_t losers = 0;
    vec_each (rule, &rules->list) {
        if (!rule->class)
            continue;
        Findings findings = classify_text(rules, example_of(rule), (LogContext){.explain = true});
        if (!lists_rule(&findings, rule, true) ||
            !finding_is(findings_first(&findings), rule->class->name)) {
            print_error("%s lost its example\n", rule->name);
            losers++;
        }
        findings_free(&findings);
    }
    assert_int_equal(losers, 0);
}

static void a_rule_without_a_class_fires_and_finds_nothing(void **state) {
    Rules *rules = *state;
    size_t wrong = 0;
    vec_each (rule, &rules->list) {
        if (rule->class)
            continue;
        Findings pasted = classify_text(rules, example_of(rule), (LogContext){.kind = LOG_PASTED});
        Findings failed =
            classify_text(rules, example_of(rule), (LogContext){.kind = LOG_EDGE, .explain = true});
        if (pasted.count || !lists_rule(&failed, rule, false)) {
            print_error("%s did not claim its example\n", rule->name);
            wrong++;
        }
        findings_free(&pasted);
        findings_free(&failed);
    }
    assert_int_equal(wrong, 0);
}

static void every_class_has_a_rule_and_advice(void **state) {
    const Rules *rules = *state;
    StrList names = class_names();
    vec_each (name, &names) {
        bool used = false;
        vec_each (rule, &rules->list)
            used |= rule->class == class_find(*name);
        assert_true(used);
        assert_non_null(class_advice(*name));
    }
    strlist_free(&names);
    assert_null(class_advice("compile"));
    assert_true(class_blames_machine("no-device"));
    assert_false(class_blames_machine("timeout"));
}

static void a_keyword_is_found_at_any_place_in_a_line(void **state) {
    (void)state;
    const char *const keywords[] = {"fail", "fatal", "No Space", "out\n"};
    KeywordIndex *index = keyword_index_new();
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        keyword_index_add(index, keywords[i], i);
    const char *const words[] = {"FAIL", "fatal", "no space", "out", "fai", "atal"};
    Bitset *found = bitset_new(COUNT_OF(keywords));
    for (size_t word = 0; word < COUNT_OF(words); word++)
        for (int before = 0; before < 4; before++)
            for (int after = 0; after < 4; after++) {
                char *line = str_format("%.*s%s%.*s", before, "\xFF_X", words[word], after, "-:0");
                char *ended = str_format("%s\n", line);
                bitset_clear(found);
                keyword_index_scan(index, span_of(line), found);
                for (size_t i = 0; i < COUNT_OF(keywords); i++)
                    assert_int_equal(bitset_has(found, i), strcasestr(ended, keywords[i]) != NULL);
                free(ended);
                free(line);
            }
    free(found);
    keyword_index_free(index);
}

static void add_repeated(Text *log, const char *piece, size_t length) {
    for (size_t total = 0; length && total < LONGEST_LINE; total += length)
        text_add_bytes(log, piece, length);
    text_add_char(log, '\n');
}

/* Half a message, over and over, keeps a careless pattern backtracking. */
static void no_long_line_exhausts_a_pattern(void **state) {
    Rules *rules = *state;
    vec_each (rule, &rules->list) {
        Text log = {0};
        size_t length = strcspn(example_of(rule), "\n");
        add_repeated(&log, example_of(rule), length * 2 / 3);
        add_repeated(&log, example_of(rule), length - 1);
        Findings findings = classify_text(rules, log.bytes, (LogContext){.kind = LOG_EDGE});
        assert_int_equal(findings.count, 1);
        findings_free(&findings);
        text_free(&log);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rule_is_sound_and_has_an_example),
        cmocka_unit_test(a_rule_with_a_class_wins_its_example),
        cmocka_unit_test(a_rule_without_a_class_fires_and_finds_nothing),
        cmocka_unit_test(every_class_has_a_rule_and_advice),
        cmocka_unit_test(a_keyword_is_found_at_any_place_in_a_line),
        cmocka_unit_test(no_long_line_exhausts_a_pattern),
    };
    return cmocka_run_group_tests(tests, classifying_setup, classifying_teardown);
}
